"""Finds blended and upright toes from the whole bead, where it has a textbook outline.

Such toes lie within the noise or under the flank, so the points near them say little.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.face import Face, crossings, least_squares

_RESOLUTION = 4096
_LOW, _HIGH = 0.2, 0.7  # of the height: the widths there suggest an outline
_RATIO_TOLERANCE = 0.05
_RUNS = 20
_MAX_MISFIT = 2.2  # the chi-square of a run of points
_MAX_TAIL_MM = 0.1
_MAX_RIVAL_SIGMAS = 2.0
_Rise = Callable[[np.ndarray], np.ndarray]


class _Outline(NamedTuple):
    """Places are in half-widths from the centre. The fit takes the points within `reach`."""

    rise: _Rise
    reach: float
    low: float
    ratio: float
    basis: np.ndarray  # the rise, and its change with the centre and with the width
    rival: np.ndarray  # the errors that the most similar shape would leave, with an RMS of 1


def _outline(rise: _Rise, reach: float, rival: _Rise) -> _Outline:
    place = np.linspace(-reach, reach, _RESOLUTION + 1)
    heights = rise(place.clip(-1, 1))
    fall = -np.gradient(heights, place)
    basis = np.column_stack((heights, fall, fall * place))
    span = place / reach
    low, high = (crossings(span, rise(span), level)[1] for level in (_LOW, _HIGH))
    errors = rival(place.clip(-1, 1))
    errors -= basis.dot(least_squares(basis, errors))
    return _Outline(rise, reach, low, low / high, basis, errors / errors.std())


def _gaussian(place: np.ndarray) -> np.ndarray:
    return np.exp(-2 * place**2) - math.exp(-2)


_OUTLINES = (
    _outline(lambda t: np.cos(math.pi / 2 * t) ** 2, 1.15, rival=_gaussian),
    _outline(lambda t: (1 - t**2) ** 2, 1.15, rival=lambda t: (1 - t**2) ** 1.8),
    # The upright part is left out, where a small error along the plate is a large one in height.
    # An ellipse sunk into the plate is a circular arc.
    _outline(lambda t: np.sqrt(1 - t**2), 0.95, rival=lambda t: np.sqrt(1 - t**2) - 0.1),
)


class WholeBead(NamedTuple):
    misfit: float
    centre: float
    half_width: float
    height: float
    rise: _Rise

    def mirrored(self) -> "WholeBead":
        return WholeBead(self.misfit, -self.centre, self.half_width, self.height, self.rise)

    def rise_at(self, from_toe: float) -> float:
        return self.height * float(self.rise(np.array(max(1 - from_toe / self.half_width, 0))))


def _fit(
    face: Face, outline: _Outline, left: float, right: float, noise: float
) -> WholeBead | None:
    centre, half = (left + right) / 2, (right - left) / (2 * outline.low)
    reach = half * outline.reach
    start, stop = face.u.searchsorted((centre - reach, centre + reach)).tolist()
    run = (stop - start) // _RUNS
    if run < 2:
        return None
    u, v = face.u[start:stop], face.v[start:stop]
    scale = _RESOLUTION / (2 * reach)
    places = (u * scale + (_RESOLUTION / 2 + 0.5 - centre * scale)).astype(np.intp)
    basis = outline.basis.take(places, axis=0, mode="clip")
    weights = least_squares(basis, v)
    height, shift, stretch = weights.tolist()
    errors = v - basis.dot(weights)
    like_rival = errors.dot(outline.rival.take(places, mode="clip")) / math.sqrt(len(v))
    if height <= 0 or like_rival > _MAX_RIVAL_SIGMAS * noise:
        return None
    # A wrong outline leaves errors of one sign along a run of points; noise cancels there.
    sums = np.add.reduceat(errors, np.arange(0, len(v), run))
    misfit = float(sums.dot(sums)) / len(v)
    half_width = half * (1 + stretch / height)
    return WholeBead(misfit, centre + half * shift / height, half_width, height, outline.rise)


def fit_whole_bead(
    face: Face, height: float, noise: float, first_u: float, last_u: float
) -> WholeBead | None:
    """None unless an outline fits within the noise. The bead's points span `first_u`, `last_u`."""
    left, right = crossings(face.u, face.v, _LOW * height)
    high_left, high_right = crossings(face.curve_u, face.curve_v, _HIGH * height)
    if not high_right > high_left:
        return None
    ratio = (right - left) / (high_right - high_left)
    best = None
    for outline in _OUTLINES:
        if abs(ratio / outline.ratio - 1) < _RATIO_TOLERANCE:
            fit = _fit(face, outline, left, right, noise)
            if fit and fit.misfit < (best.misfit if best else _MAX_MISFIT * noise * noise):
                best = fit
    if best and max(best.centre - first_u, last_u - best.centre) < best.half_width + _MAX_TAIL_MM:
        return best
    return None
