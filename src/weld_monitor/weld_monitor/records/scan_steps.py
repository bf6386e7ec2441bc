"""The steps of a record that lie in the scan after its weld, placed along the seam."""

from collections.abc import Iterable

from weld_monitor.core.decisions import ScanPass
from weld_monitor.core.evidence import SCANNED
from weld_monitor.records.record import STEP_S, SenseStep, Step


def along_seam(steps: Iterable[Step], scan: ScanPass) -> list[Step]:
    """As if the sense had ridden with the torch. A step tells of the stretch that ends at it."""
    placed: dict[float, SenseStep] = {}
    for step in steps:
        if (said := step.senses.get(scan.sense)) and SCANNED in said.measures:
            measures = {name: value for name, value in said.measures.items() if name != SCANNED}
            place_mm = scan.place_mm(said.measures[SCANNED])
            placed.setdefault(place_mm, said.model_copy(update={"measures": measures}))
    return [
        Step(time_s=index * STEP_S, position_mm=mm, phase="main", senses={scan.sense: placed[mm]})
        for index, mm in enumerate(sorted(placed))
    ]
