"""How a frame is lit, which tells one rig from another.

A network that sees only local contrast cannot, and so takes a foreign pool for one of its own.
"""

import cv2
import numpy as np

from weld_monitor.core.pixels import grey

_DARK_LEVEL = 8
_BANDS = (20, 8)
_BAND_SHARES = np.linspace(0, 1, 5)
_FRAME_SHARES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.995])


def lighting(prepared: np.ndarray) -> np.ndarray:
    """Levels of log brightness in the whole frame and in each of its bands, as one patch.

    Exposure, mirroring and a sideways shift hardly change them.
    """
    logs = np.log(grey(prepared.squeeze()).astype(np.float32) + _DARK_LEVEL)
    coarse = cv2.resize(logs, _BANDS, interpolation=cv2.INTER_AREA)
    bands = _levels(coarse - coarse.mean(), _BAND_SHARES)
    whole = _levels(logs[::2, ::2].ravel(), _FRAME_SHARES)
    return np.concatenate([bands.ravel() / 2, whole - whole.mean()])[None, None]


def _levels(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.sort(values)[..., (shares * (values.shape[-1] - 1)).round().astype(int)]
