"""Gold and violet stains: where they are, and what to put in their place."""

import cv2
import numpy as np

from weld_monitor.core.pixels import grey
from weld_monitor.senses.ring.circles import face_level, robust_fit
from weld_monitor.senses.ring.settings import Fill

# Hues from violet, through the red of one stain over another, to gold.
_VIOLET_DEG, _GOLD_DEG = 250, 70
_MIN_SATURATION = 0.1
# In grey levels. Less colour than this is sensor noise.
_MIN_CHROMA = 8.0
_PATCH = 4
_MIN_FILM_PIXELS = 30
_MAX_RESTORING = 2


def find_stains(strip: np.ndarray) -> np.ndarray:
    """The stained pixels of an unwrapped float strip, shaped (angles, radii) or with BGR last."""
    if strip.ndim == 2:
        return np.zeros(strip.shape, bool)
    hue, saturation, value = cv2.split(cv2.cvtColor(cv2.blur(strip, (3, 3)), cv2.COLOR_BGR2HSV))
    tinted = (hue >= _VIOLET_DEG) | (hue <= _GOLD_DEG)
    return tinted & (saturation > _MIN_SATURATION) & (saturation * value > _MIN_CHROMA)


def without_cast(strip: np.ndarray) -> np.ndarray:
    """The strip with the usual colour of each radius made grey, at the same brightness.

    A warm lamp, a brass part or an evenly tinted seam is then no stain.
    """
    if strip.ndim == 2:
        return strip
    few = strip[:: max(1, len(strip) // 90)] + 1
    return strip / np.median(few / grey(few)[..., None], axis=0)


def fill_stains(strip: np.ndarray, stains: np.ndarray, fill: Fill, bare: np.ndarray) -> np.ndarray:
    """The strip in grey, with its stains filled. `bare` marks the radii beside the seam.

    `brightness` restores the metal under a stain. The other fills paint over it.
    """
    plain = grey(strip)
    if fill == "none" or not stains.any():
        return plain
    if fill == "brightness":
        share = cv2.blur(cv2.dilate(stains.astype(np.float32), np.ones((3, 3), np.uint8)), (3, 3))
        return plain + share * (_under_film(strip, stains, bare) - plain)
    if fill == "constant":
        return np.where(stains, np.median(plain[:, bare]), plain)
    filling = np.median(plain, axis=0)
    if fill == "patch":
        grain = np.median(np.abs(plain - filling))
        patch = np.random.default_rng(0).normal(0, grain, (_PATCH, _PATCH)).astype(np.float32)
        rows, columns = np.ogrid[: plain.shape[0], : plain.shape[1]]
        filling = filling + patch[rows % _PATCH, columns % _PATCH]
    return np.where(stains, filling, plain)


def _under_film(strip: np.ndarray, stains: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """A stain is a film that passes its own colour, so the brightest channel nearly sees through.

    What it still takes is in proportion to its tint, in logs. That proportion is learnt on the
    face alone, so that no defect of the seam can be explained away.
    """
    blue, green, red = cv2.split(strip)
    brightest = cv2.max(cv2.max(blue, green), red)
    sample = stains & bare
    if sample.sum() < _MIN_FILM_PIXELS:
        return brightest
    logs = cv2.log(cv2.blur(strip, (3, 3)) + 1)
    tint = cv2.transform(logs, np.array([[1, 0, -1], [0, 1, -1]], np.float32))
    rows, columns = np.nonzero(sample)
    # A large stain would bend the course of the light towards itself.
    clean = sample.sum(axis=1) < bare.sum() / 2
    usable = clean if clean.mean() > 0.5 else slice(None)
    face = face_level(brightest[:, bare][:, ::3], usable)[rows, 0]
    loss = np.log(face + 1) - logs[rows, columns, 2]
    # Two rows of prior say that a tint not seen on the face takes nothing.
    design = np.vstack([tint[rows, columns], np.eye(2)])
    proportion = robust_fit(design, np.r_[loss, 0, 0], floor=0.1).astype(np.float32)
    restored = red * cv2.exp(tint[..., 0] * proportion[0] + tint[..., 1] * proportion[1])
    return np.clip(restored, brightest, _MAX_RESTORING * brightest)
