"""What the camera sense publishes besides its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from weld_monitor.samples import Header


@dataclass(frozen=True, slots=True)
class DefectClassification:
    header: Header
    region: str
    x: int
    y: int
    width: int
    height: int
    model: str
    label: str
    probabilities: Mapping[str, float]
    anomaly: float
    novelty: float
