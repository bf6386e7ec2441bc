"""A profiler that leads the torch, in a closed loop with the simulated joint."""

import numpy as np
import pytest
from joint_loop import follow_joint
from wandering_joint import LAG_MM, LEAD_MM, NOMINAL, STANDOFF_MM, WanderingJoint

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.bags.writer import BagWriter
from weld_monitor.core.decisions import Trims
from weld_monitor.messages import codec
from weld_monitor.samples import Profile

STEP_S = 0.04
OTHERS = {name: {"enabled": False} for name in ("vision", "sound", "electrical")}
LEADING = {"joint": "groove", "lag_mm": -LEAD_MM}
STEERING = {"offset_mm": 0, "standoff_mm": STANDOFF_MM, "area_mm2": NOMINAL.area_mm2}
RANGES = {
    "travel_speed_percent": 20,
    "wire_feed_percent": 20,
    "torch_offset_mm": 3,
    "torch_height_mm": 2,
}


def follow(joint, trims=RANGES, behind=None, **keys):
    """The weld's summary, the torch's largest errors, and the trims."""
    sections = {"bead": LEADING | STEERING | keys, "trims": trims} | (behind or {})
    monitor = OfflineMonitor(RunSettings(RecipeBook(Recipe.model_validate(OTHERS | sections))))
    errors, commanded = [], []
    for _ in follow_joint(joint, monitor, "profiler", "behind" if behind else ""):
        errors.append(joint.errors())
        commanded.append(monitor.command.trims)
    return monitor.welds[0][1], np.abs(errors).max(axis=0), commanded


@pytest.mark.parametrize("seed", range(2))
def test_the_torch_follows_a_wandering_joint_and_fills_it(seed):
    summary, (offset_mm, height_mm, fill_percent), _ = follow(WanderingJoint(seed), max_gap_mm=3.5)
    assert offset_mm < 0.2 and height_mm < 0.2 and fill_percent < 5
    assert not summary.measures
    # The joint was seen all along, but that says nothing of the weld.
    assert not summary.findings and "no sense has a model" in summary.reason


BEHIND = {
    "behind": {"kind": "bead", "joint": "butt", "lag_mm": LAG_MM, "z_down": True, "doubt_s": 5},
    "supervisor": {"default_reaction": "record"},
}


def test_a_second_profiler_reports_the_fill_that_the_trims_achieved():
    joint = WanderingJoint(0, length_mm=100, reinforcement_mm2=10)
    summary, (offset_mm, _, fill_percent), _ = follow(joint, behind=BEHIND, reinforcement_mm2=10)
    assert offset_mm < 0.2 and fill_percent < 5
    assert 95 < summary.measures["least_fill_percent"] < summary.measures["most_fill_percent"] < 105
    assert summary.measures["fill_length_mm"] == pytest.approx(100 - LEAD_MM - LAG_MM, abs=5)


def test_the_fill_falls_where_the_gap_grows_untrimmed():
    joint = WanderingJoint(0, length_mm=100, wander_mm=0, gap_growth=3, reinforcement_mm2=5)
    summary, _, _ = follow(joint, {}, BEHIND, reinforcement_mm2=5)
    # At 87.5 mm the gap is 4 mm, and the seam lies under the plates.
    true_percent = 100 * (NOMINAL.area_mm2 + 5) / (NOMINAL.area_mm2 + 5 + 2.5 * NOMINAL.depth_mm)
    assert summary.measures["least_fill_percent"] == pytest.approx(true_percent, abs=2)
    assert summary.measures["most_fill_percent"] == pytest.approx(100, abs=2)


def test_trims_keep_to_the_recipes_ranges():
    _, _, trims = follow(WanderingJoint(0, length_mm=80), {"torch_offset_mm": 0.5})
    assert max(abs(each.torch_offset_mm) for each in trims) == pytest.approx(0.5)
    assert not any(each.torch_height_mm or each.wire_feed_percent for each in trims)


def test_a_wide_gap_stops_the_weld_before_the_torch_gets_there():
    joint = WanderingJoint(0, length_mm=125, gap_growth=3)  # 2.4 mm wide at 55 mm
    summary, _, _ = follow(joint, max_gap_mm=2.4)
    (finding,) = summary.findings
    assert finding.cause == "gap_too_wide" and finding.start_mm == pytest.approx(55, abs=3)
    assert joint.position_mm < 45 and "above its limit of 2.4 mm" in finding.detail


def test_a_joint_that_was_not_seen_stops_the_weld():
    joint = WanderingJoint(0)
    joint.visible_mm = 50
    summary, _, _ = follow(joint)
    assert summary.findings[0].sensor_fault and 50 < joint.position_mm < 65


@pytest.mark.parametrize("bead", [{"joint": "groove"}, {"lag_mm": -5}, {"max_gap_mm": 2}])
def test_the_keys_of_a_groove_go_together(bead):
    with pytest.raises(ValueError, match="groove"):
        Recipe.model_validate({"bead": bead})


def test_teach_in_learns_the_joint_beside_a_trailing_profiler(weld, tmp_path):
    for seed in range(3):
        joint, bag = WanderingJoint(seed, 45, 0, 1), BagWriter(tmp_path / "good" / str(seed))
        rng, x = np.random.default_rng(seed), np.arange(200) * 0.12 - 12
        for step in range(110):
            cell, ahead = joint.step(STEP_S, Trims(), 5 <= step < 95)
            z = 100 - 2 * np.maximum(1 - (x / 4) ** 2, 0) + rng.normal(0, 0.01, 200)
            behind = Profile(ahead.header, x, z)
            for topic, sample in (
                ("/cell_state", cell),
                ("/ahead/profile", ahead),
                ("/profile", behind),
            ):
                type_name, data = codec.encode(sample)
                bag.write(topic, type_name, round(step * STEP_S * 1e9), data)
        bag.close()
    start, job = tmp_path / "start.yaml", tmp_path / "job.yaml"
    start.write_text("ahead: {kind: bead, joint: groove, lag_mm: -20}")
    outcome = weld("teach", tmp_path / "good", "--recipe", start, "-o", job)
    assert job.exists(), outcome.err
    ahead = load_recipe(job).sections["ahead"]
    assert (ahead.area_mm2, ahead.max_gap_mm) == pytest.approx((NOMINAL.area_mm2, 2.0), abs=0.15)
    (row,) = weld("replay", tmp_path / "good" / "0", "--recipe", job, "--json").rows
    assert row["result"] == "ok", row["reason"]
