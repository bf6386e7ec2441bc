import shutil

import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.task import Task, replay
from weld_monitor.app.teaching.allowances import allowances, least_needs
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.app.teaching.teach import Request, teach
from weld_monitor.core.teaching import Sensitivity, Taught
from weld_monitor.sim.bag import write_bag
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import WeldProcess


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


def test_bad_welds_are_tried_and_change_nothing(weld, tmp_path):
    for seed in range(3):
        simulate(weld, "good", tmp_path / "good" / str(seed), seed, "--sensors", "profiler,cell")
    for scenario in ("burn_through", "profiler_loss"):
        simulate(weld, scenario, tmp_path / "bad" / scenario, 9, "--sensors", "profiler,cell")
    steps = []
    teach(Request([tmp_path / "good"], tmp_path / "a.yaml", workers=1), lambda *s: steps.append(s))
    assert {("learning", 3, 3), ("checking", 3, 3)} <= set(steps)
    words = ("teach", tmp_path / "good", "--json", "--bad")
    rows = weld(*words, tmp_path / "bad", "-o", tmp_path / "b.yaml").rows
    told = [(row["given_as"], row["result"], row["caught"]) for row in rows]
    assert told[2:] == [
        ("good", "ok", False),
        ("bad", "not_ok", True),
        ("bad", "not_decidable", False),
    ]
    assert "a groove at a toe" in [each["fault"] for each in rows[0]["detects"]]
    assert "Catches a groove at a toe from" in (tmp_path / "b.yaml").read_text()
    first, second = (load_recipe(tmp_path / name) for name in ("a.yaml", "b.yaml"))
    assert (first.bead, first.supervisor) == (second.bead, second.supervisor)  # on one core or all
    assert "as good and as bad" in weld(*words, tmp_path / "good", "-o", tmp_path / "c.yaml").err


def test_a_sense_that_catches_no_fault_does_not_vouch():
    lessons = Lessons({}, [])
    missed, caught = Sensitivity("a hole", None, "9 mm"), Sensitivity("a step", "1 mm", "9 mm")
    lessons.take("sound", Taught({}, sensitivities=[missed]))
    lessons.take("bead", Taught({}, sensitivities=[missed, caught]))
    assert lessons.content == {"sound": {"vouches": False}, "bead": {}}
    assert [note.split()[0] for note in lessons.warnings] == ["sound"]


@pytest.mark.parametrize(("start", "result"), [("", "ok"), ("max_unseen_mm: 3", "not_decidable")])
def test_a_torch_that_does_not_run_out_is_allowed_for(tmp_path, start, result):
    for seed in range(3):
        process = WeldProcess("good", seed, 5)
        process.end_s = process.seconds
        cell = SimulatedCell(process, seed, sensors=("profiler", "cell"))
        write_bag(cell, tmp_path / "good" / str(seed))
    (tmp_path / "start.yaml").write_text(f"bead: {{lag_mm: 10, {start}}}")
    recipe = tmp_path / "job.yaml"
    account = teach(Request([tmp_path / "good"], recipe, tmp_path / "start.yaml", workers=1))
    assert [each.result for each in account.good] == [result] * 3
    (replayed,) = replay(Task(tmp_path / "good" / "0", RecipeBook.load(recipe))).welds
    assert replayed.summary.result == result
    assert any("does not run out" in note for note in account.notes) == (result == "ok")
    assert not load_recipe(recipe).supervisor.model_fields_set - {"defect_holds_s"}


def test_only_what_is_needed_is_excused_and_with_a_margin():
    ignition, slack, ending = allowances(Recipe(), shortest_main_s=9)

    def count_ok(needs):
        return needs.get(ending, 0) >= 0.4 or needs.get(ignition, 0) >= 2

    assert least_needs([ignition, slack, ending], count_ok) == {ending: 0.75}
    assert least_needs([ignition, slack], count_ok) == {ignition: 2.5}
    assert least_needs([slack], count_ok) == {}
