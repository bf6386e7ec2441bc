"""Runs the electrical stage over a log."""

import math
from dataclasses import dataclass

import numpy as np

from weld_monitor.core.evidence import Evidence
from weld_monitor.core.specs import Context
from weld_monitor.recordings.logs import Log
from weld_monitor.samples import Arc
from weld_monitor.senses.electrical.sense import ElectricalSense
from weld_monitor.senses.electrical.settings import ElectricalSettings

ALARM_S = 0.5
_SHORTEST_ARC_S = 0.3
_IGNITION_S, _CRATER_S = 1.5, 0.3  # in which no finding counts; the first includes the mean's lag


@dataclass(frozen=True)
class Phase:
    """One arc, over these rows of its log, with the rows and evidence of its main part."""

    first: int
    last: int
    main_rows: slice
    evidence: list[tuple[float, Evidence]]

    def measures(self) -> dict[str, float]:
        names = dict.fromkeys(name for _, one in self.evidence for name in one.measures)
        return {
            name: float(np.nanmean([e.measures.get(name, math.nan) for _, e in self.evidence]))
            for name in names
        }

    def findings(self) -> list[tuple[str, float, float]]:
        """(defect, from, to) wherever a limit stays passed for ALARM_S."""
        found = []
        for defect in dict.fromkeys(name for _, one in self.evidence for name in one.defects):
            passed = np.array([one.defects.get(defect, 0) > 0.5 for _, one in self.evidence])
            for start, stop in np.flatnonzero(np.diff(np.r_[False, passed, False])).reshape(-1, 2):
                start_s, end_s = self.evidence[start][0], self.evidence[stop - 1][0]
                if end_s - start_s >= ALARM_S:
                    found.append((defect, start_s, end_s))
        return found


def find_phases(log: Log, settings: ElectricalSettings, context: Context) -> list[Phase]:
    sense = ElectricalSense(settings, context)
    burning = np.zeros(len(log.times_s), bool)
    evidence = []
    for row, (cell, moment) in enumerate(log.samples()):
        evidence += [(moment.now_s, one) for one in sense.process(cell, moment)]
        burning[row] = sense.meter.arc == Arc.ON
        # With hindsight, an arc whose values came to be held ended when they last moved.
        if row and burning[row - 1] and sense.meter.held:
            burning[np.searchsorted(log.times_s, sense.meter.changed_s, "right") : row] = False
    phases = []
    evidence_s = np.array([now_s for now_s, _ in evidence])
    for first, stop in (
        np.flatnonzero(np.diff(np.r_[False, burning, False])).reshape(-1, 2).tolist()
    ):
        start_s, end_s = log.times_s[[first, stop - 1]]
        if end_s - start_s >= _SHORTEST_ARC_S:
            ignition_s = min(_IGNITION_S, (end_s - start_s) / 2)
            main_s = (start_s + ignition_s, end_s - _CRATER_S)
            rows, judged = (slice(*np.searchsorted(t, main_s)) for t in (log.times_s, evidence_s))
            phases.append(Phase(first, stop - 1, rows, evidence[judged]))
    return phases
