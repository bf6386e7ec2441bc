from rig import recipe

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.app.teaching.usual_changes import learn_changes, scores, usual_changes
from weld_monitor.supervisor.changes import LIMIT, Change, Comparison

PLAN = supervisor_plan(Layout.of(recipe()), recipe())


def weld_with(percents, senses=("electrical", "bead")):
    """The first telltale of each sense changes by these."""
    return [
        Comparison(sense, block, 0, 0, [Change(PLAN.senses[sense].traits.telltales[0], 100, after)])
        for block, after in enumerate(100 + percent for percent in percents)
        for sense in senses
    ]


def test_it_takes_five_welds_and_two_senses():
    assert not usual_changes([weld_with([1])] * 4, PLAN)
    assert not usual_changes([weld_with([1], ["bead"])] * 5, PLAN)
    assert usual_changes([weld_with([0])] * 5, PLAN) == {
        "electrical": {"current_a": 0.7},
        "bead": {"width_mm": 0.4},
    }


def test_a_step_that_good_welds_have_is_left_room_for():
    stepped = weld_with([0] * 100 + [10])
    for welds in ([stepped] * 5, [stepped, *[weld_with([0] * 101)] * 4]):
        assert max(scores(stepped, PLAN, usual_changes(welds, PLAN))) < 0.7 * LIMIT


def test_each_seam_has_its_own():
    seen = {number: weld_with([1 if number < 5 else 3]) for number in range(13)}
    by_seam = [range(5), range(5, 10), range(10, 13)]
    lessons = Lessons({"seams": [{}, {}, {}]}, [], welds_by_seam=by_seam)
    learn_changes(lessons, recipe(), seen)
    calm, lively, few = lessons.content["seams"]
    widths = [
        one["supervisor"]["usual_changes_percent"]["bead"]["width_mm"] for one in (calm, lively)
    ]
    assert [round(width) for width in widths] == [1, 3]
    assert not few and "Faint defects pass" in lessons.notes["seams.2"][0]


def test_a_taught_recipe_stops_a_defect_that_is_within_every_limit(weld, tmp_path):
    options = ("--seconds", 6, "--sensors", "microphone,cell", "--waveform", "short_circuit")
    for seed in range(5):
        weld("simulate", "good", "-o", tmp_path / "good" / str(seed), "--seed", seed, *options)
    weld("simulate", "good", "-o", tmp_path / "new" / "a", "--seed", 10, *options)
    weld("simulate", "porosity", "--faint", "-o", tmp_path / "new" / "b", "--seed", 11, *options)
    start, job = tmp_path / "start.yaml", tmp_path / "job.yaml"
    start.write_text("supervisor: {usual_changes_percent: {bead: {width_mm: 1}}}")
    weld("teach", tmp_path / "good", "--recipe", start, "-o", job)
    assert load_recipe(job).supervisor.usual_changes_percent.keys() == {"electrical", "sound"}
    good, porous = weld("replay", tmp_path / "new", "--recipe", job, "--json").rows
    assert (good["result"], porous["result"]) == ("ok", "not_ok")
    assert "times its usual change" in porous["reason"]
