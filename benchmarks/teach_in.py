"""Teaches a harsh SIMULATED cell that no shipped model has seen, and tries plain and faint defects.

Each weld's evidence is recorded once, then decided on as a whole and for each sense alone.
"""

import argparse
import copy
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

from weld_monitor.app.layout import Layout  # noqa: E402
from weld_monitor.app.plans import supervisor_plan  # noqa: E402
from weld_monitor.app.recipe_book import RecipeBook  # noqa: E402
from weld_monitor.app.replay.offline import OfflineMonitor  # noqa: E402
from weld_monitor.app.replay.tape import Tape  # noqa: E402
from weld_monitor.app.replay.task import ReplayedWeld  # noqa: E402
from weld_monitor.app.run_settings import RunSettings  # noqa: E402
from weld_monitor.app.teaching.usual_changes import scores, watch_changes  # noqa: E402
from weld_monitor.cli.main import main as weld  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.evidence import Evidence  # noqa: E402
from weld_monitor.sim.cell import SimulatedCell  # noqa: E402
from weld_monitor.sim.process import LEAD_IN_S, SetUp, WeldProcess  # noqa: E402
from weld_monitor.sim.scenarios import ALL_DEFECTS, FAINT_DEFECTS  # noqa: E402
from weld_monitor.supervisor.changes import LIMIT, MOST_FROM_ONE  # noqa: E402

SECONDS, TRANSFER = 5.0, "short_circuit"
FUSION = "fusion"


@dataclass(frozen=True)
class Trial:
    scenario: str
    faint: bool
    seed: int


@dataclass(frozen=True)
class Result:
    """The last three are by method: fusion, or a sense alone."""

    trial: Trial
    onset_s: float
    weld: ReplayedWeld
    caught_by_limits: frozenset[str]
    changes: dict[str, float]  # the largest, from the onset if there is one
    scores_without: dict[str, float]

    @property
    def is_false_stop(self):
        return self.weld.stop_s < self.onset_s

    @property
    def is_caught(self):
        return self.weld.caught and not self.is_false_stop


def recorded(book, setup, trial):
    process = WeldProcess(trial.scenario, trial.seed, SECONDS, setup, faint=trial.faint)
    monitor, comparisons = OfflineMonitor(RunSettings(book)), {}
    tape = Tape(monitor)
    watch_changes(monitor, comparisons)
    for now_s, sample in SimulatedCell(process, trial.seed, transfer=TRANSFER).open_loop():
        monitor.feed_alike(now_s, sample)
    monitor.finish()
    return process.fault_onset_s or math.inf, tape, comparisons[1]


def heeding_only(sense, tape):
    """The other senses still tell of the arc, but suspect nothing."""

    def muted(item):
        if isinstance(item, Evidence) and item.sense != sense:
            return replace(item, defects=dict.fromkeys(item.defects, 0.0))
        return item

    changed = copy.copy(tape)
    changed.events = [(now_s, topic, muted(item)) for now_s, topic, item in tape.events]
    return changed


def caught_by_limits(book, tape, onset_s):
    book = RecipeBook(book.base.changed("supervisor", usual_changes_percent={}))
    decided = {FUSION: ReplayedWeld(*tape.decide(book)[0])}
    # No sense stops a weld alone that all together let pass.
    for sense in book.base.senses if decided[FUSION].stopped else ():
        decided[sense] = ReplayedWeld(*heeding_only(sense, tape).decide(book)[0])
    return frozenset(name for name, one in decided.items() if one.caught and one.stop_s >= onset_s)


def run(book, setup, trial):
    onset_s, tape, comparisons = recorded(book, setup, trial)
    plan, caught = supervisor_plan(Layout(book), book.base), frozenset()
    usual = plan.supervisor.usual_changes_percent
    if math.isfinite(onset_s):
        onset_mm = (onset_s - LEAD_IN_S) * setup.travel_speed_mm_s
        comparisons = [each for each in comparisons if each.end_mm >= onset_mm]
        caught = caught_by_limits(book, tape, onset_s)
    changes, without = {FUSION: max(scores(comparisons, plan, usual), default=0.0)}, {}
    for sense in plan.senses:
        changes[sense] = max((c.size(usual) for c in comparisons if c.sense == sense), default=0.0)
        others = [each for each in comparisons if each.sense != sense]
        without[sense] = max(scores(others, plan, usual), default=0.0)
    return Result(trial, onset_s, ReplayedWeld(*tape.decide(book)[0]), caught, changes, without)


def by_kind(results):
    groups = {"good": [], "plain": [], "faint": []}
    for result in results:
        scenario, kind = result.trial.scenario, "faint" if result.trial.faint else "plain"
        groups["good" if scenario == "good" else kind].append(result)
        if result.trial.faint:
            groups.setdefault(f"faint {scenario}", []).append(result)
    return groups


def as_taught(groups):
    for name, own in groups.items():
        faulty = [result for result in own if math.isfinite(result.onset_s)]
        delays_s = sorted(each.weld.stop_s - each.onset_s for each in faulty if each.is_caught)
        yield {
            "welds": name,
            "count": len(own),
            "ok": sum(result.weld.summary.result == "ok" for result in own),
            "false_stops": sum(result.is_false_stop for result in own),
            "missed": sum(not result.is_caught for result in faulty),
            "median_s": delays_s[len(delays_s) // 2] if delays_s else None,
            "worst_s": max(delays_s, default=None),
        }


def rivals(good, faint):
    """Each method also gets its changes, at the lowest threshold that stops no good weld."""
    for method in good[0].changes:
        tightest = max(result.changes[method] for result in good)
        missed = [result for result in faint if method not in result.caught_by_limits]
        others = [result.scores_without.get(method, 0.0) for result in good]
        yield {
            "method": method,
            "missed_by_limits": len(missed),
            "tightest": tightest,
            "missed_at_tightest": sum(result.changes[method] <= tightest for result in missed),
            "good_stopped_if_upset": sum(score + MOST_FROM_ONE >= LIMIT for score in others),
        }


def taught(folder, setup, seeds):
    options = ["--setup", str(setup), "--seconds", str(SECONDS), "--harsh", "--waveform", TRANSFER]
    for seed in seeds:
        bag = f"{folder}/good/{seed}"
        assert not weld(["simulate", "good", "-o", bag, "--seed", str(seed), *options, "--json"])
    assert not weld(["teach", f"{folder}/good", "-o", f"{folder}/job.yaml"])
    return RecipeBook.load(folder / "job.yaml")


def report(results):
    groups = by_kind(results)
    for result in results:
        summary = result.weld.summary
        if result.is_false_stop or (result.trial.scenario == "good" and summary.result != "ok"):
            print(f"{result.trial}: {summary.result} {summary.reason}")
    for table in (as_taught(groups), rivals(groups["good"], groups["faint"])):
        print()
        print_rows(table, as_json=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", type=int, default=23, help="tuning used 21 and 22")
    parser.add_argument("--taught", type=int, default=10)
    parser.add_argument("--good", type=int, default=300)
    parser.add_argument("--plain", type=int, default=2, help="welds with each plain defect")
    parser.add_argument("--faint", type=int, default=10, help="welds with each faint defect")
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
        report(list(pool.map(partial(run, book, SetUp.numbered(args.setup, harsh=True)), trials)))


if __name__ == "__main__":
    main()
