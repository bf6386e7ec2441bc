"""Writes a command's pictures."""

from pathlib import Path

import cv2
import numpy as np

from weld_monitor.core.paths import write_atomically


def write_picture(path: Path, pixels: np.ndarray | None) -> None:
    """In the format of the path's suffix."""
    write_atomically(path, cv2.imencode(path.suffix.lower(), pixels)[1].tobytes())
