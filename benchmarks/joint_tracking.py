"""A simulated joint that wanders by 2 mm and whose gap doubles, with and without the trims."""

import sys
from pathlib import Path

import numpy as np

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.cli.output import print_rows

sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))
from joint_loop import follow_joint
from wandering_joint import LAG_MM, LEAD_MM, NOMINAL, STANDOFF_MM, WanderingJoint

SEEDS = range(100, 105)
REINFORCEMENT_MM2 = 10.0
RANGES = {
    "travel_speed_percent": 20,
    "wire_feed_percent": 20,
    "torch_offset_mm": 3,
    "torch_height_mm": 2,
}
SENSES = {
    **{name: {"enabled": False} for name in ("vision", "sound", "electrical")},
    "bead": {"joint": "butt", "lag_mm": LAG_MM, "z_down": True},
    "ahead": {
        **{"kind": "bead", "joint": "groove", "lag_mm": -LEAD_MM, "z_down": True},
        **{"offset_mm": 0, "standoff_mm": STANDOFF_MM, "area_mm2": NOMINAL.area_mm2},
        "reinforcement_mm2": REINFORCEMENT_MM2,
    },
    "supervisor": {"default_reaction": "record"},
}


def weld(seed: int, trims: dict[str, int]) -> list[float]:
    joint = WanderingJoint(seed, reinforcement_mm2=REINFORCEMENT_MM2)
    recipe = Recipe.model_validate(SENSES | {"trims": trims})
    monitor = OfflineMonitor(RunSettings(RecipeBook(recipe)))
    steps = follow_joint(joint, monitor, "ahead", "profiler")
    places_mm, *errors = np.array([(joint.position_mm, *joint.errors()) for _ in steps]).T
    measures = monitor.welds[0][1].measures
    seen = (places_mm >= LEAD_MM) & (places_mm <= joint.length_mm - LAG_MM)
    true_percent = 100 + float(
        np.interp(np.linspace(*places_mm[seen][[0, -1]]), places_mm, errors[2]).mean()
    )
    reported = [measures[name] - 100 for name in ("least_fill_percent", "most_fill_percent")]
    worst = np.abs(errors).max(axis=1)
    return [*worst, max(map(abs, reported)), abs(measures["fill_percent"] - true_percent)]


def worst_of(trims: dict[str, int]) -> dict[str, object]:
    names = "offset_mm", "height_mm", "fill_percent", "reported_fill_percent", "report_error_points"
    worst = np.max([weld(seed, trims) for seed in SEEDS], axis=0)
    return {"loop": "closed" if trims else "open", **dict(zip(names, worst, strict=True))}


if __name__ == "__main__":
    print_rows([worst_of(RANGES), worst_of({})], as_json=False)
