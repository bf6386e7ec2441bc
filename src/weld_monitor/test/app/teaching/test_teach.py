import shutil

import pytest

from weld_monitor.app.recipe_file import load_recipe


def simulate(weld, scenario, bag, seed, *options):
    words = ("--seed", seed, "--setup", 4, "--seconds", 5, "--json", *options)
    return weld("simulate", scenario, "-o", bag, *words).rows[0]


def test_a_taught_recipe_passes_good_welds_and_stops_a_bad_one(weld, tmp_path):
    for seed in range(5):
        simulate(weld, "good", tmp_path / "good" / str(seed), 3000 + seed)
    (tmp_path / "first").mkdir()
    rows = weld("teach", tmp_path / "good", "-o", tmp_path / "first" / "job.yaml", "--json").rows
    assert [(row["odd"], row["result"]) for row in rows] == [([], "ok")] * 5

    recipe = shutil.move(tmp_path / "first", tmp_path / "moved") / "job.yaml"
    assert "false-stop" in recipe.read_text()
    assert 9 < load_recipe(recipe).bead.lag_mm < 12
    simulate(weld, "good", tmp_path / "new" / "a", 3010)
    onset_s = simulate(weld, "burn_through", tmp_path / "new" / "b", 3011)["fault_onset_s"]
    good, burnt = weld("replay", tmp_path / "new", "--recipe", recipe, "--json").rows
    assert (good["result"], burnt["result"]) == ("ok", "not_ok")
    assert burnt["stop_s"] > onset_s
    assert "exists" in weld("teach", tmp_path / "good", "-o", recipe).err


def test_an_odd_weld_is_named_and_absent_sensors_are_left_out(weld, tmp_path):
    for seed, scenario in enumerate(["good"] * 4 + ["lack_of_fusion"]):
        simulate(
            weld, scenario, tmp_path / "bags" / str(seed), 3020 + seed, "--sensors", "profiler,cell"
        )
    rows = weld("teach", tmp_path / "bags", "-o", tmp_path / "job.yaml", "--json").rows
    assert [bool(row["odd"]) for row in rows] == [False] * 4 + [True]
    recipe = load_recipe(tmp_path / "job.yaml")
    assert (recipe.vision.enabled, recipe.sound.enabled, recipe.bead.enabled) == (
        False,
        False,
        True,
    )


def test_too_few_welds_leave_nothing_behind(weld, tmp_path):
    simulate(weld, "good", tmp_path / "bag", 1, "--sensors", "cell")
    outcome = weld("teach", tmp_path / "bag", "-o", tmp_path / "job.yaml")
    assert (outcome.code, "at least five" in outcome.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]


@pytest.mark.parametrize(
    ("scenario", "defect"),
    [("misalignment", "misalignment"), ("lack_of_penetration", "peaked_bead")],
)
def test_a_taught_profiler_finds_shapes_that_no_limit_was_given_for(
    weld, tmp_path, scenario, defect
):
    for seed in range(3):
        simulate(weld, "good", tmp_path / "good" / str(seed), seed, "--sensors", "profiler,cell")
    weld("teach", tmp_path / "good", "-o", tmp_path / "job.yaml")
    simulate(weld, scenario, tmp_path / "bad", 9, "--sensors", "profiler,cell")
    (row,) = weld("replay", tmp_path / "bad", "--recipe", tmp_path / "job.yaml", "--json").rows
    assert defect in row["findings"]
