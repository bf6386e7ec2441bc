"""A second generator of ring images, which shares no code or habit with the simulator.

It paints opaque shapes with OpenCV at four times the size, and varies all that a user's camera
might: size, framing, contrast, bore, chamfer, colour, mosaic and the kind of uneven light.
"""

from dataclasses import dataclass

import cv2
import numpy as np

FINE = 4


@dataclass
class Drawn:
    pixels: np.ndarray
    offset_px: float
    width_px: float
    continuity: float


def draw_ring(seed, sides=(200, 560)):
    rng = np.random.default_rng(seed)
    height = int(rng.uniform(*sides))
    width = int(height * rng.uniform(1, 1.7))
    radius = height * rng.uniform(0.25, 0.48)
    centre = (np.array([width, height]) / 2 - radius - 3) * rng.uniform(-0.9, 0.9, 2)
    centre += np.array([width, height]) / 2
    seam_radius = radius * rng.uniform(0.45, 0.75)
    seam_width = max(5, radius * rng.uniform(0.03, 0.16))
    offset = radius * rng.choice([0, 0.02, 0.1]) * rng.random()
    heading = rng.uniform(0, 7)
    seam_centre = centre + offset * np.array([np.cos(heading), np.sin(heading)])
    face = rng.uniform(90, 160)
    backdrop, seam = face + rng.choice([-1, 1], 2) * rng.uniform(30, 75, 2)

    def disc(middle, size):
        mask = np.zeros((height * FINE, width * FINE), np.uint8)
        turns = np.linspace(0, 2 * np.pi, 720, endpoint=False)
        # OpenCV paints the outline too, which adds about half a fine pixel.
        outline = (size * FINE - 0.45) * np.column_stack([np.cos(turns), np.sin(turns)])
        outline += (middle + 0.5) * FINE - 0.5
        cv2.fillPoly(mask, [(outline * 256).round().astype(np.int32)], 255, shift=8)
        return cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)

    def paint(image, mask, level):
        return image + (level - image) * mask

    def mottle(sigma):
        field = cv2.GaussianBlur(rng.standard_normal((height, width), np.float32), (0, 0), sigma)
        return field / field.std()

    image = backdrop + 3 * mottle(3)
    if rng.random() < 0.3:
        image[:, : width // 8] *= 0.6
    image = paint(image, disc(centre, radius), (face + backdrop) / 2)
    image = paint(image, disc(centre, radius * rng.choice([1, 1, 0.96])), face + 3 * mottle(1))
    if rng.random() < 0.6:
        bore = (seam_radius - seam_width / 2 - offset) * rng.uniform(0.2, 0.75)
        image = paint(image, disc(centre, bore), rng.choice([backdrop, 15]))
    ys, xs = np.indices((height, width), np.float32)
    turn = (np.arctan2(ys - seam_centre[1], xs - seam_centre[0]) + rng.uniform(0, 7)) / (2 * np.pi)
    missing, gaps = rng.choice([0, 0, 0.05, 0.15, 0.4]), rng.integers(1, 4)
    ring = disc(seam_centre, seam_radius + seam_width / 2)
    ring -= disc(seam_centre, seam_radius - seam_width / 2)
    texture = 0.7 * mottle(1.2) + np.sin(2 * np.pi * turn * rng.integers(40, 120))
    seam += abs(seam - face) * rng.uniform(0, 0.2) * texture
    image = paint(image, ring * (turn * gaps % 1 >= missing), seam)

    spot = np.hypot(xs - rng.uniform(0, width), ys - rng.uniform(0, height)) ** 2
    light = (xs / width, ys / height, spot / spot.max())[rng.integers(3)]
    image = cv2.GaussianBlur(image * (1.1 - 0.44 * light), (0, 0), rng.uniform(0.3, 1.3))
    kind = rng.choice(["grey", "colour", "bayer"])
    gains = rng.uniform(0.7, 1.1, 3)
    if kind == "colour":
        image = image[..., None] * gains
    if kind == "bayer":
        image *= gains[(xs % 2 + ys % 2).astype(int)]
    image = image + rng.uniform(1, 7) * rng.standard_normal(image.shape, np.float32)
    return Drawn(image.round().clip(0, 255).astype(np.uint8), offset, seam_width, 1 - missing)
