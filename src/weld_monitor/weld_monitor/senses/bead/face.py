"""The bead's face as a smooth curve of no set shape, rid of spatter and bridged over gaps."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.chebyshev import chebvander

from weld_monitor.senses.bead.geometry import Unmeasurable
from weld_monitor.senses.bead.trace import quantile

MIN_POINTS = 6
_TERMS = 11
_RESOLUTION = 768
_BASIS = chebvander(np.linspace(-1, 1, _RESOLUTION + 1), _TERMS - 1)
_CURVE_BASIS = _BASIS[::8].copy()
_CURVE_SHARES = np.linspace(0, 1, len(_CURVE_BASIS))
# A stiff curve cannot bend into a ball of spatter, and so shows it up.
_STIFFENING = (5, 7)
_STEEP = 3.0
# A slight cost on the higher terms keeps the curve from swinging where it has no points.
_DAMPING = np.diag(1e-5 * np.maximum(np.arange(_TERMS) - 2, 0) ** 4.0)
_MAX_GAP_SHARE = 0.4
_GAP_SPACINGS = 6
SCATTERED = "the bead's points are scattered: a reflection or spatter"


class Face(NamedTuple):
    """`u`, `v` are the points that are kept; `seen` is the share of the face that has points."""

    u: np.ndarray
    v: np.ndarray
    curve_u: np.ndarray
    curve_v: np.ndarray
    seen: float

    def at(self, curve: np.ndarray, u: float) -> float:
        """The value at `u` of anything that is sampled at `curve_u`."""
        start, last = self.curve_u.item(0), len(curve) - 1
        place = min(max((u - start) / (self.curve_u.item(-1) - start), 0.0), 0.999999) * last
        before, after = curve[int(place) : int(place) + 2].tolist()
        return before + (after - before) * (place % 1)

    def peak(self, curve: np.ndarray) -> tuple[float, float]:
        """The place and the value of its highest point."""
        top = int(curve.argmax())
        shift = 0.0
        if 0 < top < len(curve) - 1:
            shift = vertex(*curve[top - 1 : top + 2].tolist()) * (
                self.curve_u.item(1) - self.curve_u.item(0)
            )
        return self.curve_u.item(top) + shift, curve.item(top)


def vertex(before: float, best: float, after: float) -> float:
    """Where a parabola through three even samples peaks, in steps from the middle one."""
    return (after - before) / (4 * best - 2 * (before + after) + 1e-12)


def crossings(u: np.ndarray, v: np.ndarray, level: float) -> tuple[float, float]:
    """Where `v` first rises through `level` and last falls through it; NaN if it does not."""
    above = (v > level).tobytes()
    left, right = above.find(1), above.rfind(1)
    if left < 1 or right == len(above) - 1:
        return math.nan, math.nan
    u0, u1, v0, v1 = u.item(left - 1), u.item(left), v.item(left - 1), v.item(left)
    u2, u3, v2, v3 = u.item(right), u.item(right + 1), v.item(right), v.item(right + 1)
    return u1 - (u1 - u0) * (v1 - level) / (v1 - v0), u2 + (u3 - u2) * (v2 - level) / (v2 - v3)


def least_squares(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """OpenCV solves a small system in a fifth of NumPy's time. A singular one gives zeros."""
    terms = basis.shape[1]
    normal = basis.T.dot(basis) + _DAMPING[:terms, :terms]
    return cv2.solve(normal, values.dot(basis), flags=cv2.DECOMP_CHOLESKY)[1][:, 0]


def _without_spatter(
    basis: np.ndarray, v: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """The curve's weights, and which points it rests on."""
    kept = np.ones(len(v), bool)
    for terms in (*_STIFFENING, _TERMS):
        part = basis[:, :terms]
        errors = np.abs(v - part.dot(least_squares(part[kept], v[kept])))
        kept = errors < max(4 * noise, 3.5 * quantile(errors.copy(), 0.5))
    return least_squares(basis[kept], v[kept]), kept


def _bridged(face: Face, spacing: float) -> Face:
    """With points from the curve in each gap, where a straight line would cut off area."""
    du = face.u[1:] - face.u[:-1]
    gaps = du > _GAP_SPACINGS * spacing
    after = face.u.searchsorted(face.curve_u).clip(1, len(du))
    bridge = gaps[after - 1]
    order = np.concatenate((np.arange(len(face.u)), after[bridge] - 0.5)).argsort(kind="stable")
    return face._replace(
        u=np.concatenate((face.u, face.curve_u[bridge]))[order],
        v=np.concatenate((face.v, face.curve_v[bridge]))[order],
        seen=1 - float(du.dot(gaps)) / (face.u.item(-1) - face.u.item(0)),
    )


def _widest_gap(u: np.ndarray) -> float:
    du = u[1:] - u[:-1]
    widest = du.item(du.argmax())
    if widest > _MAX_GAP_SHARE * (u.item(-1) - u.item(0)):
        raise Unmeasurable(f"{widest:.1f} mm of the bead is hidden")
    return widest


def _off_the_flanks(u: np.ndarray, v: np.ndarray, noise: float) -> np.ndarray | slice:
    """The points that a smooth curve can follow: not those on an upright flank."""
    for one, other in ((0, 1), (1, 2), (-3, -2), (-2, -1)):
        if abs(v.item(other) - v.item(one)) - _STEEP * (u.item(other) - u.item(one)) > 6 * noise:
            break
    else:
        return slice(None)
    steep = np.abs(v[1:] - v[:-1]) - _STEEP * (u[1:] - u[:-1]) > 6 * noise
    usable = np.ones(len(u), bool)
    usable[1:] = ~steep
    usable[:-1] &= ~steep
    return usable


def fit_face(
    all_u: np.ndarray, all_v: np.ndarray, first: int, last: int, noise: float, spacing: float
) -> Face:
    """`u` runs along the plate and `v` rises from it. The bead is from `first` to before `last`."""
    u, v = all_u[first:last], all_v[first:last]
    if len(u) < MIN_POINTS:
        raise Unmeasurable("too few points on the bead")
    usable = _off_the_flanks(u, v, noise)
    used_u, used_v = u[usable], v[usable]
    if len(used_u) < MIN_POINTS or used_u.item(-1) - used_u.item(0) < 2 * spacing:
        raise Unmeasurable(SCATTERED)
    start, length, widest = used_u.item(0), used_u.item(-1) - used_u.item(0), _widest_gap(u)
    # The curve must be too stiff to swing inside the widest gap.
    terms = max(3, min(_TERMS, len(used_u) // 4, int(1.5 * length / widest)))
    scale = _RESOLUTION / length
    places = (used_u * scale + (0.5 - start * scale)).astype(np.intp)
    basis = _BASIS.take(places, axis=0, mode="clip")[:, :terms]
    weights = least_squares(basis, used_v)
    errors = np.abs(used_v - basis.dot(weights))
    curve_u, curve_basis = length * _CURVE_SHARES + start, _CURVE_BASIS[:, :terms]
    if errors.item(errors.argmax()) > 5 * noise + 0.01:
        weights, fitting = _without_spatter(basis, used_v, noise)
        used_u, used_v = used_u[fitting], used_v[fitting]
        spanned = slice(*curve_u.searchsorted(used_u[[0, -1]]))
        curve_u, curve_basis = curve_u[spanned], curve_basis[spanned]
        if len(curve_u) < len(_CURVE_SHARES) // 3:
            raise Unmeasurable(SCATTERED)
        kept = np.zeros(len(u), bool)
        kept[usable] = fitting
        # A steep flank is beyond the curve, but it is part of the bead all the same.
        kept |= np.abs(u - (start + length / 2)) > 0.45 * length
        u, v = u[kept], v[kept]
        widest = _widest_gap(u)
        curve_v = np.minimum(curve_basis.dot(weights), used_v.max() + 3 * noise)
    else:
        curve_v = curve_basis.dot(weights)
    if widest <= _GAP_SPACINGS * spacing and len(u) == last - first:
        return Face(all_u, all_v, curve_u, curve_v, 1.0)
    face = Face(u, v, curve_u, curve_v, 1.0)
    if widest > _GAP_SPACINGS * spacing:
        face = _bridged(face, spacing)
    return face._replace(
        u=np.concatenate((all_u[:first], face.u, all_u[last:])),
        v=np.concatenate((all_v[:first], face.v, all_v[last:])),
    )


def area_under(u: np.ndarray, v: np.ndarray) -> float:
    area = float((u[1:] - u[:-1]).dot(v[1:] + v[:-1])) / 2
    if area <= 0:
        raise Unmeasurable(SCATTERED)
    return area
