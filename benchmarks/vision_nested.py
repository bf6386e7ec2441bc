"""Whether any quick design names the frames of $WELD_DATA/ss304 better than that of tig-ss304.

Runs are left out in an outer loop, and an inner one chooses the design. Needs the `train` extra.
It takes minutes. The card of tig-ss304 holds the result.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import product
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from vision_nested_choice import left_out_logits, nested_choice  # noqa: E402
from vision_nested_features import TEACHER, Front, pooled_features  # noqa: E402
from vision_nested_heads import HEADS  # noqa: E402

from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.intervals import percentile_interval, resampled_runs  # noqa: E402
from weld_monitor.core.progress import progress  # noqa: E402
from weld_monitor.inference.model import CARD_FILE, load_model  # noqa: E402
from weld_monitor.training.evaluation.folds import folds_by_run  # noqa: E402
from weld_monitor.training.evaluation.scores import Predictions, score  # noqa: E402
from weld_monitor.training.vision.examples import load_examples  # noqa: E402
from weld_monitor.training.vision.layouts import find_recordings  # noqa: E402
from weld_monitor.training.vision.plan import Plan  # noqa: E402
from weld_monitor.training.vision.read_out import standardising  # noqa: E402

FRONTS = {
    "160x96": Front(),
    "224x128": Front((224, 128)),
    "288x160 to stride 16": Front((288, 160), deepest_stride=16),
    "log": Front(pixels="log"),
    "standardised": Front(pixels="standardised"),
    "on the arc": Front(on_arc=True),
    "mild, no flip": Front(augment=0.5, flip=False),
    "strong": Front(augment=2.0),
    "MobileNetV3": Front(stem="mobilenetv3_large_100.ra_in1k"),
}
# Far too slow to ship. It shows whether distilling it could gain anything.
_TEACHER = {"DINOv2": Front((224, 126), stem=TEACHER, views=8)}
_SIZES = list(FRONTS)[:3]
SHIPPED = "160x96, top mean, ridge"
_SECOND_PASSES = ("log", "standardised", "on the arc")
_DRAWS = 4000
_ABSENT_LOGIT = -1e3


class Study:
    """Keeps features and logits in `folder`, so that a second run takes seconds."""

    def __init__(self, folder, folds, seed):
        self._folder, self._seed = folder, seed
        self._recordings = find_recordings([Path(os.environ["WELD_DATA"], "ss304")])
        self.examples = load_examples(self._recordings, Plan())
        split = folds_by_run(self.examples.labels, self.examples.runs, folds, seed)
        self.tests = [test for _, test in split]

    def _stored(self, name, compute):
        path = self._folder / f"{name}-{self._seed}.npz"
        if not path.exists():
            np.savez(path, **compute())
        return np.load(path)

    def features(self, front):
        how = (FRONTS | _TEACHER)[front]
        return self._stored(front, partial(pooled_features, how, self._recordings, self._seed))

    def logits(self, front, pooled, head):
        def compute():
            fit = partial(self._fit, self.features(front)[pooled], HEADS[head])
            return {"logits": left_out_logits(fit, self.tests, len(self.examples.classes))}

        return self._stored(f"{front}, {pooled}, {head}, {len(self.tests)} folds", compute)[
            "logits"
        ]

    def _fit(self, views, head, train):
        present, labels = np.unique(self.examples.labels[train], return_inverse=True)
        learnt = np.concatenate(views[:, train])
        centre, scale = standardising(learnt)
        logits = np.full((views.shape[1], len(self.examples.classes)), _ABSENT_LOGIT)
        logits[:, present] = head(
            (learnt - centre) * scale, np.tile(labels, len(views)), (views[0] - centre) * scale
        )
        return logits


def single_designs(study):
    for front in FRONTS:
        for pooled in study.features(front):
            if front in _SIZES or not pooled.endswith("max"):
                yield front, pooled, "ridge"
    yield from product(["160x96"], ["top mean", "middle mean"], list(HEADS)[1:])


def all_designs(study):
    """Read-outs of one pass add up at no cost. Two small passes still fit the time allowed."""
    designs, layers = {}, defaultdict(list)
    for front, pooled, head in progress(list(single_designs(study)), "Designs"):
        logits = designs[f"{front}, {pooled}, {head}"] = study.logits(front, pooled, head)
        layer, pooling = pooled.split()
        if head == "ridge":
            layers[f"{front}, all layers {pooling}"].append(logits)
            if layer in ("top", "middle") and FRONTS[front].deepest_stride == 32:
                layers[f"{front}, top and middle {pooling}"].append(logits)
    designs |= {f"{name}, ridge": np.mean(own, axis=0) for name, own in layers.items()}
    for front, pooled in product(_SECOND_PASSES, ("top mean", "all layers mean")):
        both = [designs[f"{one}, {pooled}, ridge"] for one in ("160x96", front)]
        designs[f"160x96 and {front}, {pooled}, ridge"] = np.mean(both, axis=0)
    return designs


def is_right(study, probabilities):
    return probabilities.argmax(axis=1) == study.examples.labels


def figures(study, probabilities, shipped):
    """Both intervals resample whole runs, and that of the gain pairs each run with itself."""
    examples, right = study.examples, is_right(study, probabilities)
    scores = score(Predictions(examples.classes, examples.labels, probabilities, examples.runs))
    run = np.unique(examples.runs, return_inverse=True)[1]
    draws = resampled_runs(run.max() + 1, _DRAWS)[:, run]
    gains = right.astype(int) - is_right(study, shipped)
    least, most = percentile_interval(100 * (draws @ gains) / draws.sum(axis=1))
    return {
        "right": f"{right.sum()} of {len(right)}",
        "interval": "{:.0%} to {:.0%}".format(*scores["intervals"]["accuracy"]),
        "gain_points": f"{least:+.1f} to {most:+.1f}" if gains.any() else None,
        "brier": round(scores["brier"], 3),
        "defects_called_good": scores["defects_called_good"],
    }


def errors_by_run(study, nested, alone):
    examples, nested_wrong = study.examples, ~is_right(study, nested)
    share_wrong = np.mean([~is_right(study, one) for one in alone.values()], axis=0)
    for run in np.unique(examples.runs[nested_wrong]):
        own = examples.runs == run
        yield {
            "run": run[:13],
            "class": examples.classes[examples.labels[own][0]],
            "frames": int(own.sum()),
            "wrong_when_nested": int(nested_wrong[own].sum()),
            "wrong_in_most_designs": int(np.sum(share_wrong[own] > 0.5)),
        }


def report(study):
    """Three tables: the figures, the designs that were chosen, and the runs with errors."""
    choose = partial(nested_choice, labels=study.examples.labels, tests=study.tests)
    designs = all_designs(study)
    nested, chosen = choose(designs)
    alone = {name: choose({name: logits})[0] for name, logits in designs.items()}
    luckiest = max(alone, key=lambda name: is_right(study, alone[name]).sum())
    results = {
        f"chosen from {len(designs)} inside each fold": nested,
        f"shipped: {SHIPPED}": alone[SHIPPED],
        f"best in hindsight: {luckiest}": alone[luckiest],
    }
    for name in _TEACHER:
        results[f"teacher: {name}"] = choose({name: study.logits(name, "tokens", "ridge")})[0]
    return (
        [{"design": name, **figures(study, p, alone[SHIPPED])} for name, p in results.items()],
        [{"chosen": name, "folds": folds} for name, folds in Counter(chosen).most_common()],
        list(errors_by_run(study, nested, alone)),
    )


def put_in_card(scores):
    model = load_model("tig-ss304")
    model.card.scores["nested_cross_validation"] = scores
    (model.folder / CARD_FILE).write_text(model.card.model_dump_json(indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, choices=range(3, 28), default=9, metavar="3..27")
    parser.add_argument("--seed", type=int, default=0, help="of the folds and the random views")
    parser.add_argument("--cache", type=Path, help="a folder to keep; empty it if a design changes")
    parser.add_argument("--card", action="store_true", help="put the figures into tig-ss304's card")
    args = parser.parse_args()
    if not os.environ.get("WELD_DATA"):
        parser.error("set WELD_DATA to the folder of real recordings")
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.cache or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        tables = report(Study(folder, args.folds, args.seed))
    for rows in tables:
        print_rows(rows, as_json=False)
        print()
    if args.card:
        nested, shipped, *_ = tables[0]
        put_in_card({"folds": args.folds, "seed": args.seed, "likeliest_class": [nested, shipped]})


if __name__ == "__main__":
    main()
