"""Makes a log's time column into seconds that start at 0 and never go back."""

from collections.abc import Callable

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.log_time_unit import (
    CLOCK_S,
    LONGEST_STEP_S,
    SAMPLE_ROWS,
    TIME_UNITS,
    Clues,
    unstated_unit,
)
from weld_monitor.recordings.table_header import MINUTES_AND_SECONDS, TIME_OF_DAY

_PERIODS_S = {TIME_OF_DAY: 86_400, MINUTES_AND_SECONDS: 3600}
_MOST_BEHIND_S, _MOST_STRAY_ROWS = 1.0, 10
_OR_RATE = "or give the rows' --rate"


def elapsed_s(
    times: np.ndarray, unit: str, clues: Clues, warn: Callable[[str], None]
) -> np.ndarray:
    """`times` are in seconds if the file states a `unit`, and are changed in place."""
    if not np.isfinite(times).all():
        row = np.isfinite(times).argmin() + 1
        raise InputError(f"the time of row {row} is missing: fill it in, {_OR_RATE}")
    if len(times) == 1:
        return np.zeros(1)
    if not unit and _are_clock_digits(times):
        unit = TIME_OF_DAY
        times = times // 10_000 * 3600 + times // 100 % 100 * 60 + times % 100
    _mend_unset_start(times)
    if unit in _PERIODS_S:
        times = np.unwrap(times, period=_PERIODS_S[unit])
    backward = np.flatnonzero(times[1:] < times[:-1]) + 1
    steps = np.diff(times[:SAMPLE_ROWS])
    if not (steps > 0).any():
        if len(backward):
            raise _goes_back(backward[0])
        raise InputError(f"the times stand still: save them with more digits, {_OR_RATE}")
    if unit == MINUTES_AND_SECONDS and _often_repeat(times) and not (times % 1).any():
        raise InputError(f"times such as 10:05 may be hours or minutes: write 0:10:05, {_OR_RATE}")
    _mend_strays(times, backward)
    step = float(np.median(steps[steps > 0]))
    factor = 1 if unit else TIME_UNITS[unstated_unit(times, step, clues, warn)]
    if not step * factor <= LONGEST_STEP_S:
        raise InputError(
            f"the times are {step * factor:g} s apart, and {LONGEST_STEP_S:g} s is the most: "
            f"check their unit and digits, {_OR_RATE}"
        )
    times -= times[0]
    times *= factor
    times.round(9, out=times)  # or 10:00:01.01 comes out as 1.010000000002 s
    behind_s = _hold_in_order(times) if len(backward) else 0.0
    if not np.isfinite(times[-1]):
        raise InputError(f"the times are too large: correct them, {_OR_RATE}")
    jitters = len(backward) > len(times) / 100
    if jitters or _often_repeat(times):
        return _spread(times, max(step * factor, behind_s))
    return times


def _often_repeat(times: np.ndarray) -> bool:
    return bool((times[1:] == times[:-1]).mean() > 1 / 3)


def _goes_back(row: int) -> InputError:
    return InputError(
        f"the time of row {row + 1} goes back: sort the rows by time if they are out of order; "
        f"if the clock was set or began again, split the log there, {_OR_RATE}"
    )


def _are_clock_digits(times: np.ndarray) -> bool:
    """Whether they run as 101559.9, 101600.0. Within one minute, those are seconds as well."""
    times = times[:SAMPLE_ROWS]
    seconds = times % 100
    if not (0 <= times.min() <= times.max() < 240_000 and seconds.max() < 60):
        return False
    return bool(((seconds[:-1] >= 59) & (seconds[1:] < 1)).any())


def _mend_unset_start(times: np.ndarray) -> None:
    """A logger may write a few rows at zero before it has the date."""
    first = int((times[: _MOST_STRAY_ROWS + 1] != 0).argmax())
    following = times[first : first + 2]
    if following[0] > CLOCK_S[0] and np.ptp(following) < following[0] / 1e6:
        times[:first] = following[0]


def _mend_strays(times: np.ndarray, backward: np.ndarray) -> None:
    """One stamp out of order, between two that are in order, is put halfway between them."""
    for rows in (backward, backward - 1):
        rows = rows[(rows > 0) & (rows < len(times) - 1)]
        before, own, after = times[rows - 1], times[rows], times[rows + 1]
        stray = (before <= after) & ((own < before) | (own > after))
        times[rows[stray]] = (before + after)[stray] / 2


def _hold_in_order(times_s: np.ndarray) -> float:
    """Rows keep their order, and time waits for stamps that fall behind. Returns by how much."""
    behind_s = np.maximum.accumulate(times_s) - times_s
    strays = np.flatnonzero(behind_s > _MOST_BEHIND_S)
    lasting = strays[_MOST_STRAY_ROWS:] - strays[:-_MOST_STRAY_ROWS] == _MOST_STRAY_ROWS
    if lasting.any():
        raise _goes_back(strays[lasting.argmax()])
    if len(strays) > len(times_s) / 20:
        raise _goes_back(strays[0])
    behind_s[strays] = 0
    np.maximum.accumulate(times_s, out=times_s)
    return float(behind_s.max())


def _spread(times_s: np.ndarray, tick_s: float) -> np.ndarray:
    """Where the clock is coarse or jitters, the rows of one stamp share its tick evenly."""
    starts = np.flatnonzero(np.diff(times_s, prepend=-1))
    counts = np.diff(starts, append=len(times_s))
    ticks_s = np.minimum(np.diff(times_s[starts], append=np.inf), tick_s)
    # The log begins and ends in mid-tick.
    full = counts.astype(float)
    full[[0, -1]] = np.maximum(counts[[0, -1]], np.median(counts[1:-1]) if len(counts) > 2 else 0)
    ranks = np.arange(len(times_s)) - np.repeat(starts, counts).astype(float)
    ranks[: counts[0]] += full[0] - counts[0]
    spread_s = times_s + ranks * np.repeat(ticks_s / full, counts)
    return spread_s - spread_s[0]
