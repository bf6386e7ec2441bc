"""Misses, false stops, time to stop, fusion and the closed loop, on SIMULATED welds."""

import argparse
import math
from collections import defaultdict, deque
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

import numpy as np  # noqa: E402

from weld_monitor.app.closed_loop import weld_under_control  # noqa: E402
from weld_monitor.app.layout import Layout  # noqa: E402
from weld_monitor.app.plans import supervisor_plan  # noqa: E402
from weld_monitor.app.recipe_book import RecipeBook  # noqa: E402
from weld_monitor.app.replay.offline import OfflineMonitor  # noqa: E402
from weld_monitor.app.run_settings import RunSettings  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core import topics  # noqa: E402
from weld_monitor.core.decisions import Phase  # noqa: E402
from weld_monitor.core.evidence import Status  # noqa: E402
from weld_monitor.sim.cell import SimulatedCell  # noqa: E402
from weld_monitor.sim.process import WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import DEFECTS, SENSOR_LOSSES  # noqa: E402
from weld_monitor.supervisor.fusion import POOLED, Fusion  # noqa: E402
from weld_monitor.supervisor.health import SensorHealth  # noqa: E402

BOOK = RecipeBook.load("sim")
PLAN = supervisor_plan(Layout(BOOK), BOOK.base)
ARC_SENSES = tuple(PLAN.senses)
FAULTS = (*DEFECTS, *SENSOR_LOSSES, "camera_freeze", "no_ignition")
SECONDS, DRIFT_SECONDS = 7.0, 30.0
VOTES = (10, 25)


@dataclass
class Trial:
    scenario: str
    onset_s: float | None
    stop_s: float = math.nan
    result: str = ""
    reason: str = ""
    # By method, each new height of its statistic, as (time, height).
    peaks: dict = field(default_factory=lambda: defaultdict(list))


class OpenFusion(Fusion):
    def suspicion(self):
        """How near the weld is to a stop, which comes at 1."""
        stopping = (k for k in self._rising if k == POOLED or self._settings.reaction(k) == "stop")
        return max(map(self._score, stopping), default=0.0)


class Rivals:
    """Gives the supervisor's own evidence to each way of deciding."""

    def __init__(self, monitor, trial):
        self.monitor, self.peaks, self.settings = monitor, trial.peaks, BOOK.base.supervisor
        self.fusions = {name: OpenFusion(PLAN) for name in ("fusion", *ARC_SENSES[:3])}
        self.votes = defaultdict(partial(deque, maxlen=max(VOTES)))
        self.health = {sense: SensorHealth(sense, True, 1.0, 1.0) for sense in ARC_SENSES}
        self.main_mm = math.inf

    def hear(self, evidence, now_s):
        sense, command = evidence.sense, self.monitor.command
        health = self.health[sense]
        health.hear(evidence, now_s)
        if command.phase != Phase.MAIN or evidence.status != Status.OK:
            return
        self.main_mm = min(self.main_mm, command.position_mm)
        if sense == "bead" and command.position_mm < self.main_mm + BOOK.base.bead.lag_mm:
            return
        for name in {"fusion", sense} & self.fusions.keys():
            self.fusions[name].add(sense, evidence.defects, {}, health, 0.0, now_s)
            method = name if name == "fusion" else f"{name} alone"
            self.note(method, self.fusions[name].suspicion(), now_s)
        stopping = (p for d, p in evidence.defects.items() if self.settings.reaction(d) == "stop")
        self.votes[sense].append(max(stopping, default=0) > 0.5)
        for among in VOTES:
            self.note(f"N of {among} vote", sum(list(self.votes[sense])[-among:]), now_s)

    def note(self, method, height, now_s):
        peaks = self.peaks[method]
        if height > (peaks[-1][1] if peaks else 0):
            peaks.append((now_s, height))


def open_loop(scenario, seed):
    process = WeldProcess(scenario, seed, SECONDS)
    trial, monitor = Trial(scenario, process.fault_onset_s), OfflineMonitor(RunSettings(BOOK))
    rivals = Rivals(monitor, trial)
    for sense in ARC_SENSES:
        monitor.listen(topics.evidence_topic(sense), rivals.hear)
    for now_s, sample in SimulatedCell(process, seed).open_loop():
        monitor.feed_alike(now_s, sample)
    monitor.finish()
    start_s, weld = monitor.welds[0]
    trial.stop_s, trial.result, trial.reason = start_s + weld.stop_s, weld.result, weld.reason
    return trial


def drift(seed, gain):
    """The relative error of the bead's area at each step; a gain of 0 is the open loop."""
    process = WeldProcess("bead_drift", seed, DRIFT_SECONDS, trim_gain=gain)
    errors = []
    if gain:
        steps = weld_under_control(SimulatedCell(process, seed), OfflineMonitor(RunSettings(BOOK)))
    else:
        steps = (process.step(0.005) for _ in range(round(DRIFT_SECONDS / 0.005)))
    for _ in steps:
        if process.truth.arc_on:
            errors.append(process.truth.bead_area_mm2 / process.setup.bead_area_mm2 - 1)
    return np.array(errors), process.seconds < DRIFT_SECONDS


def stops_table(trials):
    for scenario in ("good", *FAULTS):
        own = [trial for trial in trials if trial.scenario == scenario]
        delays = [1000 * (t.stop_s - t.onset_s) for t in own if t.stop_s >= (t.onset_s or math.inf)]
        yield {
            "scenario": scenario,
            "welds": len(own),
            "missed": sum(math.isnan(t.stop_s) for t in own if t.onset_s),
            "false_stops": sum(t.stop_s < (t.onset_s or math.inf) for t in own),
            "ok": sum(trial.result == "ok" for trial in own),
            "median_ms": round(np.median(delays)) if delays else None,
            "worst_ms": round(max(delays)) if delays else None,
        }


def rivals_table(trials):
    """Each method at the lowest threshold that stops no good weld, then as the recipe has it."""
    good = [trial for trial in trials if trial.scenario == "good"]
    faulty = [trial for trial in trials if trial.scenario in DEFECTS]
    methods = sorted({method for trial in faulty for method in trial.peaks})
    tightest = [(m, max((h for t in good for _, h in t.peaks[m]), default=0)) for m in methods]
    for method, threshold in tightest + [(m, 1 - 1e-9) for m in methods if "vote" not in m]:
        delays = [
            next((at - t.onset_s for at, h in t.peaks[method] if h > threshold), math.nan)
            for t in faulty
        ]
        caught = [delay for delay in delays if delay >= 0]
        yield {
            "method": method,
            "above": float(threshold),
            "false_stops": sum(any(h > threshold for _, h in t.peaks[method]) for t in good),
            "missed": f"{sum(map(math.isnan, delays))} of {len(faulty)}",
            "before_onset": sum(delay < 0 for delay in delays),
            "mean_ms": round(1000 * np.mean(caught)) if caught else None,
        }


def loop_table(pool, seeds):
    def rms(errors):
        return float(np.sqrt(np.mean(errors**2)))

    baseline = [rms(drift(seed, 0)[0]) for seed in seeds]
    for gain in (0.5, 1.0, 1.5):
        runs = list(pool.map(partial(drift, gain=gain), seeds))
        ratios = [rms(errors) / base for (errors, _), base in zip(runs, baseline, strict=True)]
        # The process itself wanders by up to 1.2% from peak to peak.
        signs = [np.sign(errors[abs(errors) > 0.015]) for errors, _ in runs]
        yield {
            "process_gain": gain,
            "welds": len(runs),
            "stopped": sum(stopped for _, stopped in runs),
            "open_rms_percent": 100 * np.mean(baseline),
            "closed_over_open": np.mean(ratios),
            "worst": max(ratios),
            "most_swings": max(sum(a != b for a, b in pairwise(one)) for one in signs),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--good", type=int, default=300)
    parser.add_argument("--defects", type=int, default=22, help="welds with each defect")
    parser.add_argument("--faults", type=int, default=8, help="welds with each other fault")
    parser.add_argument("--drifts", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=300_000, help="tuning stayed below this")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    counts = {"good": args.good} | {
        f: args.defects if f in DEFECTS else args.faults for f in FAULTS
    }
    scenarios = [scenario for scenario, count in counts.items() for _ in range(count)]
    seeds = range(args.first_seed, args.first_seed + len(scenarios))
    with ProcessPoolExecutor(args.workers) as pool:
        trials = []
        for seed, trial in zip(seeds, pool.map(open_loop, scenarios, seeds), strict=True):
            trials.append(trial)
            wrong = not trial.stop_s >= trial.onset_s if trial.onset_s else trial.result != "ok"
            if wrong:
                print(f"seed {seed}, {trial.scenario}: {trial.result} {trial.reason}", flush=True)
            if len(trials) % 25 == 0:
                print(f"{len(trials)} of {len(seeds)} welds are done", flush=True)
        for table in (stops_table(trials), rivals_table(trials)):
            print_rows(table, as_json=False)
            print()
        if args.drifts:
            print_rows(loop_table(pool, range(seeds.stop, seeds.stop + args.drifts)), as_json=False)


if __name__ == "__main__":
    main()
