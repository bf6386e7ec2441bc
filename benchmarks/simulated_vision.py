"""Scores the simulated vision models on welds that they never saw.

All data here is simulated. An `unknown` counts as an error. Every fourth weld is 1280x1024.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.app.recipe_file import load_recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core import paths  # noqa: E402
from weld_monitor.core.evidence import GOOD, UNKNOWN  # noqa: E402
from weld_monitor.inference.image_model import ImageModel, Judgement  # noqa: E402
from weld_monitor.senses.vision.regions import cut_regions  # noqa: E402
from weld_monitor.sim.camera_sets import TASKS, weld_stills  # noqa: E402

# Of "Development of Defect Detection AI Model for Wire + Arc Additive Manufacturing Using High
# Dynamic Range Images", on its own real frames.
PUBLISHED = {"transfer": 99.7, "humping": 96.5}
STILLS = 8


def outcomes(task: str, folder: Path, seeds: range) -> Iterator[tuple[int, str, Judgement]]:
    model, recipe_file = ImageModel(folder), paths.MODELS / f"sim-{task}" / "recipe.yaml"
    regions = (load_recipe(recipe_file) if recipe_file.exists() else Recipe()).vision.regions
    for seed in seeds:
        size = (1280, 1024) if seed // len(TASKS[task]) % 4 == 0 else (320, 256)
        for truth, pixels in weld_stills(task, seed, STILLS, size):
            for judgement in model.judge([crop.pixels for crop in cut_regions(pixels, regions)]):
                yield seed, truth, judgement


def summary(task: str, name: str, own: list[tuple[int, str, Judgement]]) -> dict[str, object]:
    wrong = [(seed, truth, one.label) for seed, truth, one in own if one.label != truth]
    return {
        "model": f"sim-{task}",
        "class": name,
        "images": len(own),
        "accuracy_percent": 100 * (1 - len(wrong) / len(own)),
        "published_percent": PUBLISHED.get(task) if name == "all" else None,
        "unknown": sum(label == UNKNOWN for _, _, label in wrong),
        "called_good": sum(label == GOOD for _, _, label in wrong),
        "anomalous": sum(one.anomaly > 1 for _, _, one in own),
        "welds_with_errors": len({seed for seed, _, _ in wrong}),
        "most_in_a_weld": max(Counter(seed for seed, _, _ in wrong).values(), default=0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=TASKS, action="append")
    parser.add_argument("--welds", type=int, default=360)
    parser.add_argument("--first-seed", type=int, default=60_000)
    parser.add_argument("--models", type=Path, default=paths.MODELS, help="the folder of sim-*")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    rows = []
    for task in args.task or TASKS:
        seeds = range(args.first_seed, args.first_seed + args.welds)
        found = list(outcomes(task, args.models / f"sim-{task}", seeds))
        rows.append(summary(task, "all", found))
        for name in sorted({truth for _, truth, _ in found}):
            rows.append(summary(task, name, [one for one in found if one[1] == name]))
    print_rows(rows, args.json)


if __name__ == "__main__":
    main()
