"""The recipe's `electrical` section."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from weld_monitor.core.settings import SenseSection
from weld_monitor.sensors.power_source.sensor import WAVEFORM_TOPIC

# The defect that each measure gives evidence of, when it passes `min_` or `max_` plus its name.
RANGES = {
    "current_a": "current",
    "voltage_v": "voltage",
    "wire_feed_m_min": "wire_feed",
    "gas_flow_l_min": "gas_flow",
}
# How long the sense must be sure, once it has a signature. Good welds spit for almost as long.
SIGNATURE_HOLD_S = 0.4
Feature = Literal[
    "current_a", "voltage_v", "wire_feed_m_min", "gas_flow_l_min", "scatter_percent",
    "low_current_a", "roughness_percent", "short_circuit_hz", "pulse_hz", "outage_percent",
]  # fmt: skip
_Bound = Annotated[float, Field(ge=0, le=1e5)]


class ElectricalSettings(SenseSection):
    """Limits on what the power source reports. Those on heat input are in `procedure`."""

    kind: Literal["electrical"] = "electrical"
    required: bool = False
    """Whether losing it stops the weld. Losing an optional sense only degrades the record."""
    topic: str = Field(WAVEFORM_TOPIC, min_length=1)
    """Where the power source's waveform comes, if the cell has one."""
    timeout_s: float = Field(0.35, gt=0, le=60)
    """The longest silence that is not a sensor fault."""
    doubt_s: float = Field(2.0, gt=0, le=600)
    """How long it may be unable to judge a burning arc before that is a sensor fault."""
    arc_current_a: float = Field(10.0, gt=0, le=2000)
    """The least current that is an arc."""
    hold_s: float = Field(0.6, gt=0, le=3600)
    """Readings that stay exactly the same for this long are held values, not an arc. A source that
    updates slowly is given up to 2 s by itself."""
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
    min_gas_flow_l_min: float | None = Field(None, ge=0, le=500)
    """The lowest mean flow of shielding gas."""
    max_gas_flow_l_min: float | None = Field(None, gt=0, le=500)
    """The highest mean flow of shielding gas."""
    max_instability_percent: float | None = Field(None, gt=0, le=200)
    """The most that current and voltage may scatter about their means."""
    signature: dict[Feature, tuple[_Bound, _Bound]] = {}
    """The range of each feature in good welds. A gross departure from them is an anomaly."""
    max_departure: float = Field(1.0, gt=0, le=100)
    """The departure from the signature that is gross. One of 0.6 times this is unusual."""

    @property
    def needs_waveform(self) -> bool:
        return "roughness_percent" in self.signature

    def limits(self, measure: str) -> tuple[float | None, float | None]:
        return getattr(self, f"min_{measure}"), getattr(self, f"max_{measure}")

    @model_validator(mode="after")
    def _ordered(self) -> "ElectricalSettings":
        for measure in RANGES:
            low, high = self.limits(measure)
            if low is not None and high is not None and low >= high:
                raise ValueError(f"min_{measure} must be below max_{measure}")
        for feature, (low, high) in self.signature.items():
            if low > high:
                raise ValueError(f"the signature's {feature} begins above its end: swap the two")
        return self
