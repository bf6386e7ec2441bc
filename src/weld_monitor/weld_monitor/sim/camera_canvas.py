"""A small picture in units of light, painted in millimetres around the arc's root."""

import cv2
import numpy as np

WIDTH, HEIGHT = 320, 256
Point = tuple[float, float]


def cloud(rng: np.random.Generator, grain_x: int, grain_y: int) -> np.ndarray:
    """Smooth noise of unit spread, which repeats after one canvas so that it can scroll."""
    coarse = rng.standard_normal((HEIGHT // grain_y, WIDTH // grain_x), np.float32)
    tiled = cv2.resize(
        np.tile(coarse, (3, 3)), (3 * WIDTH, 3 * HEIGHT), None, 0, 0, cv2.INTER_CUBIC
    )
    return tiled[HEIGHT // 2 : -HEIGHT // 2, WIDTH // 2 : -WIDTH // 2].copy()


def window(texture: np.ndarray, x: float, y: float) -> np.ndarray:
    left, top = round(x) % WIDTH, round(y) % HEIGHT
    return texture[top : top + HEIGHT, left : left + WIDTH]


class Canvas:
    """x runs in the direction of travel and y down the picture. `slope` tilts the seam."""

    def __init__(self, origin_px: Point, px_per_mm: float, slope: float) -> None:
        self.origin_px, self.px_per_mm, self.slope = origin_px, px_per_mm, slope
        self.x = (np.arange(WIDTH, dtype=np.float32) - origin_px[0]) / px_per_mm
        self.y = (np.arange(HEIGHT, dtype=np.float32)[:, None] - origin_px[1]) / px_per_mm
        self.from_seam = self.y - slope * self.x
        self.light = np.zeros((HEIGHT, WIDTH), np.float32)

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        left, top = self.origin_px
        return round(left + x * self.px_per_mm), round(top + y * self.px_per_mm)

    def box(self, centre: Point, reach: Point) -> tuple[slice, slice]:
        left, top = self.pixel(centre[0] - reach[0], centre[1] - reach[1])
        right, bottom = self.pixel(centre[0] + reach[0], centre[1] + reach[1])
        return slice(max(top, 0), max(bottom + 1, 0)), slice(max(left, 0), max(right + 1, 0))

    def glow(self, centre: Point, spread: Point, strength: float) -> None:
        """Adds a Gaussian patch of light."""
        rows, columns = self.box(centre, (3.5 * spread[0], 3.5 * spread[1]))
        along = np.exp(-0.5 * ((self.x[columns] - centre[0]) / spread[0]) ** 2)
        down = np.exp(-0.5 * ((self.y[rows] - centre[1]) / spread[1]) ** 2)
        self.light[rows, columns] += (strength * down) * along

    def disc(self, centre: Point, radii: Point, level: float, opacity: float = 1.0) -> None:
        """Covers an ellipse with an even level of light."""
        rows, columns = self.box(centre, radii)
        along = ((self.x[columns] - centre[0]) / radii[0]) ** 2
        down = ((self.y[rows] - centre[1]) / radii[1]) ** 2
        sharpness = min(radii) * self.px_per_mm / 3
        self.cover((rows, columns), (1 - down - along) * sharpness, level, opacity)

    def cover(
        self,
        box: tuple[slice, slice],
        inside: np.ndarray,
        level: float | np.ndarray,
        opacity: float = 1.0,
    ) -> None:
        """Blends towards `level`: not at all where `inside` is 0 or less, fully from 1 up."""
        patch = self.light[box]
        patch += inside.clip(0, opacity) * (level - patch)
