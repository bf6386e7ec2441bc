"""Random views of a frame: another camera pose, exposure and focus."""

import cv2
import numpy as np

_LEVELS = np.arange(256) / 255


def augmented(
    pixels: np.ndarray, rng: np.random.Generator, strength: float, flip: bool
) -> np.ndarray:
    if strength == 0:
        return pixels
    rows, columns = pixels.shape[:2]
    turn, zoom, right, down, gamma, gain = rng.uniform(-strength, strength, 6)
    # A long strip turns less, so that its ends stay in view.
    degrees = 20 * turn * min(rows, columns) / max(rows, columns)
    pose = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, np.exp(0.2 * zoom))
    pose[:, 2] += 0.08 * right * columns, 0.08 * down * rows
    if flip and rng.random() < 0.5:
        pose[0] = (0, 0, columns - 1) - pose[0]
    view = cv2.warpAffine(pixels, pose, (columns, rows), borderMode=cv2.BORDER_REFLECT)
    tones = 255 * np.exp(0.25 * gain) * _LEVELS ** np.exp(0.25 * gamma)
    view = cv2.LUT(view, tones.round().clip(0, 255).astype(np.uint8))
    if rng.random() < 0.3:
        view = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.3, 0.3 + 1.5 * strength))
    return view
