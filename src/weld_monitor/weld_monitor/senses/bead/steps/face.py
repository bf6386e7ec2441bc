"""The bead's face as a smooth curve of no set shape, rid of spatter and bridged over gaps."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.numerics import (
    dot,
    every,
    first_above,
    highest,
    least_squares,
    product,
    quantile,
    vertex,
)
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse

MIN_POINTS = 6
_TERMS = 11
_CURVE_POINTS = 97
_CURVE_BASIS = chebvander(np.linspace(-1, 1, _CURVE_POINTS), _TERMS - 1).T.copy()
# A stiff curve cannot bend into a ball of spatter, and so shows it up.
_STIFFENING = (5, 7, _TERMS)
_STEEP = 3.0
_MAX_GAP_SHARE = 0.4
_GAP_SPACINGS = 6


class Face(NamedTuple):
    """`u`, `v` are the points that are kept; `seen` is the share of the face that has points."""

    u: np.ndarray
    v: np.ndarray
    curve_u: np.ndarray
    curve_v: np.ndarray
    seen: float


@step
def peak(even_u: np.ndarray, curve: np.ndarray) -> tuple[float, float]:
    """The place and the value of its highest point."""
    top, shift = highest(curve), 0.0
    if 0 < top < len(curve) - 1:
        shift = vertex(curve[top - 1], curve[top], curve[top + 1]) * (even_u[1] - even_u[0])
    return even_u[top] + shift, curve[top]


@step
def between_toes(
    u: np.ndarray, v: np.ndarray, left: tuple[float, float], right: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The outline from one toe to the other, each of which is a (u, v)."""
    along, up, count = np.empty(len(u) + 2), np.empty(len(u) + 2), 1
    along[0], up[0] = left
    for i in range(len(u)):
        if left[0] < u[i] < right[0]:
            along[count], up[count] = u[i], v[i]
            count += 1
    along[count], up[count] = right
    return along[: count + 1], up[: count + 1]


@step
def area_under(u: np.ndarray, v: np.ndarray) -> float:
    area = 0.0
    for i in range(len(u) - 1):
        area += (u[i + 1] - u[i]) * (v[i + 1] + v[i]) / 2
    return area


@step
def _chebyshev(u: np.ndarray, start: float, length: float, terms: int) -> np.ndarray:
    basis = np.empty((terms, len(u)))
    for i in range(len(u)):
        basis[0, i], basis[1, i] = 1.0, min(max(2 * (u[i] - start) / length - 1, -1.0), 1.0)
    for term in range(terms - 2):
        for i in range(len(u)):
            basis[term + 2, i] = 2 * basis[1, i] * basis[term + 1, i] - basis[term, i]
    return basis


@step
def _misses(
    basis: np.ndarray, weights: np.ndarray, v: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """How far each of the usable points lies from the curve."""
    misses, count = product(weights, basis), 0
    for i in range(len(v)):
        if usable[i]:
            misses[count] = abs(v[i] - misses[i])
            count += 1
    return misses[:count]


@step
def _without_spatter(
    basis: np.ndarray, v: np.ndarray, usable: np.ndarray, noise: float
) -> np.ndarray:
    """1 for the usable points that a curve rests on, else 0."""
    fitting = every(usable, 1)
    for terms in _STIFFENING:
        weights = least_squares(basis[:terms], v, fitting)
        limit = max(4 * noise, 3.5 * quantile(_misses(basis, weights, v, usable), 0.5))
        curve = product(weights, basis)
        for i in range(len(v)):
            fitting[i] = usable[i] if abs(v[i] - curve[i]) < limit else 0.0
    return fitting


@step
def _widest_gap(u: np.ndarray, kept: np.ndarray, reading: Reading) -> float:
    first = first_above(kept, 0.0, 0, len(u) - 1)
    widest, before = 0.0, u[first]
    for i in range(len(u)):
        if kept[i]:
            widest, before = max(widest, u[i] - before), u[i]
    if widest > _MAX_GAP_SHARE * (before - u[first]):
        refuse(reading, Refusal.HIDDEN_FACE, widest)
    return widest


@step
def _is_upright(u: np.ndarray, v: np.ndarray, i: int, noise: float) -> bool:
    """Between a point and the next."""
    return abs(v[i + 1] - v[i]) - _STEEP * (u[i + 1] - u[i]) > 6 * noise


@step
def _off_the_flanks(u: np.ndarray, v: np.ndarray, noise: float) -> np.ndarray:
    """1 for the points that a smooth curve can follow, and 0 for those on an upright flank."""
    usable, ends_upright = np.ones(len(u)), False
    for i in (0, 1, len(u) - 3, len(u) - 2):
        ends_upright |= _is_upright(u, v, i, noise)
    if ends_upright:
        for i in range(len(u) - 1):
            if _is_upright(u, v, i, noise):
                usable[i] = usable[i + 1] = 0.0
    return usable


@step
def _span(u: np.ndarray, used: np.ndarray) -> tuple[float, float]:
    return u[first_above(used, 0.0, 0, len(u) - 1)], u[first_above(used, 0.0, len(u) - 1, 0)]


@step
def _bridged(face: Face, first: int, kept: np.ndarray, spacing: float) -> Face:
    """Drops the points from `first` on that are not kept, and fills each gap from the curve.

    A straight line across a gap would cut off area.
    """
    room = len(face.u) + len(face.curve_u)
    u, v, count, on_curve, unseen = np.empty(room), np.empty(room), 0, 0, 0.0
    for i in range(len(face.u)):
        is_on_face = first <= i < first + len(kept)
        if is_on_face and not kept[i - first]:
            continue
        if is_on_face and count > first and face.u[i] - u[count - 1] > _GAP_SPACINGS * spacing:
            gap_from = u[count - 1]
            unseen += face.u[i] - gap_from
            while on_curve < len(face.curve_u) and face.curve_u[on_curve] < face.u[i]:
                if face.curve_u[on_curve] > gap_from:
                    u[count], v[count] = face.curve_u[on_curve], face.curve_v[on_curve]
                    count += 1
                on_curve += 1
        u[count], v[count] = face.u[i], face.v[i]
        count += 1
    start, end = _span(face.u[first : first + len(kept)], kept)
    return Face(u[:count], v[:count], face.curve_u, face.curve_v, 1 - unseen / (end - start))


@step
def fit_face(
    all_u: np.ndarray,
    all_v: np.ndarray,
    first: int,
    last: int,
    noise: float,
    spacing: float,
    reading: Reading,
) -> Face:
    """`u` runs along the plate and `v` rises from it. The bead is from `first` to before `last`."""
    u, v = all_u[first:last], all_v[first:last]
    if len(u) < MIN_POINTS:
        refuse(reading, Refusal.FEW_POINTS_ON_BEAD)
        return Face(u, v, u, v, 0.0)
    usable, kept = _off_the_flanks(u, v, noise), np.ones(len(u))
    count, (start, end) = int(dot(usable, usable)), _span(u, usable)
    length = end - start
    if count < MIN_POINTS or length < 2 * spacing:
        refuse(reading, Refusal.SCATTERED_BEAD)
    widest = _widest_gap(u, kept, reading)
    if reading["refusal"]:
        return Face(u, v, u, v, 0.0)
    # The curve must be too stiff to swing inside the widest gap.
    terms = max(3, min(_TERMS, count // 4, int(1.5 * length / widest)))
    basis = _chebyshev(u, start, length, terms)
    weights = least_squares(basis, v, usable)
    misses, ceiling, low, high = _misses(basis, weights, v, usable), np.inf, 0, _CURVE_POINTS
    curve_u = np.empty(_CURVE_POINTS)
    for i in range(_CURVE_POINTS):
        curve_u[i] = start + length * i / (_CURVE_POINTS - 1)
    if misses[highest(misses)] > 5 * noise + 0.01:
        fitting = _without_spatter(basis, v, usable, noise)
        weights, ceiling = least_squares(basis, v, fitting), -np.inf
        for i in range(len(u)):
            if fitting[i]:
                ceiling = max(ceiling, v[i] + 3 * noise)
            # A steep flank is beyond the curve, but it is part of the bead all the same.
            elif abs(u[i] - (start + end) / 2) <= 0.45 * length:
                kept[i] = 0.0
        fitted_from, fitted_to = _span(u, fitting)
        low = first_above(curve_u, fitted_from - 1e-9, 0, _CURVE_POINTS)
        high = first_above(curve_u, fitted_to - 1e-9, 0, _CURVE_POINTS)
        if high - low < _CURVE_POINTS // 3:
            refuse(reading, Refusal.SCATTERED_BEAD)
        _widest_gap(u, kept, reading)
    if reading["refusal"]:
        return Face(u, v, u, v, 0.0)
    curve_v = product(weights, _CURVE_BASIS)
    for i in range(_CURVE_POINTS):
        curve_v[i] = min(curve_v[i], ceiling)
    face = Face(all_u, all_v, curve_u[low:high], curve_v[low:high], 1.0)
    return _bridged(face, first, kept, spacing)
