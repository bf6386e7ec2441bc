"""The camera stage: any frame in, an 8-bit frame out."""

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import check_size
from weld_monitor.samples import Frame, Moment
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.camera.tone import ToneMap


class Camera:
    """Tone-maps deep frames. An 8-bit frame passes as it is, with no copy."""

    def __init__(self, settings: CameraSettings) -> None:
        self._tone_map = ToneMap(settings.bit_depth, settings.gamma, settings.black_level)
        self._newest: np.ndarray | None = None

    def process(self, frame: Frame, moment: Moment) -> list[Frame]:
        pixels = frame.pixels
        if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
            raise InputError(f"a frame shaped {pixels.shape} is not grey or BGR: send one of those")
        check_size(pixels.shape[1], pixels.shape[0], "the frame")
        mapped = self._tone_map(pixels)
        self._newest = pixels
        return [frame if mapped is pixels else Frame(frame.header, mapped)]

    def describe(self) -> dict[str, str]:
        if self._newest is None:
            return {}
        height, width = self._newest.shape[:2]
        return {
            "frame": f"{width}x{height} {self._newest.dtype}",
            "black": f"{self._tone_map.black:.0f}",
            "white": f"{self._tone_map.white:.0f}",
        }
