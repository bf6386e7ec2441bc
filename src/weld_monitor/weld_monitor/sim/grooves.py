"""Open joints of known size, as a profiler would see them."""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True)
class Groove:
    """`gap_mm` is at the foot of the flanks. With no `floor`, the laser passes through it."""

    bevel_deg: float = 30.0
    depth_mm: float = 6.0
    gap_mm: float = 2.0
    floor: bool = False
    mismatch_mm: float = 0.0
    centre_mm: float = 0.0

    def corners(self) -> np.ndarray:
        """The edges and the feet from left to right, as x + iz."""
        run = self.depth_mm * math.tan(math.radians(self.bevel_deg))
        edge, foot = self.gap_mm / 2 + run, complex(self.gap_mm / 2, -self.depth_mm)
        step = 0.5j * self.mismatch_mm
        return (
            np.array([-edge - step, -foot.conjugate() - step, foot + step, edge + step])
            + self.centre_mm
        )

    @property
    def area_mm2(self) -> float:
        left, _, _, right = self.corners().real
        return float((right - left + self.gap_mm) / 2 * self.depth_mm)

    def scan(
        self,
        rng: np.random.Generator,
        tilt_deg: float = 0.0,
        reflections: int = 0,
        points: int = 1000,
        spacing_mm: float = 0.04,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x and z up, with 0.015 mm of noise and 2% lost; and the tilted corners."""
        corners = self.corners()
        outline = np.array([corners[0] - 1000, *corners, corners[-1] + 1000])
        outline *= cmath.exp(1j * math.radians(tilt_deg))
        x = (np.arange(points) - points / 2 + rng.random()) * spacing_mm
        z = np.full(points, -np.inf)
        for index, (a, b) in enumerate(pairwise(outline)):
            if b.real > a.real and (index != 2 or self.floor):
                over = (x >= a.real) & (x < b.real)
                height = a.imag + (x - a.real) * (b - a).imag / (b - a).real
                z = np.where(over, np.maximum(z, height), z)
        opening = outline[4].real - outline[1].real
        for _ in range(reflections):
            middle = outline[1].real + rng.uniform(0.15, 0.85) * opening
            is_ghost = np.abs(x - middle) < rng.uniform(0.01, 0.05) * opening
            ghost = -rng.uniform(0, 1.6) * self.depth_mm + rng.uniform(-2, 2) * (x - middle)
            z = np.where(is_ghost, ghost + rng.normal(0, 0.1, points), z)
        seen = np.isfinite(z) & (rng.random(points) > 0.02)
        return x[seen], (z + rng.normal(0, 0.015, points))[seen], outline[1:5]
