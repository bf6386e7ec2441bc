"""Welds with random mixes of sensor, signal and timing faults, each with its truth."""

import random
from dataclasses import dataclass

from scripted_cell import END_S, SPEED_MM_S, START_S, Script

from weld_monitor.samples import Arc

REQUIRED = ("vision", "bead", "sound")


def span(rng, shortest_s, longest_s, earliest_s=START_S + 1.0, latest_s=END_S):
    length_s = rng.uniform(shortest_s, longest_s)
    start_s = rng.uniform(earliest_s, latest_s - length_s)
    return start_s, start_s + length_s


# None of these may cost a good weld its ok.
def wrong_stamps(script, rng):
    sensor = script.sensors[rng.choice(list(script.sensors))]
    if not sensor.falling_behind:  # which only its stamps can show
        sensor.stamps = rng.choice(("zero", "offset", "step_back", "step_on"))


def signal_drops(script, rng):
    script.signal_off += [span(rng, 0.02, 0.19) for _ in range(rng.randint(1, 3))]


def signal_falls_early(script, rng):
    script.signal_off.append((END_S - rng.uniform(0.1, 0.8), END_S))


def signal_rises_late(script, rng):
    script.signal_off.append((START_S, START_S + rng.uniform(0.02, 0.1)))


def frames_lost(script, rng):
    if script.sensors["vision"].silent[0] > END_S:
        script.sensors["vision"].silent = span(rng, 0.02, 0.08)


def slightly_late(script, rng):
    sensor = script.sensors[rng.choice(REQUIRED)]
    sensor.delay_s = sensor.delay_s or rng.uniform(0.0, 0.06)


def neighbour_welds(script, rng):
    script.sensors["sound"].wrong_arc = Arc.ON


# Each of these leaves some of the seam unseen or unwelded.
def sensor_fails(script, rng):
    name = rng.choice(REQUIRED)
    # A trailing laser reaches the main phase later, and a sound's window bridges a short gap.
    during = span(rng, 0.9 if name == "sound" else 0.4, 1.5, START_S + 1.6)
    setattr(script.sensors[name], rng.choice(("silent", "blinded", "broken")), during)


def sensor_slows(script, rng):
    script.sensors[rng.choice(REQUIRED)].slow = span(rng, 1.2, 2.2, START_S + 1.6)


def camera_is_late(script, rng):
    script.sensors["vision"].delay_s = rng.uniform(0.7, 2.0)


def sensor_falls_behind(script, rng):
    sensor = script.sensors[rng.choice(REQUIRED)]
    sensor.falling_behind, sensor.stamps = rng.uniform(0.16, 0.4), "right"


def late_ignition(script, rng):
    script.arc_out.append((START_S, START_S + rng.uniform(0.35, 1.45)))


def arc_dies_early(script, rng):
    script.arc_out.append((END_S - rng.uniform(0.35, 1.45), END_S))


def arc_gap(script, rng):
    script.arc_out.append(span(rng, 0.3, 0.8, latest_s=END_S - 0.2))


def arc_stutters(script, rng):
    out_s, start_s = rng.uniform(0.14, 0.19), rng.uniform(START_S + 1, END_S - 1.6)
    script.arc_out += [(start_s + 0.5 * n, start_s + 0.5 * n + out_s) for n in range(3)]


def no_run_out(script, rng):
    script.runs_out = False


def no_speed(script, rng):
    script.reports_speed = False


def job_changes(script, rng):
    script.job_changes_s = rng.uniform(START_S + 0.2, END_S - 0.2)


# With these a good weld may or may not be ok, but a bad one is not.
def signal_stays_off(script, rng):
    script.signal_off.append((0.0, END_S))


def optional_sense_fails(script, rng):
    script.sensors["electrical"].silent = span(rng, 0.5, 2.5)


HARMLESS = (
    wrong_stamps,
    signal_drops,
    signal_falls_early,
    signal_rises_late,
    frames_lost,
    slightly_late,
    neighbour_welds,
)
HIDING = (
    sensor_fails,
    sensor_slows,
    camera_is_late,
    sensor_falls_behind,
    late_ignition,
    arc_dies_early,
    arc_gap,
    arc_stutters,
    no_run_out,
    no_speed,
    job_changes,
)
OPEN = (signal_stays_off, optional_sense_fails)


def add_defect(script, rng):
    script.defect = rng.choice(
        (
            ("burn_through", "vision", *span(rng, 0.1, 0.3, START_S + 0.1)),
            ("contamination", "vision", *span(rng, 0.55, 1.0, START_S + 0.7)),
            ("contamination", "vision", END_S - rng.uniform(0.15, 0.4), END_S),
            ("undercut", "bead", *span(rng, 0.55, 0.9, END_S - 1.0)),
            ("lack_of_penetration", "sound", *span(rng, 1.3, 2.0)),
        )
    )


@dataclass
class Trial:
    truth: str  # good, open, unseen or bad
    faults: list
    results: list
    stopped: bool

    @property
    def is_wrong(self):
        if self.truth == "good":
            return self.results != ["ok"] or self.stopped
        return self.truth != "open" and ("ok" in self.results or not self.results)


def trial(seed):
    rng, script = random.Random(seed), Script()
    faults = rng.sample(HIDING, rng.choice((0, 0, 1, 1, 2)))
    faults += rng.sample(OPEN, rng.choice((0, 0, 0, 1)))
    faults += rng.sample(HARMLESS, rng.randint(0, 3))
    for fault in faults:
        fault(script, rng)
    truth = "unseen" if set(faults) & set(HIDING) else "open" if set(faults) & set(OPEN) else "good"
    if arc_dies_early in faults and script.signal_off:
        # With its signal gone too, only its length can tell it from a shorter seam.
        script.sections = {"procedure": {"seam_length_mm": (END_S - START_S) * SPEED_MM_S}}
    if rng.random() < 0.4:
        add_defect(script, rng)
        truth = "bad"
    rig = script.play()
    stopped = any(command.latched for command in rig.commands)
    return Trial(truth, [f.__name__ for f in faults], [weld.result for weld in rig.welds], stopped)
