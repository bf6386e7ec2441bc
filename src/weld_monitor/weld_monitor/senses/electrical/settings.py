"""The recipe's `electrical` section."""

from typing import Literal

from pydantic import Field, model_validator

from weld_monitor.core.settings import SenseSection

# The defect that each measure gives evidence of, when it passes `min_` or `max_` plus its name.
RANGES = {"current_a": "current", "voltage_v": "voltage", "wire_feed_m_min": "wire_feed"}


class ElectricalSettings(SenseSection):
    """Limits on what the power source reports. Those on heat input are in `procedure`."""

    kind: Literal["electrical"] = "electrical"
    required: bool = False
    """Whether losing it stops the weld. Losing an optional sense only degrades the record."""
    timeout_s: float = Field(0.35, gt=0, le=60)
    """The longest silence that is not a sensor fault."""
    doubt_s: float = Field(2.0, gt=0, le=600)
    """How long it may be unable to judge a burning arc before that is a sensor fault."""
    arc_current_a: float = Field(10.0, gt=0, le=2000)
    """The least current that is an arc."""
    hold_s: float = Field(0.6, gt=0, le=3600)
    """Readings that stay exactly the same for this long are held values, not an arc."""
    min_current_a: float | None = Field(None, ge=0, le=5000)
    """The lowest mean current."""
    max_current_a: float | None = Field(None, gt=0, le=5000)
    """The highest mean current."""
    nominal_wire_feed_m_min: float | None = Field(None, gt=0, le=500)
    """The wire feed for which current and voltage are limited. The limits follow a trimmed feed."""
    min_voltage_v: float | None = Field(None, ge=0, le=200)
    """The lowest mean voltage."""
    max_voltage_v: float | None = Field(None, gt=0, le=200)
    """The highest mean voltage."""
    min_wire_feed_m_min: float | None = Field(None, ge=0, le=500)
    """The lowest mean wire feed."""
    max_wire_feed_m_min: float | None = Field(None, gt=0, le=500)
    """The highest mean wire feed."""
    max_instability_percent: float | None = Field(None, gt=0, le=200)
    """The most that current and voltage may scatter about their means."""

    def limits(self, measure: str) -> tuple[float | None, float | None]:
        return getattr(self, f"min_{measure}"), getattr(self, f"max_{measure}")

    @model_validator(mode="after")
    def _ordered(self) -> "ElectricalSettings":
        for measure in RANGES:
            low, high = self.limits(measure)
            if low is not None and high is not None and low >= high:
                raise ValueError(f"min_{measure} must be below max_{measure}")
        return self
