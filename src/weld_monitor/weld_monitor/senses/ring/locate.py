"""Finds the part in an image, and roughly where its seam runs."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np

from weld_monitor.senses.ring import circles
from weld_monitor.senses.ring.circles import Circle, Edge

_SEARCH_SIDE = 256
_MAX_SEARCH_SIDE = 1024
_STEPS_IN_PART = 160
_RIM_ANGLES = 120
_SHARP_RIM_PX = 0.15
_MIN_RIM_TO_NOISE = 2.0
_MIN_PART_RADIUS = 24
_MIN_PART_COVERAGE = 0.7
# The seam's least contrast, as a difference of log brightness averaged round the part.
_MIN_CONTRAST = 0.02


@dataclass(frozen=True, slots=True)
class Band:
    """A first guess at the seam. The bare face reaches from `floor` to `ceiling` around it."""

    middle: Circle
    width: float
    bright: bool
    floor: float
    ceiling: float


def find_part(grey: np.ndarray, expected: Callable[[float], bool]) -> Circle | None:
    """The outermost whole circle of an expected radius, or else the outermost of all."""
    scale = max(1.0, min(grey.shape) / _SEARCH_SIDE, max(grey.shape) / _MAX_SEARCH_SIDE)
    levels = _log_brightness(grey, scale)
    x, y = circles.common_centre(cv2.GaussianBlur(levels, (0, 0), 1.5))
    steps = int(0.6 * min(levels.shape)) + circles.SEARCH_REACH // 2
    whole = [
        edge
        for edge in circles.find_edges(levels, x, y, 1.0, steps, faintest=0.5)
        if edge.coverage >= _MIN_PART_COVERAGE and edge.circle.radius >= _MIN_PART_RADIUS
    ]
    outermost = None
    for edge in sorted(whole, key=lambda edge: -edge.circle.radius):
        rim = _trace_rim(grey, _enlarged(edge.circle, scale), edge.slope, scale)
        if rim and expected(rim.radius):
            return rim
        outermost = outermost or rim
    return outermost


def find_band(grey: np.ndarray, part: Circle, seam_radius: float | None) -> Band | None:
    """The pair of opposite edges inside the part that stands out most from its face."""
    scale = max(1.0, part.radius / _STEPS_IN_PART)
    levels = _log_brightness(grey, scale)
    rim = _enlarged(part, 1 / scale)
    step = rim.radius / _STEPS_IN_PART
    edges = [
        edge
        for edge in circles.find_edges(
            levels, rim.x, rim.y, step, _STEPS_IN_PART - 2, faintest=0.35
        )
        if edge.circle.radius + edge.circle.distance_to(rim) < rim.radius - max(3, 3 * step)
    ]
    best, best_score = None, 0.0
    profiles: dict[Circle, np.ndarray] = {}
    for inner, outer in permutations(edges, 2):
        width = outer.circle.radius - inner.circle.radius
        radius = inner.circle.radius + width / 2
        if (
            inner.slope * outer.slope > 0
            or not 0 < width < 0.6 * radius
            or radius < 0.1 * rim.radius
            or inner.circle.distance_to(outer.circle) > max(4 * step, 0.7 * width)
            or (seam_radius and abs(radius * scale / seam_radius - 1) > 0.15)
        ):
            continue
        centre = max(inner, outer, key=lambda edge: edge.coverage).circle
        if centre not in profiles:
            radii = np.arange(0, rim.radius - centre.distance_to(rim) - 1, step)
            profiles[centre] = circles.unwrap(levels, centre.x, centre.y, radii, 64).mean(axis=0)
        contrast = _contrast(profiles[centre], radius / step, width / step, inner.slope)
        # The face between a bore and the seam is a band too, but a wider one.
        score = contrast * np.sqrt(min(inner.coverage, outer.coverage)) / width**0.25
        if contrast > _MIN_CONTRAST and score > best_score:
            best, best_score = (inner, outer), score
    return _band(*best, edges, rim, scale) if best else None


def _contrast(profile: np.ndarray, middle: float, width: float, slope: float) -> float:
    """How far a band stands out from the least different of its two sides and the whole face."""
    radii = np.arange(len(profile))
    away = (radii - middle) / (width / 2 + 1)
    inside = np.abs(away) < max(0.5, 1 / (width / 2 + 1))
    sides = [(away * sign > 1) & (away * sign < 2) for sign in (-1, 1)]
    if not all(zone.any() for zone in (inside, *sides)):
        return 0.0
    rest = np.abs(away) > 1
    face = np.median(np.repeat(profile[rest], 1 + radii[rest] // 8))
    around = np.array([face, *(profile[side].mean() for side in sides)])
    return float(((profile[inside].mean() - around) * np.sign(slope)).min())


def _band(inner: Edge, outer: Edge, edges: list[Edge], rim: Circle, scale: float) -> Band:
    a, b = inner.circle, outer.circle
    middle = Circle((a.x + b.x) / 2, (a.y + b.y) / 2, (a.radius + b.radius) / 2)
    width = b.radius - a.radius
    strong = 0.5 * min(abs(inner.slope), abs(outer.slope))
    others = [e.circle for e in edges if e.coverage > 0.8 and abs(e.slope) > strong]
    bores = [c.radius + c.distance_to(middle) for c in others if c.radius < a.radius - 2]
    rims = [c.radius - c.distance_to(middle) for c in [*others, rim] if c.radius > b.radius + 2]
    floor = min(max(bores, default=0) + 2, a.radius - 2)
    ceiling = max(min(rims, default=0) - 2, b.radius + 2)
    return Band(
        _enlarged(middle, scale), width * scale, inner.slope > 0, floor * scale, ceiling * scale
    )


def _trace_rim(grey: np.ndarray, guess: Circle, slope: float, scale: float) -> Circle | None:
    seen = circles.in_view(Circle(guess.x, guess.y, guess.radius + 2), grey.shape, _RIM_ANGLES)
    if seen.mean() < _MIN_PART_COVERAGE:
        return None
    cos, sin = circles.directions(_RIM_ANGLES)
    wide = max(4 * scale + 2, 0.05 * guess.radius)

    def follow(rim: Circle, *reaches: float) -> tuple[float, Circle]:
        for reach in reaches:
            radii = rim.radius + np.arange(-1.5 * wide, 1.5 * wide, 0.5)
            polar = circles.unwrap(grey, rim.x, rim.y, radii, _RIM_ANGLES) * np.sign(slope)
            place = 3 * wide if reach == wide else _outermost_peak(np.diff(polar[seen].mean(0)))
            found = circles.refine_edge(polar, np.full(_RIM_ANGLES, place), 2 * reach)
            found = radii[0] + 0.5 * found
            # Against a patchy background, the edge fades or turns round in places.
            ends = np.clip([place - 2 * reach, place + 2 * reach], 0, len(radii) - 1).astype(int)
            rise = polar[:, ends[1]] - polar[:, ends[0]]
            usual = np.median(rise[seen])
            if usual <= _MIN_RIM_TO_NOISE * np.median(np.abs(rise - np.roll(rise, 3))[seen]):
                return np.inf, rim
            clear = seen & (rise >= 0.4 * usual)
            xs, ys = (rim.x + found * cos)[clear], (rim.y + found * sin)[clear]
            rim = circles.fit_circle(rim.x, rim.y, xs - rim.x, ys - rim.y)
        return float(np.median(np.abs(np.hypot(xs - rim.x, ys - rim.y) - rim.radius))), rim

    misfit, rim = follow(guess, max(3, 1.5 * scale), 3)
    if misfit > _SHARP_RIM_PX:
        # The guess may straddle the two edges of a chamfer. Wide passes centre on both.
        misfit, rim = min((misfit, rim), follow(guess, wide, wide, 3, 3), key=lambda fit: fit[0])
    return rim if misfit < max(1.0, 0.004 * rim.radius) else None


def _outermost_peak(slopes: np.ndarray) -> float:
    strong = slopes >= min(0.6 * slopes.max(), slopes.max())
    return float(np.flatnonzero(strong & (slopes >= np.r_[-np.inf, slopes[:-1]]))[-1] + 0.5)


def _log_brightness(grey: np.ndarray, scale: float) -> np.ndarray:
    """Shrunk by `scale`. In logs, an edge is as strong in the shade as in the light."""
    whole = int(scale)
    if whole > 1:  # OpenCV averages whole blocks many times faster than fractions of them
        grey = cv2.resize(grey, None, fx=1 / whole, fy=1 / whole, interpolation=cv2.INTER_AREA)
    small = cv2.resize(grey.astype(np.float32), None, fx=whole / scale, fy=whole / scale)
    small = cv2.GaussianBlur(small, (0, 0), 0.7)
    return cv2.log(small + np.float32(0.2 * small.max() + 4))


def _enlarged(circle: Circle, scale: float) -> Circle:
    x, y = ((value + 0.5) * scale - 0.5 for value in (circle.x, circle.y))
    return Circle(float(x), float(y), float(circle.radius * scale))
