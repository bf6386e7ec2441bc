"""Runs a sense that judges a finished part: on the newest frame, when the cell asks."""

import math

from weld_monitor.app.layout import Sense
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.sense_runner import SenseRunner
from weld_monitor.core.bus import Bus
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.frozen import RepeatWatch
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.pixels import grid
from weld_monitor.core.traits import standby_name
from weld_monitor.samples import Frame, Header

_SAMPLED_SIDE = 64


class TriggeredRunner(SenseRunner):
    def __init__(self, bus: Bus, book: JobTable[Recipe], sense: Sense) -> None:
        super().__init__(bus, book, sense)
        self._frame: Frame | None = None
        self._frame_s = -math.inf
        # Even one repeated picture may show an earlier part.
        self._repeats = RepeatWatch(1)
        self.services[sense.trigger] = self._inspect

    def on_sample(self, sample: Frame, now_s: float) -> None:
        if self.stage is None:
            return
        self._heard_s = now_s
        if self._repeats.is_frozen(grid(sample.pixels, _SAMPLED_SIDE).tobytes(), sample.header):
            standby = Evidence(sample.header, self.name, Status.BROKEN, "the image is frozen")
        else:
            standby = Evidence(sample.header, self.name, Status.OK)
            self._frame, self._frame_s = sample, now_s
        self.publish_evidence(standby, standby_name(self.name), now_s)

    def give_evidence(self, evidence: Evidence, now_s: float) -> None:
        # The record is written as soon as the evidence is heard, so its picture goes first.
        self.publish_picture(evidence, now_s)
        self.publish_evidence(evidence, self.name, now_s)

    def _inspect(self, now_s: float) -> tuple[bool, str]:
        if self.stage is None:
            return False, f"this job's recipe does not enable the {self.name} sense"
        # Each frame is judged once, so that a part never passes on the picture of the one before.
        frame, self._frame = self._frame, None
        timeout_s = self.book.of(self.job).senses[self.name].timeout_s
        try:
            if frame is None or now_s - self._frame_s > timeout_s:
                raise InputError("the camera has given no fresh frame")
            results = self.stage.process(frame, self.moment(now_s))
        except InputError as error:
            unseen = Evidence(Header(), self.name, Status.UNKNOWN, str(error))
            self.publish_evidence(unseen, self.name, now_s)
            return False, str(error)
        self.emit(results, now_s)
        evidence = next(result for result in results if isinstance(result, Evidence))
        if evidence.status != Status.OK and not evidence.suspicion():
            return False, evidence.detail
        return True, "inspected; the verdict follows in the command"
