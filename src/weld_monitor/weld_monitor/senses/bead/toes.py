"""Where a flank meets its plate, to a fraction of the point spacing, and the groove beside it."""

import math
from typing import Any, NamedTuple

import numpy as np

from weld_monitor.senses.bead.face import SCATTERED, least_squares, vertex
from weld_monitor.senses.bead.geometry import Unmeasurable
from weld_monitor.senses.bead.outlines import WholeBead

GROOVE_REACH_MM = 4.0
# A wider hollow is an unfilled joint, not a groove cut by the arc.
_MAX_UNDERCUT_WIDTH_MM = 2.5
_MIN_HIDDEN_MM, _MAX_HIDDEN_MM = 0.45, 3.0
_ANGLE_REACH_MM = 0.3
_STEEP, _STEEP_REACH_MM = 1.4, 0.16
_POWERS = np.arange(3.0)

# A flank is a sum of powers of one rise from toe to crown: straight, parabolic or a sine. The first
# power says how it meets the plate: 1 at an angle, 2 tangentially, 0.5 upright. All are tried at
# every toe in one product. One with more terms must fit better, by the chi-square that is given.
_FLANKS: dict[tuple[Any, ...], float] = {
    ("sine", 2): 0,
    ("sine", 1, 2, 3): 10,
    ("parabola", 1, 2): 15,
    ("parabola", 1, 2, 3): 19,
    ("parabola", 0.5, 1): 23,
    ("line", 1, 2, 3): 20,
    ("line", 1, 2, 3, 4): 27,
}
_SHOULDER = 0.85
_MAX_SHOULDERS = 2.0
_CELLS, _POINTS_PER_CELL = 42, 3
# In lengths of the flank, from its foot.
_GRID = np.linspace(-0.4, 1, _CELLS * _POINTS_PER_CELL)
_TOES, _TOE_STEP = np.linspace(-0.28, 0.056, 25), 0.014
_CELL_MEAN = np.full(_POINTS_PER_CELL, 1 / _POINTS_PER_CELL)
_CELL_CENTRES = _GRID.reshape(_CELLS, -1).dot(_CELL_MEAN)


def _orthonormal_flanks(kind: str, *powers: float) -> np.ndarray:
    """Shaped (term, toe, cell)."""
    way = np.maximum(_GRID - _TOES[:, None], 0) / (1 - _TOES[:, None])
    rise = {"line": way, "parabola": way * (2 - way), "sine": np.sin(math.pi / 2 * way)}[kind]
    terms = rise[:, :, None] ** np.array(powers)
    cells = terms.reshape(len(_TOES), _CELLS, _POINTS_PER_CELL, -1).mean(axis=2)
    return np.linalg.qr(cells)[0].transpose(2, 0, 1)


_BASES = np.ascontiguousarray(np.concatenate([_orthonormal_flanks(*p) for p in _FLANKS]))
_FLAT_BASES = _BASES.reshape(-1, _CELLS)
_PENALTIES = np.repeat(list(_FLANKS.values()), len(_TOES)).astype(float)
# On a rough plate a tangential toe cannot be told from the plate's own waves, and would wander.
ROUGH_FLOOR_MM = 0.1
_ROUGH_PENALTIES = np.where(_PENALTIES == 0, 1e9, _PENALTIES)
_TERM_STARTS = np.cumsum([0, *(len(flank) - 1 for flank in _FLANKS)]).tolist()
_MEMBERSHIP = np.repeat(np.eye(len(_FLANKS)), np.diff(_TERM_STARTS), axis=1)

_GROOVE_GRID = np.linspace(-GROOVE_REACH_MM, 0, 81)
# A parabola through nine points, which keeps the depth of a narrow groove.
_GROOVE_SMOOTHING = np.array([-21, 14, 39, 54, 59, 54, 39, 14, -21]) / 231


class Toe(NamedTuple):
    u: float
    angle_deg: float
    undercut: float
    underfill: float
    hidden_mm: float = 0.0


def _toe_angle(rise: float, run: float) -> float:
    return 180 - math.degrees(math.atan2(rise, run))


def _hollow(u: np.ndarray, y: np.ndarray, foot: int, floor: float) -> tuple[float, float]:
    """The depths of undercut and of underfill."""
    pairs = y[:foot] + y[1 : foot + 1]
    if not foot or pairs.item(pairs.argmin()) > -2 * floor:
        return 0.0, 0.0
    beside = np.interp(_GROOVE_GRID + u[foot], u[: foot + 1], y[: foot + 1], left=0.0)
    beside = np.correlate(np.minimum(beside, floor), _GROOVE_SMOOTHING, "same")
    depth = -beside.item(beside.argmin())
    if depth < floor:
        return 0.0, 0.0
    width = np.count_nonzero(beside < -depth / 3) * GROOVE_REACH_MM / len(beside)
    return (depth, 0.0) if width <= _MAX_UNDERCUT_WIDTH_MM else (0.0, depth)


def _fitted_toe(
    u: np.ndarray, y: np.ndarray, foot: float, length: float, penalties: np.ndarray
) -> tuple[float, float]:
    cells = np.interp(_GRID * length + foot, u, y, 0.0).reshape(_CELLS, -1).dot(_CELL_MEAN)
    weights = _FLAT_BASES.dot(cells).reshape(-1, len(_TOES))
    scores = _MEMBERSHIP.dot(weights * weights).ravel() - penalties
    winner = int(scores.argmax())
    flank, place = divmod(winner, len(_TOES))
    toe = _TOES.item(place)
    if 0 < place < len(_TOES) - 1:
        toe += _TOE_STEP * vertex(*scores[winner - 1 : winner + 2].tolist())
    terms = slice(_TERM_STARTS[flank], _TERM_STARTS[flank + 1])
    cell = int(_CELL_CENTRES.searchsorted(toe + min(_ANGLE_REACH_MM / length, 0.5)))
    rise, run = (
        weights[terms, place].dot(_BASES[terms, place, cell]),
        _CELL_CENTRES.item(cell) - toe,
    )
    return foot + toe * length, _toe_angle(rise, run * length)


def _parabola(along: np.ndarray, values: np.ndarray) -> list[float]:
    return least_squares(along[:, None] ** _POWERS, values).tolist()


def _steep_toe(u: np.ndarray, y: np.ndarray, outer: float) -> float:
    """The place along the plate is a smooth function of height, even on an upright flank."""
    return min(max(_parabola(y, u)[0], outer), u.item(0))


def _extended_flank(u: np.ndarray, y: np.ndarray, gap: float) -> float:
    """How far a gentle flank runs on, unseen, before it reaches the plate."""
    level, slope, bend = _parabola(u - u[0], y)
    reach = slope + math.sqrt(max(slope * slope - 4 * level * bend, 0.0))
    return min(max(2 * level / reach, 0.0), gap) if reach > 0 else gap / 2


def find_toe(
    u: np.ndarray,
    y: np.ndarray,
    foot: int,
    crown: tuple[float, float],
    noise: float,
    spacing: float,
    floor: float,
    whole: WholeBead | None = None,
) -> Toe:
    """`u` runs along the plate towards the bead, and `y` rises from the plate; `crown` is a (u, y).

    `foot` is the last point that is still on the plate. `whole` places the toe, if it is given.
    """
    if foot + 1 >= len(y):
        raise Unmeasurable(SCATTERED)
    crown_u, top = crown
    shoulder = foot + 1 + int((y[foot + 1 :] > _SHOULDER * top).argmax())
    outer, inner, rise = u.item(foot), u.item(foot + 1), y.item(foot + 1)
    gap, length = inner - outer, u.item(shoulder) - outer
    hidden = gap if gap > max(3.5 * spacing, _MIN_HIDDEN_MM) else 0.0
    cliff = rise > 0.55 * top or shoulder - foot < 5 or length - gap < 2 * spacing
    if cliff and hidden and rise < 0.95 * top and top < crown_u - inner:
        # Too low for a wall and too round for a block: a bead that has lost most of its flank.
        cliff, shoulder = False, max(int(u.searchsorted(crown_u)) - 1, shoulder)
    if gap > max(_MAX_HIDDEN_MM, top if cliff else 0):
        raise Unmeasurable(f"a toe is hidden in a gap of {gap:.1f} mm")
    if foot >= 4 and outer - u.item(foot - 4) > max(_MAX_HIDDEN_MM, 12 * spacing):
        raise Unmeasurable("a toe is hidden: only stray points lie beside it")
    undercut, underfill = _hollow(u, y, foot, floor)
    if hidden and not undercut:
        undercut = math.nan
    near = min(foot + 3 + int((_STEEP_REACH_MM + abs(gap)) / spacing), shoulder)
    near_u, near_y = u.item(near), y.item(near)
    steep = near_y - rise > max(_STEEP * (near_u - inner), 10 * noise)
    if whole:
        toe = whole.centre - whole.half_width
        angle = _toe_angle(whole.rise_at(_ANGLE_REACH_MM), _ANGLE_REACH_MM)
    elif cliff:
        toe = inner - min(gap, spacing) / 2
        angle = _toe_angle(y.item(shoulder), u.item(shoulder) - toe)
    elif steep or rise > max(2 * _STEEP * gap, 15 * noise):
        toe = _steep_toe(u[foot + 1 : near + 1], y[foot + 1 : near + 1], outer - 2 * noise)
        angle = _toe_angle(near_y, near_u - toe)
    elif hidden:
        flank = slice(foot + 1, shoulder + 1)
        toe, angle = inner - _extended_flank(u[flank], y[flank], gap), math.nan
    else:
        if undercut or underfill:
            y = np.maximum(y, 0)
            y[:foot] = 0
        length = min(max(crown_u - outer, length), _MAX_SHOULDERS * length)
        variance = noise * noise * _CELLS * spacing / (1.4 * length)
        penalties = _ROUGH_PENALTIES if floor > ROUGH_FLOOR_MM else _PENALTIES
        toe, angle = _fitted_toe(u, y, outer, length, variance * penalties)
    return Toe(toe, math.nan if hidden else angle, undercut, underfill, hidden)


def deeper(left: float, right: float) -> float:
    """A groove that was seen counts, even if the other toe is hidden; a clean toe does not."""
    if math.isnan(left) or math.isnan(right):
        return left if left > 0 else right if right > 0 else math.nan
    return max(left, right)


def quality(seen: float, left: Toe, right: Toe, width: float, floor_share: float) -> float:
    """The share of the section that was seen, times the share of its height clear of noise."""
    return max(seen - (left.hidden_mm + right.hidden_mm) / width, 0.0) * max(1 - floor_share, 0.0)
