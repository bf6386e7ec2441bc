"""Circles in an image: polar sampling, a coarse search, and sub-pixel edges.

Pixel centres lie on whole coordinates. Angles run from +x towards +y, so clockwise on screen.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

ANGLES = 360
_SEARCH_RAYS = 72
_EDGES_PER_RAY = 10
_MAX_CIRCLES = 10
# Centres are tried on a grid this fine and this far, in radial steps.
_GRID_STEP, SEARCH_REACH = 2, 40
_ON_CIRCLE_STEPS = 2.0
# The faintest edge, as a change of log brightness in one radial step.
_MIN_SLOPE = 0.008


@dataclass(frozen=True, slots=True)
class Circle:
    x: float
    y: float
    radius: float

    def distance_to(self, other: "Circle") -> float:
        return float(np.hypot(self.x - other.x, self.y - other.y))


@dataclass(frozen=True, slots=True)
class Edge:
    """A circular edge. `slope` is positive where the outside is brighter."""

    circle: Circle
    slope: float
    coverage: float


def directions(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosine and sine of the middle of each of `count` equal sectors."""
    angles = (np.arange(count) + 0.5) * (2 * np.pi / count)
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def unwrap(image: np.ndarray, x: float, y: float, radii: np.ndarray, count: int) -> np.ndarray:
    """Float pixels shaped (count, radii), each the mean over its sector of the circle."""
    rays = count * int(np.clip(np.ceil(np.pi * radii[-1] / count), 1, 12))
    cos, sin = directions(rays)
    radii = radii.astype(np.float32)
    xs, ys = np.outer(cos, radii) + np.float32(x), np.outer(sin, radii) + np.float32(y)
    polar = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(polar.astype(np.float32), (len(radii), count), interpolation=cv2.INTER_AREA)


def in_view(circle: Circle, shape: tuple[int, ...]) -> np.ndarray:
    """For each of the ANGLES, whether the circle lies inside the image there."""
    cos, sin = directions(ANGLES)
    xs, ys = circle.x + circle.radius * cos, circle.y + circle.radius * sin
    return (xs >= 0) & (ys >= 0) & (xs <= shape[1] - 1) & (ys <= shape[0] - 1)


def robust_fit(design: np.ndarray, values: np.ndarray, floor: float) -> np.ndarray:
    """Least squares that gives up on outliers. Residuals under `floor` are never outliers."""
    weights = np.ones(len(values))
    for _ in range(6):
        weighted = design.T * weights
        solution = np.linalg.lstsq(weighted @ design, weighted @ values, rcond=None)[0]
        errors = np.abs(values - design @ solution)
        weights = np.clip(1 - (errors / max(6 * np.median(errors), floor)) ** 2, 0, 1) ** 2
    return solution


def fit_circle(x: float, y: float, dx: np.ndarray, dy: np.ndarray) -> Circle:
    """The circle through points given relative to (x, y), which is near its centre."""
    squares = dx.astype(float) ** 2 + dy.astype(float) ** 2
    design = np.column_stack([2 * dx, 2 * dy, np.ones(len(dx))])
    a, b, c = robust_fit(design, squares, floor=0.5 * np.sqrt(squares.mean()))
    return Circle(float(x + a), float(y + b), float(np.sqrt(max(c + a * a + b * b, 0))))


def refine_edge(profiles: np.ndarray, places: np.ndarray, reach: float) -> np.ndarray:
    """Moves each row's rising edge to the centroid of the slope within `reach` samples of it.

    The centroid needs no threshold, so neither uneven light nor blur shifts it.
    """
    slopes = np.diff(profiles, axis=1)
    between = np.arange(slopes.shape[1], dtype=np.float32) + 0.5
    for _ in range(2):
        offsets = between - places[:, None].astype(np.float32)
        weighted = slopes * np.clip(reach + 0.5 - np.abs(offsets), 0, 1)
        shift = (weighted * offsets).sum(axis=1) / np.maximum(weighted.sum(axis=1), 1e-6)
        places = places + np.clip(shift, -reach / 2, reach / 2)
    return places


def common_centre(image: np.ndarray) -> tuple[float, float]:
    """The point at which most edges aim. Straight edges and texture agree on none."""
    gx, gy = cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)
    strength = cv2.magnitude(gx, gy)
    ys, xs = np.nonzero(strength > np.quantile(strength[::2, ::2], 0.92))
    ys, xs = ys[:: 1 + len(ys) // 2000], xs[:: 1 + len(xs) // 2000]
    height, width = (side // 2 + 1 for side in image.shape)
    steps = np.arange(-min(height, width) // 2, min(height, width) // 2, dtype=np.float32)
    columns = (xs[:, None] / 2 + np.outer(gx[ys, xs] / strength[ys, xs], steps) + 1.5).astype(int)
    rows = (ys[:, None] / 2 + np.outer(gy[ys, xs] / strength[ys, xs], steps) + 1.5).astype(int)
    cells = rows.clip(0, height + 1) * (width + 2) + columns.clip(0, width + 1)
    votes = np.bincount(cells.ravel(), minlength=(height + 2) * (width + 2))
    votes = votes.reshape(height + 2, width + 2)[1:-1, 1:-1].astype(np.float32)
    column, row = cv2.minMaxLoc(cv2.GaussianBlur(votes, (0, 0), 1.5))[3]
    return 2.0 * column, 2.0 * row


def find_edges(levels: np.ndarray, x: float, y: float, step: float, steps: int) -> list[Edge]:
    """The circular edges round about (x, y) in an image of log brightness, strongest first.

    Each edge point votes for every centre and radius that it fits. The winner takes its points
    away, so that circles which merely touch a strong edge do not follow it.
    """
    polar = unwrap(levels, x, y, np.arange(steps) * step, 4 * _SEARCH_RAYS)
    polar = cv2.blur(polar, (1, 3))[1::4]
    slopes = cv2.Sobel(polar, cv2.CV_32F, 1, 0, ksize=1) / 2
    size = np.abs(slopes)
    size[size < cv2.dilate(size, np.ones((1, 3), np.uint8))] = 0
    size[size < np.sort(size, axis=1)[:, [-_EDGES_PER_RAY]]] = 0
    ray, place = np.nonzero(size > max(_MIN_SLOPE, 2.5 * np.median(np.abs(slopes))))
    cos, sin = directions(4 * _SEARCH_RAYS)
    dx, dy = (axis[1::4][ray] * place.astype(np.float32) for axis in (cos, sin))
    slope = slopes[ray, place]
    weights, bins = np.sqrt(np.abs(slope)), steps + SEARCH_REACH + 2
    grid_x, grid_y = _centre_grid()
    distances = np.sqrt((dx[:, None] - grid_x) ** 2 + (dy[:, None] - grid_y) ** 2)
    cells = (distances + 0.5).astype(np.int32) + np.arange(len(grid_x), dtype=np.int32) * 2 * bins
    cells += (slope > 0)[:, None] * np.int32(bins)
    votes = np.zeros((len(grid_x) * 2, bins), np.float32)
    np.add.at(votes.reshape(-1), cells.ravel(), np.repeat(weights, len(grid_x)))

    edges = []
    free = np.ones(len(ray), bool)
    for _ in range(_MAX_CIRCLES):
        smooth = cv2.sepFilter2D(votes, -1, np.array([0.7, 1, 0.7]), np.ones(1))
        centre, rising, radius = np.unravel_index(smooth.argmax(), (len(grid_x), 2, bins))
        circle = Circle(grid_x[centre], grid_y[centre], float(radius))
        alike = free & ((slope > 0) == rising)
        points = alike & _near(circle, dx, dy)
        if points.sum() < 0.12 * _SEARCH_RAYS:
            break
        design = np.column_stack([2 * dx, 2 * dy, np.ones(len(dx))])[points]
        a, b, c = np.linalg.lstsq(design, (dx * dx + dy * dy)[points], rcond=None)[0]
        if np.hypot(a - circle.x, b - circle.y) < 2 * _GRID_STEP:
            circle = Circle(a, b, np.sqrt(c + a * a + b * b))
            points |= alike & _near(circle, dx, dy)
        free &= ~points
        np.subtract.at(
            votes.reshape(-1), cells[points].ravel(), np.repeat(weights[points], len(grid_x))
        )
        found = Circle(x + circle.x * step, y + circle.y * step, circle.radius * step)
        coverage = len(np.unique(ray[points])) / _SEARCH_RAYS
        edges.append(Edge(found, float(np.median(slope[points])), coverage))
    return edges


def _near(circle: Circle, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    return np.abs(np.hypot(dx - circle.x, dy - circle.y) - circle.radius) <= _ON_CIRCLE_STEPS


@cache
def _centre_grid() -> tuple[np.ndarray, np.ndarray]:
    axis = np.arange(-SEARCH_REACH, SEARCH_REACH + 1, _GRID_STEP, dtype=np.float32)
    xs, ys = np.meshgrid(axis, axis)
    inside = np.hypot(xs, ys) <= SEARCH_REACH
    return xs[inside], ys[inside]
