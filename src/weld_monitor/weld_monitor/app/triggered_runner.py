"""Inspects the newest frame when the cell asks."""

import math
from typing import Any

from weld_monitor.app.stage_runner import Station
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.pixels import grid
from weld_monitor.core.topics import INSPECT_SERVICE
from weld_monitor.samples import Frame, Header
from weld_monitor.supervisor.sensors import RING, RING_CAMERA

_SAMPLED_SIDE = 64


class RingStation(Station):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._frame: Frame | None = None
        self._frame_s = -math.inf
        self._sampled = b""
        self.services[INSPECT_SERVICE] = self._inspect

    def on_sample(self, sample: Frame, now_s: float) -> None:
        if self.stage is None:
            return
        # A live sensor's noise never repeats, so a repeated picture may show an earlier part.
        previous, self._sampled = self._sampled, grid(sample.pixels, _SAMPLED_SIDE).tobytes()
        if self._sampled == previous:
            alive = Evidence(sample.header, RING_CAMERA, Status.BROKEN, "the image is frozen")
        else:
            alive = Evidence(sample.header, RING_CAMERA, Status.OK)
            self._frame, self._frame_s = sample, now_s
        self.emit([alive], now_s)

    def _inspect(self, now_s: float) -> tuple[bool, str]:
        if self.stage is None:
            return False, "this job's recipe does not enable the ring sense"
        # Each frame is judged once, so that a part never passes on the picture of the one before.
        frame, self._frame = self._frame, None
        try:
            if frame is None or now_s - self._frame_s > self.book.recipe(self.job).ring.timeout_s:
                raise InputError("the camera has given no fresh frame")
            results = self.stage.process(frame, self.moment(now_s))
        except InputError as error:
            results = [Evidence(Header(), RING, Status.UNKNOWN, str(error))]
        self.emit(results, now_s)
        evidence = next(result for result in results if isinstance(result, Evidence))
        if evidence.status != Status.OK:
            return False, evidence.detail
        return True, "inspected; the verdict follows in the command"
