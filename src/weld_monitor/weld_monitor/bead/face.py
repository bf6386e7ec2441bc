"""The bead's face as a smooth curve of no set shape, rid of spatter and bridged over gaps."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.chebyshev import chebvander

from weld_monitor.bead.geometry import Unmeasurable
from weld_monitor.bead.trace import quantile

MIN_POINTS = 6
_TERMS = 11
_RESOLUTION = 2048
_BASIS = chebvander(np.linspace(-1, 1, _RESOLUTION + 1), _TERMS - 1)
_CURVE_BASIS = _BASIS[::16].copy()
_CURVE_SHARES = np.linspace(0, 1, len(_CURVE_BASIS))
# A stiff curve cannot bend into a ball of spatter, and so shows it up.
_STIFFENING = (5, 7)
_STEEP = 3.0
_MAX_GAP_SHARE = 0.4


class Face(NamedTuple):
    """`u`, `v` are the points that are kept; `seen` is the share of the face that has points."""

    u: np.ndarray
    v: np.ndarray
    curve_u: np.ndarray
    curve_v: np.ndarray
    seen: float


def least_squares(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """OpenCV solves a small system in a fifth of NumPy's time. A singular one gives zeros."""
    solution = cv2.solve(basis.T.dot(basis), values.dot(basis), flags=cv2.DECOMP_CHOLESKY)[1]
    return solution[:, 0]


def _without_spatter(
    basis: np.ndarray, v: np.ndarray, usable: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    kept = usable
    for terms in (*_STIFFENING, basis.shape[1]):
        part = basis[:, : min(terms, basis.shape[1])]
        weights = least_squares(part[kept], v[kept])
        errors = np.abs(v - part.dot(weights))
        kept = usable & (errors < max(4 * noise, 3.5 * quantile(errors[usable], 0.5)))
    return least_squares(basis[kept], v[kept]), kept


def fit_face(u: np.ndarray, v: np.ndarray, noise: float, spacing: float) -> Face:
    """`u` runs along the plate and `v` rises from it."""
    if len(u) < MIN_POINTS:
        raise Unmeasurable("too few points on the bead")
    du = u[1:] - u[:-1]
    gentle = np.abs(v[1:] - v[:-1]) < _STEEP * du + 6 * noise
    usable = np.empty(len(u), bool)
    usable[0], usable[-1] = gentle[0], gentle[-1]
    np.logical_and(gentle[1:], gentle[:-1], out=usable[1:-1])
    used_u, used_v = u[usable], v[usable]
    if len(used_u) < MIN_POINTS or used_u[-1] - used_u[0] < 2 * spacing:
        raise Unmeasurable("the bead's points are scattered: a reflection or spatter")
    start, length = used_u.item(0), used_u.item(-1) - used_u.item(0)
    widest = du.item(du.argmax())
    if widest > _MAX_GAP_SHARE * (u[-1] - u[0]):
        raise Unmeasurable(f"{widest:.1f} mm of the bead is hidden")
    # The curve must be too stiff to swing inside the widest gap.
    terms = max(3, min(_TERMS, len(used_u) // 4, int(1.5 * length / widest)))
    places = ((u - start) * (_RESOLUTION / length) + 0.5).astype(np.intp)
    basis = _BASIS.take(places, axis=0, mode="clip")[:, :terms]
    used_basis = basis[usable]
    weights = least_squares(used_basis, used_v)
    errors = np.abs(used_v - used_basis.dot(weights))
    if errors[errors.argmax()] > 4.5 * noise + 0.01:
        weights, kept = _without_spatter(basis, v, usable, noise)
        # A steep flank is beyond the curve, but it is part of the bead all the same.
        kept |= np.abs(u - (start + length / 2)) > 0.45 * length
        u, v = u[kept], v[kept]
        du = u[1:] - u[:-1]
        widest = du.item(du.argmax())
    curve_u, curve_v = start + length * _CURVE_SHARES, _CURVE_BASIS[:, :terms].dot(weights)
    if widest < 4.5 * spacing:
        return Face(u, v, curve_u, curve_v, 1.0)
    gaps = du > 4.5 * spacing
    after = u.searchsorted(curve_u).clip(1, len(du))
    bridge = gaps[after - 1]
    order = np.concatenate((np.arange(len(u)), after[bridge] - 0.5)).argsort(kind="stable")
    seen = 1 - du[gaps].sum() / (u[-1] - u[0])
    u, v = np.concatenate((u, curve_u[bridge])), np.concatenate((v, curve_v[bridge]))
    return Face(u[order], v[order], curve_u, curve_v, float(seen))


def area_under(u: np.ndarray, v: np.ndarray) -> float:
    return float((u[1:] - u[:-1]).dot(v[1:] + v[:-1])) / 2
