"""Finds blended and upright toes from the whole bead, where it has a regular outline.

Such toes lie within the noise or under the flank, so the points near them say little. The bead is
folded about its centre, averaged in cells that are scaled to its spread, and compared with a table
of outlines. Each may be stretched a little, and changed towards its neighbours in its family.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.face import Face
from weld_monitor.senses.bead.steps.flanks import ANGLE_REACH_MM, toe_angle
from weld_monitor.senses.bead.steps.numerics import blend, cell_means, dot, every, product
from weld_monitor.senses.bead.steps.toes import Sight

_CELLS, _POINTS_PER_CELL = 36, 8  # on each side of the centre
_REACH = 4.6  # in spreads: standard deviations of the place, weighted by the height squared
_RISE_POINTS = 128
_MAX_MISFIT = 2.0  # the mean chi-square of a cell
_MAX_SKEW = 9.0  # a chi-square
_MAX_STEPS = 0.75  # by which an outline may be changed
_MAX_TAIL_MM = 0.1


class _Family(NamedTuple):
    """`rise` falls from 1 at the centre, place 0, to 0 at the toe, place 1, for each of `shapes`.

    A family whose shape can change, by `shape_step`, must fit better, by a chi-square of `penalty`.
    Cells beyond `reach` are left out: on an upright flank, a slight shift is a large error.
    Sharp toes are better found from their own flanks, and are here only as rivals.
    """

    rise: Callable[[np.ndarray, float], np.ndarray]
    shapes: Iterable[float]
    shape_step: float = 0.0
    penalty: float = 0.0
    reach: float = math.inf
    is_sharp: bool = False


def _power(place: np.ndarray, power: float) -> np.ndarray:
    return (1 - place**2) ** power


def _cosine(place: np.ndarray, power: float) -> np.ndarray:
    return np.cos(math.pi / 2 * place) ** power


def _gaussian(place: np.ndarray, fall: float) -> np.ndarray:
    return (np.exp(-fall * place**2) - math.exp(-fall)) / (1 - math.exp(-fall))


def _trapezoid(place: np.ndarray, flank: float) -> np.ndarray:
    return np.minimum((1 - place) / flank, 1)


def _arc(place: np.ndarray, aspect: float) -> np.ndarray:
    radius = (1 + aspect**2) / (2 * aspect)
    return (np.sqrt(radius**2 - place**2) - radius + aspect) / aspect


_FAMILIES = (
    _Family(_power, [2]),
    _Family(_cosine, [2]),
    _Family(_power, [0.5], reach=0.95),
    _Family(lambda place, _: 1 - place**2 * (3 - 2 * place), [0], penalty=5),
    _Family(_gaussian, np.linspace(0.75, 4.75, 9), 0.5, penalty=5),
    _Family(_power, np.linspace(1.2, 3, 10), 0.2, penalty=5),
    _Family(_cosine, np.linspace(1.2, 3, 10), 0.2, penalty=6),
    _Family(_trapezoid, np.linspace(0.15, 0.95, 17), 0.1, penalty=5),
    _Family(_power, [1], is_sharp=True),
    _Family(_cosine, [1], is_sharp=True),
    _Family(_arc, np.linspace(0.2, 0.8, 7), 0.1, is_sharp=True),
    _Family(lambda place, power: 1 - place**power, [1.3, 1.6, 2.4, 3, 4], 0.6, 5, is_sharp=True),
)


def _tabulated(family: _Family, shape: float) -> tuple:
    """Its half-width in spreads, its rise, the cells that count, and five terms over the cells.

    Three are even: the outline, and its change with width and with shape. Two are odd: its change
    with the centre, and with a skew.
    """
    places = np.linspace(0, 1, _RISE_POINTS + 1)
    weights = family.rise((places[1:] + places[:-1]) / 2, shape) ** 2
    half_width = math.sqrt(weights.sum() / weights.dot(((places[1:] + places[:-1]) / 2) ** 2))
    grid = (np.arange(_CELLS * _POINTS_PER_CELL) + 0.5) * _REACH / (_CELLS * _POINTS_PER_CELL)
    grid, nudge, change = grid / half_width, 0.005, family.shape_step / 4

    def rise(place: np.ndarray, by: float = 0.0) -> np.ndarray:
        return family.rise(np.minimum(np.abs(place), 1), shape + by)

    own, fall = rise(grid), (rise(grid - nudge) - rise(grid + nudge)) / (2 * nudge)
    terms = own, fall * grid, 2 * (rise(grid, change) - rise(grid, -change)), fall, own * grid
    counted = grid[_POINTS_PER_CELL - 1 :: _POINTS_PER_CELL] <= family.reach
    cells = np.reshape(terms, (5, _CELLS, -1)).mean(axis=2) * counted
    return half_width, family.rise(places, shape), counted, cells, family.penalty, family.is_sharp


_HALF_WIDTHS, _RISES, _COUNTED, _TERMS, _PENALTIES, _IS_SHARP = (
    np.array(column, float)
    for column in zip(*(_tabulated(f, s) for f in _FAMILIES for s in f.shapes), strict=True)
)
_EVEN, _ODD = _TERMS[:, :3], _TERMS[:, 3:].copy()
# Cells times these give each outline's three projections, which the solvers turn into weights.
_PROJECTORS = _EVEN.reshape(-1, _CELLS).T.copy()
_SOLVERS = np.linalg.pinv(_EVEN @ _EVEN.transpose(0, 2, 1), hermitian=True).copy()
_LEFT_OUT = (1 - _COUNTED).T.copy()


class WholeBead(NamedTuple):
    left_toe: float
    right_toe: float
    angle_deg: float


_NO_FIT = WholeBead(math.nan, math.nan, math.nan)


@step
def _centre_and_spread(face: Face, first_u: float, last_u: float) -> tuple[float, float]:
    u, v, total, moment, second = face.u, face.v, 1e-12, 0.0, 0.0
    for i in range(len(u) - 2):
        along = u[i + 1] - first_u
        if 0 <= along <= last_u - first_u:
            weight = (u[i + 2] - u[i]) * v[i + 1] * v[i + 1]
            total += weight
            moment += weight * along
            second += weight * along**2
    mean = moment / total
    return first_u + mean, math.sqrt(max(second / total - mean * mean, 0.0))


@step
def _best_outline(even: np.ndarray, variance: float) -> tuple[int, float, float]:
    """Its index, or -1 if none fits; its height, and the share by which it is stretched."""
    excess = np.empty(_CELLS)
    for cell in range(_CELLS):
        excess[cell] = even[cell] ** 2 - variance
    projections, left_out = product(even, _PROJECTORS), product(excess, _LEFT_OUT)
    best, least, energy = (-1, 0.0, 0.0), _MAX_MISFIT * _CELLS * variance, dot(even, even)
    weights = np.empty(3)
    for outline in range(len(_PENALTIES)):
        misfit = energy - left_out[outline] + variance * _PENALTIES[outline]
        for term in range(3):
            weights[term] = 0.0
            for other in range(3):
                weights[term] += _SOLVERS[outline, term, other] * projections[3 * outline + other]
            misfit -= weights[term] * projections[3 * outline + term]
        if misfit < least and abs(weights[2]) < _MAX_STEPS * weights[0]:
            best, least = (outline, weights[0], weights[1] / weights[0]), misfit
    return best


@step
def _shift(odd: np.ndarray, outline: int, variance: float) -> float:
    """Of the centre, in half-widths times the height. NaN if the bead is not symmetric."""
    energy = fall_fall = fall_skew = skew_skew = on_fall = on_skew = 0.0
    for cell in range(_CELLS):
        fall, skew = _ODD[outline, 0, cell], _ODD[outline, 1, cell]
        energy += _COUNTED[outline, cell] * odd[cell] ** 2
        fall_fall, fall_skew = fall_fall + fall * fall, fall_skew + fall * skew
        skew_skew, on_fall = skew_skew + skew * skew, on_fall + fall * odd[cell]
        on_skew += skew * odd[cell]
    shift = on_fall / fall_fall
    skewness = (on_skew - shift * fall_skew) ** 2 / (skew_skew - fall_skew**2 / fall_fall)
    fits = energy - shift * on_fall < _MAX_MISFIT * _CELLS * variance
    return shift if fits and skewness < _MAX_SKEW * variance else math.nan


@step
def fit_whole_bead(face: Face, sight: Sight, first_u: float, last_u: float) -> WholeBead:
    """NaN unless an outline fits within the noise. The bead's points span `first_u`, `last_u`."""
    centre, spread = _centre_and_spread(face, first_u, last_u)
    if spread < 4 * sight.spacing:
        return _NO_FIT
    cell = spread * _REACH / _CELLS
    cells = cell_means(face.u, face.v, centre - _CELLS * cell, cell, 2 * _CELLS)
    left, right = every(cells[:_CELLS], -1), cells[_CELLS:]
    variance = sight.noise**2 * min(1.1 * sight.spacing / cell, 1.0) / 2
    outline, height, stretch = _best_outline(blend(0.5, left, 0.5, right, 0.0), variance)
    if outline < 0 or _IS_SHARP[outline]:
        return _NO_FIT
    half_width = spread * _HALF_WIDTHS[outline]
    centre += half_width * _shift(blend(-0.5, left, 0.5, right, 0.0), outline, variance) / height
    half_width *= 1 + stretch
    if not (half_width > 0 and max(centre - first_u, last_u - centre) < half_width + _MAX_TAIL_MM):
        return _NO_FIT
    points = min(int(_RISE_POINTS * ANGLE_REACH_MM / half_width) + 1, _RISE_POINTS)
    rise, run = height * _RISES[outline, _RISE_POINTS - points], half_width * points / _RISE_POINTS
    return WholeBead(centre - half_width, centre + half_width, toe_angle(rise, run))
