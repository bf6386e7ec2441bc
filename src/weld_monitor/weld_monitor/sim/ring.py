"""Round parts with a ring-shaped seam, as a camera on their axis sees them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

SURFACE_DEFECTS = ("blowhole", "excess_material", "lack_of_material")
DEFECTS = (*SURFACE_DEFECTS, "misalignment", "thin_seam", "wide_seam", "gap")
# Radius of the part, of its seam and of its bore, and the seam's width, all in mm.
PART_TYPES = {"large": (4.4, 2.9, 0.9, 0.30), "small": (3.7, 2.4, 0.0, 0.28)}
FIELD_MM = 10.24  # across the image's shorter side
SIZE, FULL_SIZE = (640, 512), (1600, 1280)
# What a stain lets through of blue, green and red.
_GOLD, _VIOLET = (0.35, 0.78, 0.97), (0.95, 0.52, 0.80)


@dataclass(frozen=True)
class SimulatedPart:
    """An image, with the truth about it. `label` is `good` or one of DEFECTS.

    A surface defect lies at `angle_deg`, clockwise from +x about the seam's centre.
    """

    pixels: np.ndarray
    label: str
    part_type: str
    x_px: float
    y_px: float
    radius_px: float
    offset_px: float
    width_px: float
    continuity: float
    angle_deg: float


def simulate_part(
    seed: int,
    defect: str = "good",
    size: tuple[int, int] = SIZE,
    stains: bool = True,
    setup: int | None = None,
) -> SimulatedPart:
    """A BGR image. Parts of one `setup` share their type and finish; without one, all varies."""
    if defect not in ("good", *DEFECTS):
        raise ValueError(f"no simulated defect is called {defect}")
    rng = np.random.default_rng([seed, ("good", *DEFECTS).index(defect)])
    finish = rng if setup is None else np.random.default_rng([setup, 99])
    part_type = str(finish.choice(list(PART_TYPES)))
    face = finish.uniform(105, 150)
    backdrop = finish.choice([0.25, 1.45]) * face
    tone = 1 + finish.choice([-1, 1]) * finish.uniform(0.35, 0.55)
    ripple, grain, noise = finish.uniform([0.04, 0.02, 1.5], [0.10, 0.05, 4.0])

    px_per_mm = min(size) / FIELD_MM
    radius, seam_radius, bore, width = (mm * px_per_mm for mm in PART_TYPES[part_type])
    x, y = np.array(size) / 2 + rng.uniform(-0.4, 0.4, 2) * px_per_mm
    offset = px_per_mm * rng.uniform(*((0.12, 0.4) if defect == "misalignment" else (0, 0.07)))
    heading, defect_angle = rng.uniform(0, 2 * math.pi, 2)
    ys, xs = (np.arange(side, dtype=np.float32) for side in size[::-1])
    from_part = np.hypot(xs - np.float32(x), ys[:, None] - np.float32(y))
    turning = np.interp(from_part, *_turning_marks(rng, radius, px_per_mm)).astype(np.float32)
    metal = face * (1 + turning + grain * _texture(rng, size, 0.04 * px_per_mm))
    metal = metal.astype(np.float32)

    dx = xs - np.float32(x + offset * math.cos(heading))
    dy = ys - np.float32(y + offset * math.sin(heading))
    from_seam = np.hypot(dx, dy[:, None])
    rows, columns = np.nonzero(np.abs(from_seam - seam_radius) < 2 * width)
    across = from_seam[rows, columns] - seam_radius
    angle = (np.arctan2(dy[rows], dx[columns]) - defect_angle + math.pi) % (2 * math.pi) - math.pi
    course = np.linspace(-math.pi, math.pi, 1441)
    widths, welded = _course(rng, defect, course, width)
    half = np.interp(angle, course, widths) / 2
    cover = np.clip(half - np.abs(across) + 0.5, 0, 1) * np.interp(angle, course, welded)
    ripples = round(2 * math.pi * seam_radius / (width * rng.uniform(0.4, 0.6)))
    shade = tone * (1 + ripple * np.sin(ripples * angle + 2.5 * (across / half) ** 2))
    shade *= 1 + grain * _texture(rng, size, 0.08 * px_per_mm)[rows, columns]
    seam = 1 + (shade - 1) * cover
    if defect in SURFACE_DEFECTS:
        seam = _blemish(rng, defect, seam, tone, angle * seam_radius / width, across / width)
    metal[rows, columns] *= seam

    if bore:
        metal += (0.15 * face - metal) * np.clip(bore - from_part + 0.5, 0, 1)
    on_part = np.clip(radius - from_part + 0.5, 0, 1)
    scene = np.float32(backdrop) + (metal - np.float32(backdrop)) * on_part
    tilt = rng.uniform(0, 2 * math.pi)
    ramp = xs * math.cos(tilt) + ys[:, None] * math.sin(tilt)
    scene *= 0.8 + 0.4 * (ramp - ramp.min()) / np.ptp(ramp)
    scene = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.6, 1.1))
    colour = cv2.merge([scene * np.float32(gain) for gain in rng.uniform(0.96, 1.04, 3)])
    for _ in range(rng.integers(4, 12) if stains else 0):
        place = rng.uniform(0, 2 * math.pi)
        distance = seam_radius + rng.normal(0, 1.5 * width)
        spot = (x + distance * math.cos(place), y + distance * math.sin(place))
        _stain(rng, colour, spot, rng.uniform(0.3, 1.6) * width)
    colour += noise * rng.standard_normal(colour.shape, np.float32)
    return SimulatedPart(
        (colour + 0.5).clip(0, 255).astype(np.uint8),
        defect,
        part_type,
        float(x),
        float(y),
        radius,
        float(offset),
        float(np.median(widths[welded > 0.5])),
        float((welded > 0.5).mean()),
        math.degrees(defect_angle) if defect in SURFACE_DEFECTS else math.nan,
    )


def _texture(rng: np.random.Generator, size: tuple[int, int], cell_px: float) -> np.ndarray:
    shape = [max(2, round(side / max(1, cell_px))) for side in size[::-1]]
    return cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)


def _turning_marks(
    rng: np.random.Generator, radius: float, px_per_mm: float
) -> tuple[np.ndarray, np.ndarray]:
    radii = np.arange(0, radius, 0.06 * px_per_mm)
    return radii, rng.normal(0, 0.015, len(radii))


def _course(
    rng: np.random.Generator, defect: str, angles: np.ndarray, width: float
) -> tuple[np.ndarray, np.ndarray]:
    """The seam's width at each angle, and whether it was welded there."""
    waves = 0.02 * np.sin(np.outer(angles, (2, 3, 7)) + rng.uniform(0, 2 * math.pi, 3)).sum(axis=1)
    widths = width * rng.uniform(0.94, 1.06) * (1 + waves)
    welded = np.ones(len(angles))
    if defect in ("thin_seam", "wide_seam"):
        wrong = width * rng.uniform(*((0.45, 0.7) if defect == "thin_seam" else (1.3, 1.7)))
        share = np.clip((rng.uniform(0.35, 3.5) - np.abs(angles)) / 0.15, 0, 1)
        widths += share * (wrong * (1 + waves) - widths)
    if defect == "gap":
        welded = (np.abs(angles) > math.radians(rng.uniform(2.5, 30))).astype(float)
    return widths, welded


def _blemish(
    rng: np.random.Generator,
    defect: str,
    seam: np.ndarray,
    tone: float,
    along: np.ndarray,
    across: np.ndarray,
) -> np.ndarray:
    """Draws a surface defect into the seam's brightness. Lengths are in seam widths."""
    if defect == "blowhole":
        distance = np.hypot(along, across - rng.uniform(-0.3, 0.3)) / rng.uniform(0.14, 0.35)
        lip = np.exp(-(((distance - 1.25) / 0.25) ** 2))
        pit = np.clip(4 * (1.1 - distance), 0, 1)
        return seam * (1 + 0.3 * lip) * (1 - rng.uniform(0.55, 0.85) * pit)
    side = rng.choice([-1, 1])
    if defect == "excess_material":
        size = rng.uniform(0.35, 0.65)
        u, v = along / (size * rng.uniform(1, 1.5)), (across - side * rng.uniform(0.2, 0.5)) / size
        lit = rng.uniform(0, 2 * math.pi)
        dome = tone * (1 + 0.3 * (u * math.cos(lit) + v * math.sin(lit)))
        dome += rng.uniform(0.3, 0.6) * np.exp(-8 * (u * u + v * v))
        return seam + (dome - seam) * np.clip(8 * (1 - np.hypot(u, v)), 0, 1)
    distance = np.hypot(along / rng.uniform(0.5, 1.1), (across - side / 2) / rng.uniform(0.4, 0.7))
    return seam + (rng.uniform(0.85, 1.0) - seam) * np.clip(6 * (1 - distance), 0, 1)


def _stain(
    rng: np.random.Generator, image: np.ndarray, spot: tuple[float, float], radius: float
) -> None:
    reach = int(2 * radius) + 2
    left, top = (max(0, int(value) - reach) for value in spot)
    patch = image[top : top + 2 * reach, left : left + 2 * reach]
    ys, xs = np.indices(patch.shape[:2], np.float32)
    ragged = 0.2 * _texture(rng, (patch.shape[1], patch.shape[0]), radius / 2)
    distance = np.hypot(xs + left - spot[0], ys + top - spot[1]) / radius + ragged
    depth = np.clip(3 * (1.1 - distance), 0, 1) * rng.uniform(0.5, 1.2)
    patch *= np.array((_GOLD, _VIOLET)[rng.integers(2)]) ** depth[..., None]
