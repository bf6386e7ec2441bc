"""Teaches five good welds of a SIMULATED cell that no shipped model has seen, then tests."""

import argparse
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.cli.main import main as weld
from weld_monitor.cli.output import print_rows
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.scenarios import DEFECTS

SECONDS = 6.0


def trial(book, setup, scenario, seed):
    process = WeldProcess(scenario, seed, SECONDS, SetUp.numbered(setup))
    monitor = OfflineMonitor(RunSettings(book))
    for now_s, sample in SimulatedCell(process, seed).open_loop():
        monitor.feed_alike(now_s, sample)
        if monitor.command.latched:
            break
    monitor.finish()
    start_s, summary = monitor.welds[0]
    stop_s, onset_s = start_s + summary.stop_s, process.fault_onset_s or math.inf
    if stop_s < onset_s or (summary.result == "ok") != (scenario == "good"):
        print(f"seed {seed}, {scenario}: {summary.result} {summary.reason}")
    return stop_s >= onset_s, stop_s < onset_s, summary.result == "ok"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", type=int, default=21)
    parser.add_argument("--good", type=int, default=100)
    parser.add_argument("--defects", type=int, default=10, help="welds with each defect")
    parser.add_argument("--first-seed", type=int, default=200_000)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    seeds = iter(range(args.first_seed, args.first_seed + 10**6))
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(args.workers) as pool:
        bags, recipe = Path(folder, "good"), f"{folder}/job.yaml"
        for _, seed in zip(range(5), seeds, strict=False):
            options = ["--setup", str(args.setup), "--seed", str(seed), "--json"]
            assert not weld(["simulate", "good", "-o", f"{bags}/{seed}", *options])
        assert not weld(["teach", str(bags), "-o", recipe])
        run, rows = partial(trial, RecipeBook.load(recipe), args.setup), []
        for scenario, count in {"good": args.good, **dict.fromkeys(DEFECTS, args.defects)}.items():
            totals = map(sum, zip(*pool.map(run, [scenario] * count, seeds), strict=True))
            figures = dict(zip(("stopped", "false_stops", "ok"), totals, strict=False))
            rows.append({"scenario": scenario, "welds": count, **figures})
        print_rows(rows, as_json=False)


if __name__ == "__main__":
    main()
