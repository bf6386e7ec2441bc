"""Picks the laser's line from among reflections and the streaks of spatter.

Places are in the shrunk frame, in which a column is one place along the line.
"""

from typing import NamedTuple

import numpy as np

# A path gains about 1 for each column that it covers, and pays for each jump across the line.
_JUMP_COST, _MOST_JUMP_COST = 0.5, 5.0
_ODD_BRIGHTNESS_COST = 0.3
_PATHS_KEPT = 6
_LONGEST_CROSSING = 20
_KEY = 1 << 16


class Runs(NamedTuple):
    """Stretches of bright pixels, in order of their column and then of their place in it."""

    column: np.ndarray
    first: np.ndarray
    last: np.ndarray
    peak: np.ndarray


class _Path(NamedTuple):
    gain: float
    column: int
    place: float
    piece: tuple[int, int, int]  # the first run, the step to the next, and the end
    before: "_Path | None"


def pick_line(runs: Runs) -> np.ndarray:
    """The runs, at most one a column, that cover the most columns with the fewest jumps."""
    if not len(runs.column):
        return runs.column
    ahead, behind = _touching(runs, 1), _touching(runs, -1)
    starts = np.flatnonzero(np.diff(runs.column, prepend=-1))
    counts = np.diff(starts, append=len(runs.column))
    # Within a stage, each streak goes on from column to column, and none begins or ends.
    is_new = np.logical_or.reduceat(behind != 1, starts)
    is_new[1:] |= np.logical_or.reduceat(ahead != 1, starts)[:-1] | (counts[1:] != counts[:-1])
    bounds = [*starts[is_new].tolist(), len(runs.column)]
    gains, columns = _gains(runs, starts, counts).tolist(), runs.column.tolist()
    places = ((runs.first + runs.last) / 2).tolist()
    paths: list[_Path] = []
    for start, end, count in zip(bounds, bounds[1:], counts[is_new].tolist(), strict=False):
        longer = []
        for first in range(start, start + count):
            gain, before = _best_approach(paths, columns[first], places[first])
            gain += sum(gains[first:end:count])
            last = end - count + first - start
            longer.append(_Path(gain, columns[last], places[last], (first, count, end), before))
        paths = sorted(paths + longer, key=lambda path: -path.gain)[:_PATHS_KEPT]
    return _runs_of(paths[0], ahead, behind)


def _touching(runs: Runs, side: int) -> np.ndarray:
    """How many runs each one touches in the next column, or in the one before."""
    own, beside = runs.column * _KEY, (runs.column + side) * _KEY
    begun = np.searchsorted(own + runs.first, beside + runs.last + 1, "right")
    return np.asarray(begun - np.searchsorted(own + runs.last, beside + runs.first - 1))


def _gains(runs: Runs, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A reflection is mostly dimmer than the line, and spatter brighter."""
    peaks = runs.peak[starts[counts == 1]]
    if len(peaks) < len(starts) / 10:
        peaks = np.maximum.reduceat(runs.peak, starts)
    usual = np.sort(peaks).item(len(peaks) // 2)
    oddness = np.abs(runs.peak - usual) / np.maximum(runs.peak, usual)
    return np.asarray(1 - _ODD_BRIGHTNESS_COST * oddness)


def _best_approach(paths: list[_Path], column: int, place: float) -> tuple[float, _Path | None]:
    best, before = 0.0, None
    for path in paths:
        jump = max(abs(place - path.place) - 1 - (column - path.column) / 4, 0)
        gain = path.gain - min(_JUMP_COST * jump, _MOST_JUMP_COST)
        if gain > best:
            best, before = gain, path
    return best, before


def _runs_of(path: _Path | None, ahead: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """Without those in which a streak crosses the line, since their centre is of neither."""
    picked: list[int] = []
    while path:
        first, step, end = path.piece
        piece = range(first, end, step)
        is_crossing = behind[first] > 1 and ahead[piece[-1]] > 1
        if not (is_crossing and len(piece) <= _LONGEST_CROSSING):
            picked += reversed(piece)
        path = path.before
    return np.array(picked[::-1], np.intp)
