"""Runs welds with random sensor, signal and timing faults through the supervisor.

The evidence is scripted from each weld's truth, so this measures the supervisor and no detector.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

from random_welds import trial

from weld_monitor.cli.output import print_rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--welds", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=3_000_000, help="tuning stayed below")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.welds)
    counts = {truth: Counter() for truth in ("good", "open", "unseen", "bad")}
    with ProcessPoolExecutor(args.workers) as pool:
        for seed, each in zip(seeds, pool.map(trial, seeds, chunksize=50), strict=True):
            counts[each.truth].update(welds=1, ok="ok" in each.results, stopped=each.stopped)
            if each.is_wrong:
                print(f"seed {seed}: {each}")
    columns = ("welds", "ok", "stopped")
    print_rows(({"truth": t, **{c: int(n[c]) for c in columns}} for t, n in counts.items()), False)


if __name__ == "__main__":
    main()
