"""Cross-sections of known size, as a profiler would see them, to test the gauge against."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def _circular(place: np.ndarray, aspect: float) -> np.ndarray:
    radius = (1 + aspect**2) / (2 * aspect)
    return (np.sqrt(radius**2 - place**2) - radius + aspect) / aspect


# Height at each place from -1 to 1, given height over half the width. Scaled to a peak of 1 later.
SHAPES: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "parabolic": lambda place, _: 1 - place**2,
    "circular": _circular,
    "cosine": lambda place, _: np.cos(math.pi / 2 * place),
    "skewed": lambda place, _: (1 - place**2) * (1 + 0.4 * place),
    "flat-topped": lambda place, _: 1 - place**4,
    "elliptic": lambda place, _: np.sqrt(1 - place**2),
    "gaussian": lambda place, _: np.exp(-2 * place**2) - math.exp(-2),
    "power law": lambda place, _: (1 - place**2) ** 1.5,
    "trapezoid": lambda place, _: np.minimum(1 - np.abs(place), 0.42),
    "skewed gaussian": lambda place, _: (np.exp(-2 * place**2) - math.exp(-2)) * (1 + 0.3 * place),
    "raised cosine": lambda place, _: 1 + np.cos(math.pi * place),
}
# These meet the plate at a clear angle. The others are upright there, or blend into it.
SHARP_TOED = ("parabolic", "circular", "cosine", "skewed", "flat-topped")
_FINE_POINTS = 4001


@dataclass(frozen=True)
class Section:
    """An outline from left to right with z up, and the true values of BeadGeometry's fields."""

    x: np.ndarray
    z: np.ndarray
    truth: dict[str, float]


@dataclass(frozen=True)
class Scanner:
    points: int = 800
    spacing_mm: float = 0.05
    noise_mm: float = 0.02
    max_tilt_deg: float = 15.0
    spatter_share: float = 0.02
    spatter_points: int = 1
    lost_share: float = 0.05

    def scan(self, section: Section, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Tilts the section at random and samples it evenly in x. An overhang hides its foot."""
        tilt = math.radians(rng.uniform(-self.max_tilt_deg, self.max_tilt_deg))
        outline = (section.x + 1j * section.z) * np.exp(1j * tilt)
        along = outline.real
        # Tilted up to the right, the bead leans over its left toe, and the other way about.
        ahead = np.minimum.accumulate(along[::-1])[::-1]
        outline = outline[along == (ahead if tilt > 0 else np.maximum.accumulate(along))]
        x = (np.arange(self.points) - self.points / 2) * self.spacing_mm + rng.uniform(-2, 2)
        z = np.interp(x, outline.real, outline.imag) + rng.normal(0, self.noise_mm, self.points)
        count = int(self.spatter_share * self.points / self.spatter_points)
        for start in rng.integers(self.points, size=count):
            z[start : start + self.spatter_points] += rng.uniform(0.3, 2.0)
        seen = rng.random(self.points) >= self.lost_share
        return x[seen], z[seen]


def _beside_toe(undercut_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Distance from the toe and height, for a long plate with a groove 1.2 mm wide."""
    distance = np.append(np.linspace(0, 1.2, 200)[1:], 200)
    return distance, -undercut_mm * np.sin(math.pi * np.minimum(distance / 1.2, 1))


def bead(
    shape: str, width: float, height: float, undercut: float = 0.0, misalignment: float = 0.0
) -> Section:
    place = np.linspace(-1, 1, _FINE_POINTS)
    rise = SHAPES[shape](place, 2 * height / width)
    rise *= height / rise.max()
    distance, groove = _beside_toe(undercut)
    x = np.concatenate((-width / 2 - distance[::-1], place * width / 2, width / 2 + distance))
    z = np.concatenate((groove[::-1], rise, 0 * groove))
    z += misalignment * np.clip(x / width, -0.5, 0.5)
    truth = {
        "width_mm": width,
        "height_mm": height,
        "area_mm2": float(rise.sum()) * width / (_FINE_POINTS - 1),
        "undercut_mm": undercut,
        "misalignment_mm": abs(misalignment),
    }
    return Section(x, z, truth)


def fillet(left_leg: float, right_leg: float, convexity: float, undercut: float = 0.0) -> Section:
    """In a square corner that opens upwards, with a parabolic face."""
    to_left, to_right = np.exp(0.75j * math.pi), np.exp(0.25j * math.pi)
    chord = right_leg * to_right - left_leg * to_left
    share = np.linspace(0, 1, _FINE_POINTS)
    bulge = 4j * convexity * share * (1 - share) * chord / abs(chord)
    face = left_leg * to_left + share * chord + bulge
    distance, groove = _beside_toe(undercut)
    left = (left_leg + distance - 1j * groove) * to_left
    outline = np.concatenate((left[::-1], face, (right_leg + distance) * to_right))
    truth = {
        "width_mm": abs(chord),
        "area_mm2": left_leg * right_leg / 2 + 2 / 3 * convexity * abs(chord),
        "left_leg_mm": left_leg,
        "right_leg_mm": right_leg,
        "throat_mm": float(face.imag.min()),
        "convexity_mm": convexity,
        "undercut_mm": undercut,
    }
    return Section(outline.real, outline.imag, truth)
