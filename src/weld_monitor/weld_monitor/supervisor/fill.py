"""The fill that was achieved: the joint as seen ahead of the torch, against the weld behind it."""

from collections import defaultdict

from weld_monitor.core.evidence import HOLLOW
from weld_monitor.core.traits import Traits
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.welded import Series, Welded

_PIECE_MM = 5.0


class Fill:
    """The deposit is the groove's area, plus the cap above the plates or less the hollow below."""

    def __init__(self) -> None:
        self._groove, self._wanted = Series(), Series()
        self._above: dict[str, Series] = defaultdict(Series)  # by sense
        self._ramp_mm = 0.0

    def hear(self, reading: Reading, traits: Traits) -> None:
        measures, place_mm = reading.measures, reading.place_mm
        if traits.lead_mm:
            if "fill_mm2" in measures:
                self._groove.add(place_mm, measures["area_mm2"])
                self._wanted.add(place_mm, measures["fill_mm2"])
        elif "area_mm2" in measures or HOLLOW in measures:
            above_mm2 = measures.get("area_mm2", 0.0) - measures.get(HOLLOW, 0.0)
            self._above[reading.sense].add(place_mm, above_mm2)
            self._ramp_mm = max(self._ramp_mm, traits.ramp_mm)

    def measures(self, welded: Welded) -> dict[str, float]:
        """Over the pieces of seam that both profilers saw. Nothing if there are none."""
        pieces = _PIECE_MM, welded, self._ramp_mm
        groove, wanted = self._groove.medians(*pieces), self._wanted.medians(*pieces)
        above = max((each.medians(*pieces) for each in self._above.values()), key=len, default={})
        both = [place_mm for place_mm in wanted if place_mm in above and wanted[place_mm] > 0]
        if not both:
            return {}
        deposits = {place_mm: groove[place_mm] + above[place_mm] for place_mm in both}
        percents = [100 * deposits[place_mm] / wanted[place_mm] for place_mm in both]
        return {
            "fill_percent": 100 * sum(deposits.values()) / sum(wanted[each] for each in both),
            "least_fill_percent": min(percents),
            "most_fill_percent": max(percents),
            "fill_length_mm": min(_PIECE_MM * len(both), welded.length_mm),
        }
