"""One weld as its truth, and the evidence that faulty sensors and signals would give of it.

Times count from the start of the script. The arc is meant to burn from START_S to END_S.
"""

import math
from dataclasses import dataclass, field

from rig import STEP_S, Rig, recipe

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState, Header

START_S, END_S, SPEED_MM_S, LAG_MM = 0.5, 4.5, 10.0, 10.0
LAST_S = END_S + 5.0
STEPS_A_SAMPLE = {"vision": 1, "bead": 1, "sound": 5, "electrical": 2}
# How long each takes to notice that the arc has lit or gone out.
NOTICE_S = {"vision": 0.0, "sound": 0.25, "electrical": 0.06}
NEVER = (math.inf, math.inf)


def within(time_s, *spans):
    return any(start_s <= time_s < end_s for start_s, end_s in spans)


@dataclass
class Sensor:
    silent: tuple = NEVER
    blinded: tuple = NEVER
    broken: tuple = NEVER
    slow: tuple = NEVER  # a ninth of its rate
    delay_s: float = 0.0
    falling_behind: float = 0.0  # seconds a second
    stamps: str = "right"  # or zero, offset, step_back, step_on
    wrong_arc: Arc | None = None

    def stamp_ns(self, shown_s):
        step_s = {"offset": 37.0, "step_back": -5.0, "step_on": 5.0}.get(self.stamps, 0.0)
        if self.stamps == "zero":
            return 0
        return round(
            (1000 + shown_s + (step_s if self.stamps == "offset" or shown_s > 2 else 0)) * 1e9
        )


@dataclass
class Script:
    sensors: dict = field(default_factory=lambda: {name: Sensor() for name in STEPS_A_SAMPLE})
    arc_out: list = field(default_factory=list)
    signal_off: list = field(default_factory=list)
    standing: list = field(default_factory=list)
    reports_speed: bool = True
    runs_out: bool = True
    job_changes_s: float = math.inf
    defect: tuple = ("", "", *NEVER)  # its name, the sense that can see it, from and to
    sections: dict = field(default_factory=dict)

    def burns(self, time_s):
        return START_S <= time_s < END_S and not within(time_s, *self.arc_out)

    def cell(self, now_s):
        signal = START_S <= now_s < END_S and not within(now_s, *self.signal_off)
        halts_s = END_S + (LAG_MM + 2) / SPEED_MM_S if self.runs_out else END_S
        moves = START_S <= now_s < halts_s and not within(now_s, *self.standing)
        speed = SPEED_MM_S if moves else 0.0
        return CellState(
            arc=Arc.ON if signal else Arc.OFF,
            job=2 if now_s >= self.job_changes_s else 1,
            travel_speed_mm_s=speed if self.reports_speed else math.nan,
        )

    def evidence(self, name, step, job):
        sensor, now_s = self.sensors[name], step * STEP_S
        every = STEPS_A_SAMPLE[name] * (9 if within(now_s, sensor.slow) else 1)
        if step % every or within(now_s, sensor.silent):
            return None
        shown_s = now_s * (1 - sensor.falling_behind) - sensor.delay_s
        header = Header(sensor.stamp_ns(shown_s))
        if within(now_s, sensor.broken):
            return Evidence(header, name, Status.BROKEN, "frozen", job=job)
        if within(now_s, sensor.blinded):
            return Evidence(header, name, Status.BLINDED, "fogged", job=job)
        if name == "bead":
            stops_s = math.inf if self.runs_out else END_S
            shown_s, arc = min(shown_s, stops_s) - LAG_MM / SPEED_MM_S, Arc.UNKNOWN
            lit = self.burns(shown_s)
        else:
            noticed_s = shown_s - NOTICE_S[name]
            # A slow sense does not notice a short gap.
            lit = self.burns(noticed_s) or (
                self.burns(noticed_s - NOTICE_S[name] / 2) and self.burns(shown_s)
            )
            arc = sensor.wrong_arc or (Arc.ON if lit else Arc.OFF)
        if not lit:
            status = {"vision": Status.BLINDED, "bead": Status.UNKNOWN}.get(name, Status.OK)
            return Evidence(header, name, status, "no arc", arc=arc, job=job)
        defect, witness, *span = self.defect
        defects = {"contamination": 0.01}
        if name == witness and within(shown_s, span):
            defects[defect] = 0.99
        return Evidence(header, name, Status.OK, "", defects, arc=arc, job=job)

    def play(self):
        """The rig, with each finished weld in `welds`."""
        bead = {"lag_mm": LAG_MM, **self.sections.get("bead", {})}
        both = recipe(**{**self.sections, "bead": bead})
        rig = Rig(RecipeBook(both, {1: both, 2: both}))
        for rig.steps in range(1, round(LAST_S / STEP_S)):
            rig.supervisor.on_cell(self.cell(rig.now_s), rig.now_s)
            job = rig.command.job if rig.commands else 1  # senses take it from the command
            for name in self.sensors:
                if evidence := self.evidence(name, rig.steps, job):
                    rig.supervisor.on_evidence(evidence, rig.now_s)
            rig.decide()
            if rig.welds and rig.now_s > END_S:
                break
        return rig
