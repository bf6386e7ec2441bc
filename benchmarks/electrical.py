"""Measures the electrical sense.

Usage: python benchmarks/electrical.py [--quick | PART...] [--splits N]. With --quick it only times,
in CPU time. The parts are speed, simulated and real_slow; the last needs WELD_DATA.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

import numpy as np  # noqa: E402
from made_power import weld_samples, write_log  # noqa: E402

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.app.recipe_book import RecipeBook  # noqa: E402
from weld_monitor.app.replay.task import Task, replay  # noqa: E402
from weld_monitor.app.teaching.learn import learn  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.decisions import Trims  # noqa: E402
from weld_monitor.recordings.logs import read_log  # noqa: E402
from weld_monitor.senses.electrical.sense import ElectricalSense  # noqa: E402
from weld_monitor.sim.scenarios import TRANSFERS  # noqa: E402

TRIMS = [Trims(), Trims(wire_feed_percent=15, voltage_v=1.5)]
TRIMS.append(Trims(wire_feed_percent=-15, voltage_v=-1.5, travel_speed_percent=15))


def taught(paths):
    with tempfile.TemporaryDirectory() as folder:
        return RecipeBook(Recipe.model_validate(learn(paths, Recipe(), {}, Path(folder)).content))


def outcome(path, book):
    """The worst result of the recording's welds, and when it was first stopped."""
    welds = replay(Task(path, book)).welds
    results = {weld.summary.result for weld in welds}
    result = next((one for one in ("not_ok", "not_decidable", "ok") if one in results), "no weld")
    return result, min((weld.stop_s for weld in welds if weld.stopped), default=None)


def tallied(name, outcomes):
    stops_s = [stop_s for _, stop_s in outcomes if stop_s is not None]
    return {
        "weld": name,
        "tests": len(outcomes),
        "ok": sum(result == "ok" for result, _ in outcomes),
        "not_ok": sum(result == "not_ok" for result, _ in outcomes),
        "stopped": len(stops_s),
        "first_stop_s": min(stops_s, default=None),
        "last_stop_s": max(stops_s, default=None),
    }


def speed(_):
    seconds = 10
    for transfer, rate_hz in (("", 100), ("pulsed", 10_000), ("pulsed", 100_000)):
        samples = list(weld_samples("good", 5000, seconds, transfer=transfer, rate_hz=rate_hz))
        times_s = []
        for _ in range(5):
            sense = ElectricalSense(
                Recipe(electrical={"signature": {"current_a": (1, 2)}}).electrical
            )
            start_s = time.process_time()
            for sample in samples:
                sense.process(*sample)
            times_s.append(time.process_time() - start_s)
        yield {
            "work": f"The electrical sense at {rate_hz} Hz",
            "percent_of_a_core": 100 * min(times_s) / seconds,
        }


def simulated(_):
    """Taught on five welds of an unseen set-up. Two thirds of the good welds are trimmed."""
    for transfer in ("", *TRANSFERS):
        outcomes = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:

            def log(scenario, seed, trims=Trims(), transfer=transfer):
                samples = weld_samples(scenario, seed, 6, 21, trims, transfer, 5000)
                return write_log(Path(folder) / f"{scenario}{seed}.csv", samples)

            book = taught([log("good", seed) for seed in range(5000, 5005)])
            for seed in range(6000, 6015):
                outcomes["good"].append(outcome(log("good", seed, TRIMS[seed % 3]), book))
            for scenario in ("burn_through", "contamination", "gas_loss"):
                for seed in range(6000, 6002):
                    outcomes["faulty"].append(outcome(log(scenario, seed), book))
        for name, own in outcomes.items():
            yield dict(list(tallied(f"{transfer or '100 Hz'}, {name}", own).items())[:5])


def by_split(logs, splits):
    """Teaches on five good clips, and tests on the clips of all other runs."""
    good = [name for name in logs if name.startswith("good")]
    outcomes = defaultdict(list)
    for split in range(splits):
        teaching = random.Random(split).sample(good, 5)
        book = taught([logs[name] for name in teaching])
        runs = {name.rpartition("-")[0] for name in teaching}
        for name, path in logs.items():
            if name.rpartition("-")[0] not in runs:
                outcomes[name].append(outcome(path, book))
    return (tallied(name, own) for name, own in sorted(outcomes.items()))


def real_logs():
    paths = sorted(Path(os.environ["WELD_DATA"]).glob("welds/labelled/*/*/current.csv"))
    return {f"{path.parts[-3]} {path.parts[-2]}": path for path in paths}


def real_slow(splits):
    """The same clips as a source would report them that gives means at 100 or 2 Hz."""
    for rate_hz in (2, 100):
        with tempfile.TemporaryDirectory() as folder:
            logs = {}
            for name, path in real_logs().items():
                log = read_log(path)
                periods = (log.times_s * rate_hz).astype(int)
                means = np.bincount(periods, log.readings["current_a"]) / np.bincount(periods)
                logs[name] = Path(folder) / f"{name}.csv"
                rows = np.c_[np.arange(len(means)) / rate_hz, means]
                np.savetxt(logs[name], rows, "%.2f", ",", header="time,current", comments="")
            yield from ({"rate_hz": rate_hz, **row} for row in by_split(logs, splits))


def main():
    parts = {part.__name__: part for part in (speed, simulated, real_slow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--splits", type=int, default=2)
    args = parser.parse_args()
    for name in ["speed"] if args.quick else args.parts:
        print(f"\n{name}")
        if name.startswith("real") and not os.environ.get("WELD_DATA"):
            print("skipped: set WELD_DATA to the folder of real recordings")
        else:
            print_rows(parts[name](args.splits), as_json=False)


if __name__ == "__main__":
    main()
