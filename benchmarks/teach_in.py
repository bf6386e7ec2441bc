"""Teaches a harsh SIMULATED cell that no shipped model has seen, and tries plain and faint defects.

Each weld's evidence is recorded once, then decided on as a whole and for each sense alone.
"""

import argparse
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

from weld_monitor.app.recipe_book import RecipeBook  # noqa: E402
from weld_monitor.app.replay.offline import OfflineMonitor  # noqa: E402
from weld_monitor.app.replay.tape import Tape  # noqa: E402
from weld_monitor.app.replay.task import ReplayedWeld  # noqa: E402
from weld_monitor.app.run_settings import RunSettings  # noqa: E402
from weld_monitor.cli.main import main as weld  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.sim.cell import SimulatedCell  # noqa: E402
from weld_monitor.sim.process import SetUp, WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import ALL_DEFECTS, FAINT_DEFECTS  # noqa: E402

SECONDS, TRANSFER = 5.0, "short_circuit"
FUSION = "fusion"
# Each weld is decided on as taught, and with the camera held for about as long as a puff of smoke.
HOLDS_S = {"as taught": {}, "camera held 1 s": {"vision": 1.0}}


@dataclass(frozen=True)
class Trial:
    scenario: str
    faint: bool
    seed: int


@dataclass(frozen=True)
class Result:
    onset_s: float
    weld: ReplayedWeld
    caught_by: frozenset[str]

    @property
    def is_false_stop(self):
        return self.weld.stop_s < self.onset_s


def recorded(book, setup, trial):
    process = WeldProcess(trial.scenario, trial.seed, SECONDS, setup, faint=trial.faint)
    monitor = OfflineMonitor(RunSettings(book))
    tape = Tape(monitor)
    for now_s, sample in SimulatedCell(process, trial.seed, transfer=TRANSFER).open_loop():
        monitor.feed_alike(now_s, sample)
    monitor.finish()
    return process.fault_onset_s or math.inf, tape


def heeding_only(sense, evidence):
    """The other senses still tell of the arc, but suspect nothing."""
    if evidence.sense == sense:
        return evidence
    return replace(evidence, defects=dict.fromkeys(evidence.defects, 0.0))


def run(book, setup, trial):
    onset_s, tape = recorded(book, setup, trial)
    return {
        name: decided_by(
            RecipeBook(book.base.changed("supervisor", sense_holds_s=holds_s)), tape, onset_s
        )
        for name, holds_s in HOLDS_S.items()
    }


def decided_by(book, tape, onset_s):
    fused = ReplayedWeld(*tape.decide(book)[0])
    decided = {FUSION: fused}
    # No sense stops a weld alone that all together let pass.
    for sense in book.base.senses if fused.stopped and math.isfinite(onset_s) else ():
        decided[sense] = ReplayedWeld(*tape.decide(book, partial(heeding_only, sense))[0])
    caught_by = (name for name, each in decided.items() if each.caught and each.stop_s >= onset_s)
    return Result(onset_s, fused, frozenset(caught_by))


def row(name, results, senses):
    faulty = [result for result in results if math.isfinite(result.onset_s)]
    return {
        "welds": name,
        "count": len(results),
        "ok": sum(result.weld.summary.result == "ok" for result in results),
        "false_stops": sum(result.is_false_stop for result in results),
        **{
            f"missed_{method}": sum(method not in result.caught_by for result in faulty)
            for method in (FUSION, *senses)
        },
        "missed_by_each": sum(result.caught_by.isdisjoint(senses) for result in faulty),
    }


def table(results, senses):
    groups = {"good": [], "plain": [], "faint": []}
    for trial, result in results.items():
        kind = "faint" if trial.faint else "plain"
        names = ["good"] if trial.scenario == "good" else [kind, f"{kind} {trial.scenario}"]
        for name in names:
            groups.setdefault(name, []).append(result)
    return (row(name, own, senses) for name, own in groups.items())


def taught(folder, setup, seeds):
    for seed in seeds:
        options = ["--setup", str(setup), "--seed", str(seed), "--harsh", "--waveform", TRANSFER]
        assert not weld(["simulate", "good", "-o", f"{folder}/good/{seed}", *options, "--json"])
    assert not weld(["teach", f"{folder}/good", "-o", f"{folder}/job.yaml"])
    return RecipeBook.load(folder / "job.yaml")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", type=int, default=23, help="tuning used 21")
    parser.add_argument("--taught", type=int, default=10)
    parser.add_argument("--good", type=int, default=300)
    parser.add_argument("--plain", type=int, default=3, help="welds with each plain defect")
    parser.add_argument("--faint", type=int, default=8, help="welds with each faint defect")
    parser.add_argument("--first-seed", type=int, default=200_000, help="tuning stayed below this")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    kinds = [(scenario, True) for scenario in FAINT_DEFECTS] * args.faint
    kinds += [(scenario, False) for scenario in ALL_DEFECTS] * args.plain
    kinds += [("good", False)] * args.good
    seeds = range(args.first_seed, args.first_seed + args.taught)
    trials = [Trial(*kind, seed) for seed, kind in enumerate(kinds, seeds.stop)]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(args.workers) as pool:
        book = taught(Path(folder), args.setup, seeds)
        running = pool.map(partial(run, book, SetUp.numbered(args.setup, harsh=True)), trials)
        decided = dict(zip(trials, running, strict=True))
    for name in HOLDS_S:
        print(f"\n{name}")
        results = {trial: each[name] for trial, each in decided.items()}
        for trial, result in results.items():
            summary = result.weld.summary
            if result.is_false_stop or (trial.scenario == "good" and summary.result != "ok"):
                print(f"{trial}: {summary.result} {summary.reason}")
        print_rows(table(results, list(book.base.senses)), as_json=False)


if __name__ == "__main__":
    main()
