"""The stage of a profiler that scans the weld afterwards. The supervisor lays it over the seam."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.core.specs import Context
from weld_monitor.core.travel import Travel
from weld_monitor.samples import Moment, Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.sense import FROZEN, SENSE, BeadSense, check_cloud_size
from weld_monitor.senses.bead.settings import BeadSettings

_NO_SCAN = "no scan is under way"
# Stamps that drift this far from the arrivals are no longer believed.
_MOST_DRIFT_S = 0.5


class ScanLines:
    """The lines of one scan pass, each with how far into it it lies."""

    def __init__(self, settings: BeadSettings, context: Context) -> None:
        self._travel = Travel(settings.programmed_speed_mm_s(context.procedure))
        self._scale = settings.mm_per_decoded_mm
        self._reached_mm = 0.0
        self._stamp_ns, self._taken_s = 0, -math.inf

    def of(self, sample: Profile, moment: Moment) -> Iterator[tuple[Profile, float, float]]:
        """Each line, and from and to where it stands for the scan."""
        taken_s = self._taken_at_s(sample.header.stamp_ns, moment.now_s)
        step_mm = self._travel.advance(taken_s, moment.cell.travel_speed_mm_s)
        lines = sample.lines()
        # A surface knows its own length, and may come all at once.
        if len(lines) > 1:
            own_mm = self._scale * abs(sample.rows[-1][1] - sample.rows[0][1])
            if math.isfinite(own_mm) and own_mm > 0:
                step_mm = own_mm * len(lines) / (len(lines) - 1)
        edges_mm = (self._reached_mm + np.linspace(0, step_mm, len(lines) + 1)).tolist()
        self._reached_mm = edges_mm[-1]
        return zip(lines, edges_mm, edges_mm[1:], strict=False)

    def _taken_at_s(self, stamp_ns: int, now_s: float) -> float:
        """A scan is fast, so profiles that arrive in bursts would seem to leave holes."""
        by_stamp_s = self._taken_s + (stamp_ns - self._stamp_ns) / 1e9
        is_credible = stamp_ns > self._stamp_ns and abs(by_stamp_s - now_s) <= _MOST_DRIFT_S
        self._stamp_ns, self._taken_s = stamp_ns, by_stamp_s if is_credible else now_s
        return self._taken_s


class ScanSense(BeadSense):
    """Gives evidence for each line. Between scans it measures nothing."""

    def __init__(self, settings: BeadSettings, context: Context = Context()) -> None:
        super().__init__(settings, context)
        self._context = context
        self._scan, self._lines = 0, ScanLines(settings, context)

    def process(self, sample: Profile, moment: Moment) -> list[Evidence | BeadGeometry]:
        check_cloud_size(sample)
        if not moment.scan:
            self._latest = sample.lines()[-1], BeadGeometry(sample.header, reason=_NO_SCAN)
            return [Evidence(sample.header, SENSE, Status.UNKNOWN, _NO_SCAN)]
        if moment.scan != self._scan:
            self._scan, self._lines = moment.scan, ScanLines(self._settings, self._context)
            self._seam.reset()
            self._screen.reset()
        is_frozen = len(sample.z) and self._repeats.is_frozen(sample.z.tobytes())
        results: list[Evidence | BeadGeometry] = []
        for line, start_mm, end_mm in self._lines.of(sample, moment):
            if is_frozen:
                evidence = Evidence(sample.header, SENSE, Status.BROKEN, FROZEN)
                bead = BeadGeometry(sample.header, reason=FROZEN)
            else:
                evidence, bead = self._judge(line, moment, start_mm, end_mm)
            results.append(replace(evidence, measures={**evidence.measures, SCANNED: end_mm}))
        return [*results, bead]

    def _weld_is_due(self, position_mm: float) -> bool:
        """Only the whole scan shows where the weld begins, and the open joint ends."""
        return True
