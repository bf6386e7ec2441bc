"""What can be judged only once a weld is whole: its scan, its layer and its fill."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from weld_monitor.core.decisions import Finding, WeldSummary
from weld_monitor.core.evidence import Evidence
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.supervisor.along import AlongWatch, Reading
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.bare_stretches import BareStretches
from weld_monitor.supervisor.fill import Fill
from weld_monitor.supervisor.fusion import Alarm, Fusion
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.ledger import Ledger, finding_of
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.scan_map import UNKNOWN, ScanMap
from weld_monitor.supervisor.scan_wait import ScanWait
from weld_monitor.supervisor.walls import PIECE_MM, Walls
from weld_monitor.supervisor.welded import Series, Welded

# A long scan is judged over several decisions, so that the heartbeat goes on.
_SAMPLES_A_DECISION = 200
# A wavy wall's median over less of its length would be another than over all of it.
_LEAST_WALL_SHARE = 0.6


class AfterWeld:
    """It hears readings from the weld's start, and is `open`ed at its end."""

    def __init__(self, plan: Plan, ledger: Ledger, started_s: float, path: TorchPath) -> None:
        self._plan, self._ledger, self._started_s, self._path = plan, ledger, started_s, path
        self._senses = {**plan.senses, **plan.scanners}
        self._has_lead = any(sense.traits.lead_mm for sense in plan.senses.values())
        self.scan = ScanWait(plan.supervisor.scan_wait_s)
        self._fill = Fill()
        self._heights: dict[str, Series] = defaultdict(Series)
        self._bare: dict[str, BareStretches] = defaultdict(BareStretches)
        self._maps: dict[str, ScanMap] = {}
        self._judging: Iterator[object] | None = None
        self._welded = Welded(())
        self._ended_s = self._now_s = started_s
        self._is_from_files = False

    def hear(self, reading: Reading, is_placed: bool = True) -> None:
        traits = self._senses[reading.sense].traits
        if traits.wall and "height_mm" in reading.measures:
            self._heights[reading.sense].add(reading.place_mm, reading.measures["height_mm"])
        if self._has_lead and is_placed:
            self._fill.hear(reading, traits)

    def follow_bead(self, evidence: Evidence, reading: Reading) -> None:
        """Takes a profiler's samples from all of the seam, its ramps included."""
        self._bare[reading.sense].add(reading.place_mm, evidence)

    def open(self, watched: WeldSummary, now_s: float, is_from_files: bool) -> bool:
        """Takes the summary of the weld as it was watched. Says whether a scan is due."""
        self._watched, self._welded = watched, Welded(watched.seam_map)
        self._ended_s = self._now_s = now_s
        self._is_from_files = is_from_files
        if self._ledger.stop or not self._plan.scanners:
            self._judging = iter(())
        return self._judging is None

    def has_judged_scan(self, now_s: float) -> bool:
        """Waits, or judges a little more."""
        self._now_s, length_mm = now_s, self._welded.length_mm
        if self._judging is None:
            if not self.scan.is_over(now_s, self._ended_s, self._ledger.cell, length_mm):
                return False
            self._judging = self._judge_scan()
        return len(list(islice(self._judging, _SAMPLES_A_DECISION))) < _SAMPLES_A_DECISION

    def conclude(self, walls: Walls, now_s: float) -> dict[str, Any]:
        """Waits no longer, and completes the ledger. Returns the summary's other fields."""
        self._now_s = now_s
        for _ in self._judging or self._judge_scan():
            pass
        self._judge_bare_plate()
        measures = self._judge_layer(walls) | self._fill.measures(self._welded)
        seam_map, unseen_mm = self._watched.seam_map, dict(self._watched.unseen_mm)
        main_mm = sum(each.end_mm - each.start_mm for each in seam_map if each.zone == "main")
        unseen_mm |= dict.fromkeys(self._plan.scanners, round(main_mm, 1))
        for name, scan_map in self._maps.items():
            seam_map, unseen_mm[name] = scan_map.marked(seam_map)
        return {
            "seam_map": seam_map,
            "unseen_mm": unseen_mm,
            "scans": tuple(each.result() for each in self._maps.values()),
            "measures": {name: round(value, 2) for name, value in measures.items()},
        }

    def _judge_scan(self) -> Iterator[object]:
        """Yields after each sample."""
        for name in self._plan.scanners:
            if not self.scan.has_begun:
                remedy = "mark it in recording.yaml" if self._is_from_files else "signal the scan"
                self._doubt(name, f"{self.scan.missed}, and {name} needs one: {remedy}")
            elif name not in self.scan.sweeps:
                self._doubt(name, f"{name} was silent in the scan", stops=not self._is_from_files)
            else:
                sweep = self.scan.sweeps[name]
                self._maps[name] = ScanMap(name, self._plan, sweep, self._welded, self._path)
                yield from self._judge_sweep(name, self._maps[name])

    def _judge_sweep(self, name: str, scan_map: ScanMap) -> Iterator[object]:
        """As if the profiler had ridden with the torch, so that a hold is the same length."""
        sense, is_placed = self._plan.scanners[name], scan_map.direction != UNKNOWN
        plan = replace(self._plan, senses={name: sense})
        fusion, along = Fusion(plan), AlongWatch(plan)
        pace = SensorHealth(name, True, sense.settings.timeout_s, sense.settings.doubt_s)
        self._note([])
        for evidence, place_mm, is_in_full in scan_map.samples:
            time_s, defects = place_mm / plan.procedure.travel_speed_mm_s, evidence.defects
            reading = Reading(name, time_s, place_mm, evidence.measures)
            self.follow_bead(evidence, reading)
            if evidence.shows_bare_plate():
                self.hear(reading, is_placed)
                continue
            pace.hear(evidence, time_s)
            if is_in_full:
                self.hear(reading, is_placed)
                if is_placed:
                    along.add(reading, pace.period_s)
            else:
                defects = plan.gross_defects(evidence)
            fusion.add(name, defects, evidence.reasons, pace, place_mm, time_s)
            self._note({each.defect: each for each in (*fusion.alarms(), *along.alarms())}.values())
            yield None
        self._note([])
        unplaced = ""
        if plan.along.get(name) and not is_placed:
            unplaced = f"{name} has limits along the seam: set procedure.scan_direction"
        if doubt := scan_map.doubt() or unplaced or along.doubt():
            self._doubt(name, doubt)

    def _judge_bare_plate(self) -> None:
        """A short break in the bead costs little coverage."""
        for name, bare in self._bare.items():
            if span_mm := bare.first(self._welded, self._senses[name].traits.ramp_mm):
                self._doubt(
                    name, f"{name} saw no bead from {span_mm[0]:.0f} to {span_mm[1]:.0f} mm"
                )

    def _judge_layer(self, walls: Walls) -> dict[str, float]:
        measures: dict[str, float] = {}
        for name, sense in self._senses.items():
            if (nominal := sense.traits.wall) is None:
                continue
            wall = name, self._ledger.cell.part, self._ledger.cell.seam
            heights_mm = self._heights[name].medians(PIECE_MM, self._welded, sense.traits.ramp_mm)
            was_cut = math.isfinite(self._watched.stop_s) and not self._watched.shadow
            between_ramps_mm = self._welded.inner_length_mm(sense.traits.ramp_mm)
            is_measured = PIECE_MM * len(heights_mm) > _LEAST_WALL_SHARE * between_ramps_mm
            if was_cut or not is_measured:
                walls.add_unmeasured(wall, was_cut)
                if not was_cut and (nominal.layer_mm or nominal.max_waviness_mm):
                    self._doubt(name, f"{name} measured too little of the wall's height")
                continue
            layer = walls.add(wall, heights_mm, nominal)
            self._note(layer.alarms)
            if layer.doubt:
                self._doubt(name, layer.doubt)
            measures |= layer.measures
        return measures

    def _note(self, alarms: Iterable[Alarm]) -> None:
        reaction, time_s = self._plan.supervisor.reaction, self._now_s - self._started_s
        findings = [finding_of(alarm, reaction(alarm.defect), time_s) for alarm in alarms]
        self._ledger.note(findings, self._welded.end_mm)

    def _doubt(self, name: str, reason: str, stops: bool = False) -> None:
        """An optional sense only degrades the record."""
        is_required = self._senses[name].settings.required
        if is_required and not stops:
            self._ledger.doubt = self._ledger.doubt or reason
            return
        welded, reaction = self._welded, "stop" if is_required else "record"
        place = welded.start_mm, welded.end_mm, self._now_s - self._started_s
        fault = Finding(SENSOR_FAULT, True, (name,), reaction, *place, reason)
        self._ledger.note([fault], welded.end_mm)
