"""Where a flank meets its plate, to a fraction of the point spacing, and the groove beside it."""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.bead.face import least_squares
from weld_monitor.bead.geometry import Unmeasurable

GROOVE_REACH_MM = 4.0
# A wider hollow is an unfilled joint, not a groove cut by the arc.
_MAX_UNDERCUT_WIDTH_MM = 2.5
_MAX_HIDDEN_MM = 3.0
_ANGLE_REACH_MM = 0.3

# A flank is a sum of powers of the distance from its toe. The first power says how it meets
# the plate: 1 at an angle, 2 tangentially, 0.5 upright. Each is tried at each toe in one product.
_FLANKS = ((1, 2), (1, 2, 3), (1, 2, 3, 4), (2, 4), (2, 3, 4), (0.5, 1, 2))
_CHI_SQUARE_PER_TERM = 6.0
_CELLS, _POINTS_PER_CELL = 56, 3
# In lengths of the flank, from its foot.
_GRID = np.linspace(-0.5, 1, _CELLS * _POINTS_PER_CELL)
_TOES = np.linspace(-0.42, 0.1, 40)
_CELL_MEAN = np.full(_POINTS_PER_CELL, 1 / _POINTS_PER_CELL)
_CELL_CENTRES = _GRID.reshape(_CELLS, -1).dot(_CELL_MEAN)


def _orthonormal_flanks(powers: tuple[float, ...]) -> np.ndarray:
    """Shaped (term, toe, cell)."""
    terms = np.maximum(_GRID - _TOES[:, None], 0)[:, :, None] ** np.array(powers)
    cells = terms.reshape(len(_TOES), _CELLS, _POINTS_PER_CELL, -1).mean(axis=2)
    return np.linalg.qr(cells)[0].transpose(2, 0, 1)


_BASES = np.ascontiguousarray(np.concatenate([_orthonormal_flanks(p) for p in _FLANKS]))
_FLAT_BASES = _BASES.reshape(-1, _CELLS)
_TERM_COUNTS = np.array([[len(powers)] for powers in _FLANKS], float)
_MEMBERSHIP = np.repeat(np.eye(len(_FLANKS)), [len(powers) for powers in _FLANKS], axis=1)

_GROOVE_GRID = np.linspace(-GROOVE_REACH_MM, 0, 81)
# A parabola through nine points, which keeps the depth of a narrow groove.
_GROOVE_SMOOTHING = np.array([-21, 14, 39, 54, 59, 54, 39, 14, -21]) / 231


class Toe(NamedTuple):
    u: float
    angle_deg: float
    undercut: float
    underfill: float
    hidden_mm: float = 0.0


def _hollow(u: np.ndarray, y: np.ndarray, foot: int, floor: float) -> tuple[float, float]:
    """The depths of undercut and of underfill."""
    beside = np.interp(_GROOVE_GRID + u[foot], u[: foot + 1], y[: foot + 1], left=0.0)
    beside = np.correlate(np.minimum(beside, floor), _GROOVE_SMOOTHING, "same")
    depth = -beside.item(beside.argmin())
    if depth < floor:
        return 0.0, 0.0
    width = np.count_nonzero(beside < -depth / 3) * GROOVE_REACH_MM / len(beside)
    return (depth, 0.0) if width <= _MAX_UNDERCUT_WIDTH_MM else (0.0, depth)


def _fitted_toe(
    u: np.ndarray, y: np.ndarray, foot: float, length: float, variance: float
) -> tuple[float, float]:
    cells = np.interp(_GRID * length + foot, u, y, left=0.0).reshape(_CELLS, -1).dot(_CELL_MEAN)
    weights = _FLAT_BASES.dot(cells).reshape(-1, len(_TOES))
    scores = _MEMBERSHIP.dot(weights * weights)
    scores -= _TERM_COUNTS * (_CHI_SQUARE_PER_TERM * variance)
    flank, place = divmod(int(scores.argmax()), len(_TOES))
    toe = _TOES.item(place)
    if 0 < place < len(_TOES) - 1:
        before, best, after = scores[flank, place - 1 : place + 2].tolist()
        toe += (
            (_TOES.item(1) - _TOES.item(0))
            * (after - before)
            / (4 * best - 2 * (before + after) + 1e-12)
        )
    fitted = (weights[:, place] * _MEMBERSHIP[flank]).dot(_BASES[:, place])
    reach = min(_ANGLE_REACH_MM / length, 0.5)
    rise = np.interp(toe + reach, _CELL_CENTRES, fitted)
    return foot + toe * length, 180 - math.degrees(math.atan2(rise, reach * length))


def _extended_flank(u: np.ndarray, y: np.ndarray, gap: float) -> float:
    """How far the flank runs on, unseen, before it reaches the plate."""
    along = u - u[0]
    level, slope, bend = least_squares(np.vander(along, 3, increasing=True), y).tolist()
    reach = slope + math.sqrt(max(slope * slope - 4 * level * bend, 0.0))
    return min(max(2 * level / reach, 0.0), gap) if reach > 0 else gap / 2


def find_toe(
    u: np.ndarray, y: np.ndarray, foot: int, top: float, noise: float, spacing: float, floor: float
) -> Toe:
    """`u` runs along the plate towards the bead, and `y` rises from the plate to `top`.

    `foot` is the last point that is still on the plate.
    """
    shoulder = foot + 1 + int((y[foot + 1 :] > 0.85 * top).argmax())
    outer, inner, rise = u.item(foot), u.item(foot + 1), y.item(foot + 1)
    gap, length = inner - outer, u.item(shoulder) - outer
    cliff = rise > 0.4 * top or shoulder - foot < 5 or length - gap < 2 * spacing
    if gap > max(_MAX_HIDDEN_MM, top if cliff else 0):
        raise Unmeasurable(f"a toe is hidden in a gap of {gap:.1f} mm")
    undercut, underfill = _hollow(u, y, foot, floor)
    hidden = gap if gap > 3.5 * spacing else 0.0
    if hidden > 0.5 and not undercut:
        undercut = math.nan
    if hidden and shoulder - foot > 8 and length - gap > 8 * spacing:
        flank = slice(foot + 1, shoulder + 1)
        toe = inner - _extended_flank(u[flank], y[flank], gap)
        return Toe(toe, math.nan, undercut, underfill, hidden)
    if cliff or hidden:
        toe = inner - min(gap, spacing) / 2 if cliff else inner - gap / 2
        angle = 180 - math.degrees(math.atan2(y.item(shoulder), u.item(shoulder) - toe))
        return Toe(toe, math.nan if hidden else angle, undercut, underfill, hidden)
    if undercut or underfill:
        y = np.maximum(y, 0)
        y[:foot] = 0
    variance = noise * noise * _CELLS * spacing / (1.5 * length)
    return Toe(*_fitted_toe(u, y, outer, length, variance), undercut, underfill)


def deeper(left: float, right: float) -> float:
    """A groove that was seen counts, even if the other toe is hidden; a clean toe does not."""
    if math.isnan(left) or math.isnan(right):
        return left if left > 0 else right if right > 0 else math.nan
    return max(left, right)


def quality(seen: float, left: Toe, right: Toe, width: float, floor_share: float) -> float:
    """The share of the section that was seen, times the share of its height clear of noise."""
    return max(seen - (left.hidden_mm + right.hidden_mm) / width, 0.0) * max(1 - floor_share, 0.0)
