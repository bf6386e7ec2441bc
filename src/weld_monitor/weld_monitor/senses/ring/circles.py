"""Circles in an image: polar sampling, a coarse search, and sub-pixel edges.

Pixel centres lie on whole coordinates. Angles run from +x towards +y, so clockwise on screen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

ANGLES = 360
_RAYS = 72
_MIN_POINTS = 9
_EDGES_PER_RAY = 10
_MAX_CIRCLES = 6  # of each slope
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


def in_view(circle: Circle, shape: tuple[int, ...], count: int = ANGLES) -> np.ndarray:
    """For each of `count` angles, whether the circle lies inside the image there."""
    cos, sin = directions(count)
    xs, ys = circle.x + circle.radius * cos, circle.y + circle.radius * sin
    return (xs >= 0) & (ys >= 0) & (xs <= shape[1] - 1) & (ys <= shape[0] - 1)


def robust_fit(design: np.ndarray, values: np.ndarray, floor: float, rounds: int = 5) -> np.ndarray:
    """Least squares that gives up on outliers. Residuals under `floor` are never outliers."""
    weights = np.ones(len(values))
    ridge = 1e-6 * np.eye(design.shape[1])  # keeps points in a line solvable
    for _ in range(rounds):
        weighted = design.T * weights
        solution = np.linalg.solve(weighted @ design + ridge, weighted @ values)
        errors = np.abs(values - design @ solution)
        usual = np.partition(errors, len(errors) // 2)[len(errors) // 2]
        weights = np.maximum(1 - (errors / max(6 * usual, floor, 1e-9)) ** 2, 0) ** 2
    return solution


def face_level(samples: np.ndarray, usable: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The smooth course of the light round the part, from samples shaped (angles, radii)."""
    cos, sin = directions(len(samples))
    design = np.column_stack([np.ones(len(cos)), cos, sin, cos * sin, cos * cos - sin * sin])
    level = design @ robust_fit(design[usable], np.median(samples[usable], axis=1), floor=1.0)
    return np.maximum(level, 1).astype(np.float32)[:, None]


def fit_circle(x: float, y: float, dx: np.ndarray, dy: np.ndarray, rounds: int = 5) -> Circle:
    """The circle through points given relative to (x, y), which is near its centre."""
    squares = dx.astype(float) ** 2 + dy.astype(float) ** 2
    design = np.column_stack([2 * dx, 2 * dy, np.ones(len(dx))])
    a, b, c = robust_fit(design, squares, 0.5 * np.sqrt(squares.mean()), rounds)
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


def find_edges(
    levels: np.ndarray, x: float, y: float, step: float, steps: int, faintest: float
) -> list[Edge]:
    """The circular edges round about (x, y) in an image of log brightness.

    Each edge point votes for every centre and radius that it fits. The winner takes its points
    away, so that circles which merely touch a strong edge do not follow it. The search ends
    below the votes of the faintest edge that covers the share `faintest` of its circle.
    """
    ray, dx, dy, slope = _edge_points(unwrap(levels, x, y, np.arange(steps) * step, 4 * _RAYS))
    least = faintest * _RAYS * np.sqrt(_MIN_SLOPE)
    edges = []
    for side in (slope > 0, slope < 0):
        for circle, points in _vote(dx[side], dy[side], np.sqrt(np.abs(slope[side])), least):
            found = Circle(x + circle.x * step, y + circle.y * step, circle.radius * step)
            coverage = len(np.unique(ray[side][points])) / _RAYS
            edges.append(Edge(found, float(slope[side][points].mean()), coverage))
    return edges


def _edge_points(polar: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The ray, place and slope of the steepest points along every fourth ray."""
    slopes = cv2.Sobel(cv2.blur(polar, (1, 3))[1::4], cv2.CV_32F, 1, 0, ksize=1) / 2
    size = np.abs(slopes)
    noise = 2.5 * np.median(size)
    size[size < cv2.dilate(size, np.ones((1, 3), np.uint8))] = 0
    size[size < np.sort(size, axis=1)[:, [-_EDGES_PER_RAY]]] = 0
    ray, place = np.nonzero(size > max(_MIN_SLOPE, noise))
    dx, dy = (axis[1::4][ray] * place.astype(np.float32) for axis in directions(len(polar)))
    return ray, dx, dy, slopes[ray, place]


def _vote(
    dx: np.ndarray, dy: np.ndarray, weights: np.ndarray, least: float
) -> Iterator[tuple[Circle, np.ndarray]]:
    if len(dx) < _MIN_POINTS:
        return
    grid_x, grid_y = _centre_grid()
    cells = (cv2.magnitude(dx[:, None] - grid_x, dy[:, None] - grid_y) + 0.5).astype(np.intp)
    bins = int(cells.max()) + 2
    cells += np.arange(len(grid_x)) * bins

    def tally(points: np.ndarray) -> np.ndarray:
        each = np.repeat(weights[points].astype(float), len(grid_x))
        counts = np.bincount(cells[points].ravel(), each, len(grid_x) * bins)
        return counts.astype(np.float32).reshape(-1, bins)

    free = np.ones(len(dx), bool)
    votes = tally(free)
    for _ in range(_MAX_CIRCLES):
        smooth = cv2.filter2D(votes, -1, np.array([[0.7, 1, 0.7]], np.float32))
        centre, radius = np.unravel_index(smooth.argmax(), smooth.shape)
        circle = Circle(float(grid_x[centre]), float(grid_y[centre]), float(radius))
        points = free & _near(circle, dx, dy)
        if smooth[centre, radius] < least or points.sum() < _MIN_POINTS:
            return
        fitted = fit_circle(0, 0, dx[points], dy[points], rounds=1)
        if fitted.distance_to(circle) < 2 * _GRID_STEP:
            circle = fitted
            points |= free & _near(circle, dx, dy)
        yield circle, points
        free &= ~points
        votes -= tally(points)


def _near(circle: Circle, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    return np.abs(np.hypot(dx - circle.x, dy - circle.y) - circle.radius) <= _ON_CIRCLE_STEPS


@cache
def _centre_grid() -> tuple[np.ndarray, np.ndarray]:
    axis = np.arange(-SEARCH_REACH, SEARCH_REACH + 1, _GRID_STEP, dtype=np.float32)
    xs, ys = np.meshgrid(axis, axis)
    inside = np.hypot(xs, ys) <= SEARCH_REACH
    return xs[inside], ys[inside]
