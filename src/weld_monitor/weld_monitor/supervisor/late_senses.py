"""Senses that see a spot some time after the torch has passed it."""

from weld_monitor.supervisor.camera_delays import CameraDelays
from weld_monitor.supervisor.coverage import Coverage
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.torch import Torch

_SLOWEST = 3  # times slower than the procedure's travel speed


class LateSenses:
    """Times count from the weld's start."""

    def __init__(self, plan: Plan, torch: Torch, delays: CameraDelays, coverage: Coverage) -> None:
        self._plan, self._torch, self._delays, self._coverage = plan, torch, delays, coverage

    def is_awaited(self, health: SensorHealth, time_s: float) -> bool:
        """Whether a working sense has yet to see the end of the seam, and is going to."""
        torch, traits = self._torch, self._plan.senses[health.name].traits
        if self._plan.procedure.tack_s and not traits.can_judge_tacks:
            return False
        if not traits.lag_mm:
            delay_s = max(health.late_s, self._delays.by_camera.get(health.name, 0.0))
            return time_s - min(delay_s, health.late_limit_s) <= torch.arc_ended_s
        if torch.is_moving is None or self._coverage.has_seen(health.name, torch.arc_ended_s):
            return False
        if not torch.is_moving and not (health.required and traits.lag_mm > traits.max_unseen_mm):
            return False
        stood_s = time_s - max(torch.moved_s, torch.welding_s)
        patience_s = self._plan.supervisor.run_out_wait_s
        longest_s = patience_s + self._slowest_travel_s(traits.lag_mm)
        return stood_s <= patience_s and time_s - torch.welding_s <= longest_s

    def never_reached(self, name: str) -> str:
        """Says so if the bead should long have come under a trailing sense."""
        sense = self._plan.senses.get(name)
        if not sense or not 0 <= self._torch.course.position_mm < sense.traits.lag_mm:
            return ""
        due_s = self._plan.supervisor.ignition_s + self._slowest_travel_s(sense.traits.lag_mm)
        if self._torch.burnt_s > due_s + sense.settings.doubt_s:
            return f"by the cell's travel speed, the bead never reaches {name}"
        return ""

    def _slowest_travel_s(self, length_mm: float) -> float:
        return _SLOWEST * length_mm / self._plan.procedure.travel_speed_mm_s
