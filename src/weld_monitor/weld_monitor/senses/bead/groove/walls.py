"""Fits a groove's flanks and floor by consensus, so that reflections do not count.

Points are complex: the real part runs along the plates towards the groove, and the imaginary
part rises from them.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from weld_monitor.senses.bead.steps.plates import Line

# The same draws for every profile, so that a measurement can be repeated.
_DRAWS = np.random.default_rng(0).random((3, 160))
_MOST_VOTERS = 200
_FEWEST_POINTS = 5
# The sine of the flattest flank, from the plate.
_LEAST_DESCENT = 0.2
# A short wall this near to square is taken as square.
_SQUARE_COSINE = 0.03
_LEAST_SEEN_SHARE = 0.4
_STEEPEST_FLOOR = 0.6
# Real flanks are not quite straight.
_BEND_SHARE = 0.006


class Flank(NamedTuple):
    """A line down from `top`, on the plate, in the unit `direction`. It was seen for `length`."""

    top: complex
    direction: complex
    length: float = 0.0

    @property
    def depth(self) -> float:
        return -self.length * self.direction.imag

    def at(self, distance: float) -> complex:
        return self.top + distance * self.direction

    def own(self, points: np.ndarray) -> np.ndarray:
        """Their distance along it, and off it."""
        return np.asarray((points - self.top) / self.direction)

    def mirrored(self) -> "Flank":
        return Flank(-self.top.conjugate(), -self.direction.conjugate(), self.length)


def _through(points: np.ndarray, plate: Line) -> Flank:
    centre = complex(points.mean())
    direction = complex(np.exp(0.5j * np.angle(np.sum((points - centre) ** 2))))
    if direction.imag > 0:
        direction = -direction
    descent = direction.imag - plate.slope * direction.real
    return Flank(
        centre + direction * (plate.at(centre.real) - centre.imag) / min(descent, -1e-9), direction
    )


def fit_flank(
    points: np.ndarray, edge: complex, plate: Line, tolerance: float, spacing: float, turn: complex
) -> Flank | None:
    """Of the points inside the groove, in order from this edge. None if no flank is seen.

    `turn` takes them back to the sensor, which samples evenly in its own x.
    """
    if len(points) < _FEWEST_POINTS:
        return None
    opening = abs(points[-1].real - edge.real)
    loose = max(tolerance, _BEND_SHARE * opening)
    # Squaring favours the points near the edge, which are all that a steep wall has.
    a, b = points[(_DRAWS[:2] ** 2 * len(points)).astype(int)]
    with np.errstate(invalid="ignore", divide="ignore"):
        directions = (b - a) / np.abs(b - a) * np.sign((a - b).imag)
        from_edge = np.abs(((edge - a) / directions).imag)
    likely = (directions.imag < -_LEAST_DESCENT) & (directions.real > -_LEAST_DESCENT)
    likely &= from_edge < 2 * loose + 2 * spacing + 0.02 * opening
    if not likely.any():
        return None
    a, directions = a[likely], directions[likely]
    voters = points[:: len(points) // _MOST_VOTERS + 1]
    misses = np.abs(((voters - a[:, None]) * directions.conj()[:, None]).imag)
    best = np.maximum(1 - misses / loose, 0).sum(axis=1).argmax()
    flank, limit = Flank(a[best], directions[best]), loose
    for _ in range(3):
        off = np.abs(flank.own(points).imag)
        near = _in_company(off < limit)
        near = near[: _unbroken(((points[near] - edge) * turn).real / spacing)]
        if len(near) < _FEWEST_POINTS:
            return None
        flank = _through(points[near], plate)
        off = np.abs(flank.own(points[near]).imag)
        limit = min(
            max(6 * float(np.median(off)), tolerance * abs(flank.direction.real) / 2, spacing / 20),
            loose,
        )
    length = float(flank.own(points[near]).real.max())
    if flank.direction.imag > -_LEAST_DESCENT or length < 4 * tolerance:
        return None
    if (
        abs(flank.direction.real) * length < 3 * spacing
        and abs(flank.direction.real) < _SQUARE_COSINE
    ):
        along = float(np.median(points[near].real))
        return Flank(complex(along, plate.at(along)), -1j, length)
    return flank._replace(length=length)


def _unbroken(samples: np.ndarray) -> int:
    """How many of a flank's points to keep, given how many samples from its edge each one lies.

    Those that follow a long break are a reflection that happens to cross its line.
    """
    gains = np.arange(1, len(samples) + 1) - _LEAST_SEEN_SHARE * samples
    return int(gains.argmax()) + 1 if len(gains) and gains.max() > 2 else 0


def _in_company(is_near: np.ndarray) -> np.ndarray:
    """The indices of those that have two more among their four neighbours."""
    company = np.convolve(is_near, np.ones(5), "same")
    return np.flatnonzero(is_near & (company >= 3))


class Floor(NamedTuple):
    """A backing or an earlier pass, seen from `start` to `end` along the plates."""

    curve: Polynomial
    start: float
    end: float
    points: int

    def level(self, along: np.ndarray | float) -> np.ndarray:
        """Beyond its ends it goes on straight."""
        within = np.clip(along, self.start, self.end)
        slope = (self.curve(self.end) - self.curve(self.start)) / (self.end - self.start)
        return np.asarray(self.curve(within) + slope * (along - within))


def fit_floor(points: np.ndarray, tolerance: float, spacing: float) -> Floor | None:
    """Of the points between the flanks. None if they are too few or scattered: the root is open."""
    if len(points) < _FEWEST_POINTS or np.ptp(points.real) < spacing:
        return None
    u, v = points.real, points.imag
    picks = ((_DRAWS + np.arange(3)[:, None]) / 3 * len(u)).astype(int)
    (u0, u1, u2), (v0, v1, v2) = u[picks][..., None], v[picks][..., None]
    every = len(u) // _MOST_VOTERS + 1
    with np.errstate(invalid="ignore", divide="ignore"):
        slope = (v1 - v0) / (u1 - u0)
        bend = ((v2 - v1) / (u2 - u1) - slope) / (u2 - u0)
        misses = np.abs(v0 + (u[::every] - u0) * (slope + bend * (u[::every] - u1)) - v[::every])
        best = (misses < tolerance).sum(axis=1).argmax()
        near = (
            np.abs(v0[best] + (u - u0[best]) * (slope[best] + bend[best] * (u - u1[best])) - v)
            < tolerance
        )
    for degree in (2, 4):
        if (count := np.count_nonzero(near)) < _FEWEST_POINTS:
            return None
        curve = Polynomial.fit(u[near], v[near], min(degree, count // 10))
        near = np.abs(curve(u) - v) < 1.5 * tolerance
    seen = u[_in_company(near)]
    if len(seen) < _FEWEST_POINTS or len(seen) < _LEAST_SEEN_SHARE * np.ptp(seen) / spacing:
        return None
    start, end = float(seen.min()), float(seen.max())
    is_level = abs(curve(end) - curve(start)) < _STEEPEST_FLOOR * (end - start)
    return Floor(curve, start, end, len(seen)) if is_level else None
