"""Collects what one section shows of each defect, with the value and limit of the likely ones."""

from dataclasses import dataclass, field

from weld_monitor.core.evidence import exceedance
from weld_monitor.core.text import beyond_limit, spoken

_SURE, _SURELY_NOT = 0.98, 0.02


@dataclass(slots=True)
class Signs:
    """Where several checks look for one defect, the most alarming stands."""

    defects: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)

    def above(
        self, defect: str, what: str, value: float, limit: float, softness: float, unit: str = " mm"
    ) -> None:
        if self._note(defect, exceedance(value, limit, softness)):
            self.reasons[defect] = beyond_limit(what, value, limit, unit)

    def below(
        self, defect: str, what: str, value: float, limit: float, softness: float, unit: str
    ) -> None:
        if self._note(defect, exceedance(limit, value, softness)):
            self.reasons[defect] = beyond_limit(what, value, limit, unit)

    def outside(self, defect: str, measure: str, value: float, nominal: float, room: float) -> None:
        if self._note(defect, exceedance(abs(value - nominal) / room, 1, 0.25)):
            what, _, unit = measure.rpartition("_")
            low, high = nominal - room, nominal + room
            self.reasons[defect] = (
                f"{spoken(what)} {value:.2f} {unit.replace('2', '²')}, "
                f"outside its limits of {low:.2f} to {high:.2f}"
            )

    def either(self, defect: str, is_present: bool, reason: str) -> None:
        if self._note(defect, _SURE if is_present else _SURELY_NOT):
            self.reasons[defect] = reason

    def drop(self, defect: str) -> None:
        self.defects.pop(defect, None)
        self.reasons.pop(defect, None)

    def _note(self, defect: str, probability: float) -> bool:
        """Whether this check gives the defect's reason."""
        if probability < self.defects.get(defect, 0.0):
            return False
        self.defects[defect] = probability
        return probability > 0.5
