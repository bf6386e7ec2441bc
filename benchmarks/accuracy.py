"""Scores teach-in on the real recordings in $WELD_DATA. docs/accuracy.md gives the method."""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

import numpy as np  # noqa: E402
from accuracy_cases import CASES, GOOD, data  # noqa: E402
from accuracy_peers import PEERS  # noqa: E402
from accuracy_product import Product, Release, Unavailable  # noqa: E402

from weld_monitor.app.chain import Chain  # noqa: E402
from weld_monitor.app.layout import Layout  # noqa: E402
from weld_monitor.app.recipe_file import load_recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.intervals import binomial_interval  # noqa: E402
from weld_monitor.recordings.images import read_frames  # noqa: E402
from weld_monitor.samples import Frame, Header, Moment  # noqa: E402

METHODS = ("today", "release", "peer")
# A stop this little before an onset is put down to the label's precision.
_LABEL_SLACK_S = 0.1
_SETTLED_S, _SHORTEST_SHORT_S = 1.5, 0.001


def is_false_stop(clip, outcome):
    if outcome.stop_s is None:
        return False
    return clip.label == GOOD or outcome.stop_s < clip.onset_s - _LABEL_SLACK_S


def is_wrong(clip, outcome):
    return is_false_stop(clip, outcome) or (clip.label != GOOD and not outcome.caught)


def scored(trials):
    """Trials of one run are not independent, so the interval counts runs with any error."""
    runs = {clip.run for clip, _ in trials}
    wrong_runs = {clip.run for clip, outcome in trials if is_wrong(clip, outcome)}
    low, high = binomial_interval(len(wrong_runs), len(runs))
    caught = [(c, o) for c, o in trials if c.label != GOOD and not is_wrong(c, o)]
    delays_s = [max(o.stop_s - c.onset_s, 0.0) for c, o in caught if math.isfinite(o.stop_s)]
    return {
        "trials": len(trials),
        "ok": sum(outcome.is_ok for _, outcome in trials),
        "missed": sum(clip.label != GOOD for clip, _ in trials) - len(caught),
        "false_stops": sum(is_false_stop(*trial) for trial in trials),
        "median_s": statistics.median(delays_s) if delays_s else None,
        "worst_s": max(delays_s, default=None),
        "runs_wrong": f"{len(wrong_runs)} of {len(runs)}",
        "interval": f"{low:.0%} to {high:.0%}",
    }


def taught_by(product, splits):
    """A split that it cannot teach gives its error, and the others go on."""
    for split in splits:
        try:
            yield product.outcomes(split)
        except Unavailable as error:
            yield error


def case_rows(case, splits, method, outcomes_of, verbose):
    trials = defaultdict(list)
    for number, (split, outcomes) in enumerate(zip(splits, outcomes_of(splits), strict=True)):
        if isinstance(outcomes, Unavailable):
            warn(f"{case}, {method}: split {number} is left out: {outcomes}")
            continue
        for clip, outcome in zip(split.tried, outcomes, strict=True):
            trials[clip.label].append((clip, outcome))
            if verbose:
                warn(f"{case}, {method}, split {number}, {clip.path}: {outcome}")
    for label, own in sorted(trials.items(), key=lambda item: (item[0] != GOOD, item[0])):
        yield {"data": case, "method": method, "label": label, **scored(own)}


def frame_ms(recipe_path, split):
    """CPU time of all the stages that a frame passes."""
    recipe = load_recipe(recipe_path)
    chain = Chain(recipe, Layout.of(recipe).senses["vision"].steps)
    frames = [frame.pixels for clip in split.tried for frame in read_frames(clip.path)]
    start_s = time.process_time()
    for index, pixels in enumerate(frames):
        chain.process(Frame(Header(index), pixels), Moment(0.02 * index))
    return 1000 * (time.process_time() - start_s) / len(frames)


def power_rows(products):
    path = data() / "power/short-circuit-50khz.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    times_s, current_a, voltage_v, flag = table[table[:, 0] >= _SETTLED_S].T
    edges = np.flatnonzero(np.diff(np.r_[0, flag > 0, 0])).reshape(-1, 2)
    lengths_s = np.diff(edges) * np.median(np.diff(times_s))
    true = {
        "short_circuit_hz": np.sum(lengths_s >= _SHORTEST_SHORT_S - 1e-9) / np.ptp(times_s),
        "power_w": np.mean(current_a * voltage_v),
    }
    for product in products:
        row = max(
            product.weld("electrical", path), key=lambda one: one["last_row"] - one["first_row"]
        )
        row.setdefault("power_w", row["current_a"] * row["voltage_v"])
        for key in filter(row.get, true):
            error = 100 * (row[key] / true[key] - 1)
            figures = {"value": row[key], "true": true[key], "error_percent": error}
            yield {"measure": key, "method": product.name, **figures}


def warn(text):
    print(text, file=sys.stderr, flush=True)


def run(args, scratch):
    """The rows of the table, and those of the measurements beside it."""
    products = [Product(scratch)] if "today" in args.methods else []
    if "release" in args.methods:
        try:
            products.append(Release(scratch))
        except Unavailable as error:
            warn(f"release 0.1.0 is skipped: {error}")
    table, measures = [], []
    for case in filter(CASES.get, args.parts):
        splits = [split for _, split in zip(range(args.splits), CASES[case](scratch), strict=False)]
        methods = {product.name: partial(taught_by, product) for product in products}
        if "peer" in args.methods:
            methods |= {peer.__name__: peer for peer in PEERS.get(case, ())}
        for method, outcomes_of in methods.items():
            try:
                table += case_rows(case, splits, method, outcomes_of, args.verbose)
            except Unavailable as error:
                warn(f"{case}: {method} is skipped: {error}")
        if case == "tig_runs" and "today" in args.methods:
            value = frame_ms(products[0].recipe, splits[0])
            measures.append({"measure": "frame_ms", "method": Product.name, "value": value})
    if "power" in args.parts:
        measures += power_rows(products)
    return table, measures


def main():
    parts = (*CASES, "power")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--splits", type=int, default=6, help="at most this many of each part")
    parser.add_argument("--verbose", action="store_true", help="tell each trial's outcome")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if not os.environ.get("WELD_DATA"):
        parser.error("set WELD_DATA to the folder of real recordings")
    with tempfile.TemporaryDirectory() as scratch:
        table, measures = run(args, Path(scratch))
    print_rows(table, args.json)
    print_rows(measures, args.json, ("measure", "method", "value", "true", "error_percent"))


if __name__ == "__main__":
    main()
