"""Trims from a profiler that leads the torch, each held back until the torch is at its place."""

import math
import statistics
from collections import deque

from weld_monitor.core.decisions import Trims
from weld_monitor.core.traits import NominalBead
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.plan import Plan

# The median of this much seam to either side outvotes a stray profile.
_REACH_MM = 1.5
_FEWEST_SAMPLES, _MOST_SAMPLES = 5, 10_000


class _Needs:
    """What one trim should be, by place along the seam."""

    def __init__(self) -> None:
        self._ahead: deque[tuple[float, float]] = deque(maxlen=_MOST_SAMPLES)
        self._first_mm = math.nan

    def add(self, place_mm: float, need: float) -> None:
        if math.isnan(self._first_mm):
            self._first_mm = place_mm
        self._ahead.append((place_mm, need))

    def at(self, place_mm: float) -> float:
        """Where the joint was not seen, the nearest samples hold."""
        ahead = self._ahead
        if len(ahead) < _FEWEST_SAMPLES:
            return 0.0
        while len(ahead) > _FEWEST_SAMPLES and ahead[0][0] < place_mm - _REACH_MM:
            if ahead[_FEWEST_SAMPLES // 2 + 1][0] > place_mm:
                break
            ahead.popleft()
        near: list[float] = []
        for at_mm, need in ahead:
            if len(near) >= _FEWEST_SAMPLES and at_mm > place_mm + _REACH_MM:
                break
            near.append(need)
        # The weld starts as programmed, and the laser never saw the stretch up to its first sample.
        return statistics.median(near) * min(place_mm / self._first_mm, 1.0)


class LeadingTrims:
    """The profiler rides with the torch, so each profile includes the trim that it was taken at."""

    def __init__(self, plan: Plan) -> None:
        leading = {
            name: sense.traits.nominal_bead
            for name, sense in plan.senses.items()
            if sense.traits.lead_mm and sense.traits.nominal_bead
        }
        self._sense, self._joint = next(iter(leading.items()), ("", NominalBead()))
        self._response_mm = plan.trims.response_s * plan.procedure.travel_speed_mm_s
        self._fill, self._offset, self._height = _Needs(), _Needs(), _Needs()
        self._on_the_way: deque[tuple[float, Trims]] = deque(maxlen=_MOST_SAMPLES)
        self._applied, self._aim_mm = Trims(), 0.0

    def observe(self, reading: Reading) -> None:
        if reading.sense != self._sense:
            return
        joint, measures, place_mm = self._joint, reading.measures, reading.place_mm
        if joint.area_mm2 and measures.get("fill_mm2", 0) > 0:
            self._fill.add(place_mm, math.log(measures["fill_mm2"] / joint.area_mm2))
        if joint.offset_mm is not None and "offset_mm" in measures:
            error = measures["offset_mm"] - joint.offset_mm
            self._offset.add(place_mm, self._applied.torch_offset_mm + error)
        if joint.standoff_mm is not None and "standoff_mm" in measures:
            error = measures["standoff_mm"] - joint.standoff_mm
            self._height.add(place_mm, self._applied.torch_height_mm - error)

    def advance(self, position_mm: float, trims: Trims) -> None:
        if not self._sense:
            return
        self._aim_mm = position_mm + self._response_mm
        self._on_the_way.append((self._aim_mm, trims))
        while self._on_the_way and self._on_the_way[0][0] <= position_mm:
            self._applied = self._on_the_way.popleft()[1]

    def corrections(
        self, deposit: float, offset: float, height: float
    ) -> tuple[float, float, float]:
        """Each of those given, or its own where it has a nominal value to steer by."""
        joint, aim_mm = self._joint, self._aim_mm
        return (
            deposit if joint.area_mm2 is None else self._fill.at(aim_mm),
            offset if joint.offset_mm is None else self._offset.at(aim_mm),
            height if joint.standoff_mm is None else self._height.at(aim_mm),
        )
