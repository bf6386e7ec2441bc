"""Places a toe by fitting the flank above it with each of a few families of curve."""

import math
from typing import Any, NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.numerics import cell_means, dot, highest, product, vertex

# A toe's angle is taken over this much of the flank.
ANGLE_REACH_MM = 0.3

# A flank is a sum of powers of one rise from toe to crown: straight, parabolic or a sine. The first
# power says how it meets the plate: 1 at an angle, 2 tangentially, 0.5 upright. All are tried at
# every toe in one product. One with more terms must fit better, by the chi-square that is given.
_FAMILIES: dict[tuple[Any, ...], float] = {
    ("sine", 2): 0,
    ("line", 1): 12,
    ("sine", 1, 2, 3): 10,
    ("parabola", 1, 2): 15,
    ("parabola", 1, 2, 3): 19,
    ("parabola", 0.5, 1): 23,
    ("line", 1, 2, 3): 20,
    ("line", 1, 2, 3, 4): 27,
}
_TANGENTIAL = 0  # the index of that family
_CELLS, _POINTS_PER_CELL = 42, 3
# In lengths of the flank, from its foot.
_START, _CELL = -0.4, 1.4 / _CELLS
_FIRST_TOE, _TOE_STEP, _TOES = -0.28, 0.014, 25


def _orthonormal_terms(kind: str, *powers: float) -> np.ndarray:
    """Shaped (cell, term, toe)."""
    grid = _START + _CELL * (np.arange(_CELLS * _POINTS_PER_CELL) + 0.5) / _POINTS_PER_CELL
    toes = _FIRST_TOE + _TOE_STEP * np.arange(_TOES)[:, None]
    way = np.maximum(grid - toes, 0) / (1 - toes)
    rise = {"line": way, "parabola": way * (2 - way), "sine": np.sin(math.pi / 2 * way)}[kind]
    terms = rise[:, :, None] ** np.array(powers)
    cells = terms.reshape(_TOES, _CELLS, _POINTS_PER_CELL, -1).mean(axis=2)
    return np.linalg.qr(cells)[0].transpose(1, 2, 0)


_BASES = np.hstack([_orthonormal_terms(*family).reshape(_CELLS, -1) for family in _FAMILIES]).copy()
_PENALTIES = np.array(list(_FAMILIES.values()), float)
_FIRST_TERMS = np.cumsum([0, *(len(family) - 1 for family in _FAMILIES)])


class Flank(NamedTuple):
    """`misfit` is the mean chi-square of a cell: about 1 if the curve fits within the noise."""

    toe: float
    angle_deg: float
    misfit: float


@step
def toe_angle(rise: float, run: float) -> float:
    return 180 - math.degrees(math.atan2(rise, run))


@step
def fit_flank(
    u: np.ndarray,
    y: np.ndarray,
    foot: float,
    length: float,
    noise: float,
    spacing: float,
    may_be_tangential: bool,
) -> Flank:
    """Of the points up to `length` beyond u = `foot`."""
    cells = cell_means(u, y, foot + _START * length, _CELL * length, _CELLS)
    variance = noise * noise * spacing / (_CELL * length)
    weights, scores = product(cells, _BASES), np.empty(len(_PENALTIES) * _TOES)
    for family in range(len(_PENALTIES)):
        is_allowed = may_be_tangential or family != _TANGENTIAL
        for place in range(_TOES):
            score = -variance * _PENALTIES[family] if is_allowed else -math.inf
            for term in range(_FIRST_TERMS[family], _FIRST_TERMS[family + 1]):
                score += weights[term * _TOES + place] ** 2
            scores[family * _TOES + place] = score
    best = highest(scores)
    family, place = divmod(best, _TOES)
    toe = _FIRST_TOE + _TOE_STEP * place
    if 0 < place < _TOES - 1:
        toe += _TOE_STEP * vertex(scores[best - 1], scores[best], scores[best + 1])
    cell, rise = int((toe + min(ANGLE_REACH_MM / length, 0.5) - _START) / _CELL + 0.5), 0.0
    cell = min(max(cell, 0), _CELLS - 1)
    for term in range(_FIRST_TERMS[family], _FIRST_TERMS[family + 1]):
        rise += weights[term * _TOES + place] * _BASES[cell, term * _TOES + place]
    run = (_START + (cell + 0.5) * _CELL - toe) * length
    misfit = (dot(cells, cells) - scores[best]) / (variance * _CELLS)
    return Flank(foot + toe * length, toe_angle(rise, run), misfit)
