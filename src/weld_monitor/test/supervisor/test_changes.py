import pytest
from rig import Rig, recipe

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.decisions import Trims
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Arc, CellState
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.changes import Change, ChangeWatch, Comparison, joint_change
from weld_monitor.supervisor.steadiness import Steadiness

MEASURES = {"electrical": "current_a", "sound": "clicks_db", "bead": "width_mm"}
USUAL = {"usual_changes_percent": {sense: {name: 1.0} for sense, name in MEASURES.items()}}


def at(**levels):
    """Each sense's measure is 100 unless given."""
    return {sense: {"measures": {name: levels.get(sense, 100)}} for sense, name in MEASURES.items()}


def welding(seconds=4.0, lag_mm=0, **levels):
    rig = Rig(supervisor=USUAL, bead={"lag_mm": lag_mm})
    return rig.run(0.2).set(arc=Arc.ON).run(seconds, **at(**levels))


def test_two_small_changes_at_one_place_stop_the_weld_and_are_worded():
    rig = welding()
    assert 1.0 < rig.seconds_to_stop(**at(electrical=95, bead=95)) < 2.2
    (finding,) = rig.finish().findings
    assert (finding.cause, set(finding.senses)) == ("anomaly", {"electrical", "bead"})
    assert "electrical: current fell from 100 A to 95" in finding.detail
    assert "bead: width fell from 100 mm to 95" in finding.detail
    assert "against a limit of 4" in finding.detail


@pytest.mark.parametrize(
    "levels",
    [
        {"electrical": 50},
        {"electrical": 50, "sound": 102, "bead": 98},
        {"bead": 50, "sound": 50},  # fewer separate clicks are no bad sign
        {"electrical": 50, "sound": 200},  # a dip is heard too
    ],
)
def test_one_sense_alone_stops_nothing(levels):
    assert welding().seconds_to_stop(**at(**levels)) is None


def test_a_cell_that_differs_from_the_start_is_no_change():
    levels = {"electrical": 80, "sound": 130, "bead": 120}
    assert welding(10.0, **levels).command.permit


def test_a_brief_upset_in_every_sense_is_no_change():
    rig = welding().run(0.2, **at(electrical=50, sound=200, bead=50))
    assert rig.seconds_to_stop(**at()) is None


@pytest.mark.parametrize(("lag_mm", "stops"), [(60, True), (0, False)])
def test_the_profiler_counts_for_the_place_that_it_shows(lag_mm, stops):
    rig = welding(10.0, lag_mm).run(6.0, **at(electrical=95))
    assert rig.command.permit
    assert (rig.seconds_to_stop(**at(electrical=95, bead=95)) is not None) == stops


def alarms_after_a_step(senses, trims=Trims(), **sections):
    usual = {sense: {"current_a": 1.0, "width_mm": 1.0} for sense in senses}
    job = recipe(**sections).changed("supervisor", usual_changes_percent=usual)
    watch, alarms = ChangeWatch(supervisor_plan(Layout.of(job), job)), []
    steadiness = Steadiness(response_s=0.3)
    for step in range(200):
        time_s, level = step / 20, 100 if step < 100 else 90
        steadiness.follow(time_s, 0.05, CellState(), Trims() if step < 100 else trims)
        for sense in senses:
            measures = {"current_a": level, "width_mm": level}
            watch.add(Reading(sense, time_s, time_s, measures, True, steadiness.from_s))
        alarms += watch.alarms()
    return alarms, watch.alarms()


def test_an_alarm_ends_with_the_change():
    raised, left = alarms_after_a_step(["electrical", "bead"])
    assert raised and not left


def test_what_a_trim_does_is_no_change():
    assert not alarms_after_a_step(["electrical", "bead"], Trims(wire_feed_percent=5))[0]


@pytest.mark.parametrize(
    ("setting", "stops"),
    [
        ({"wire_feed_m_min": 7.6}, False),
        ({"travel_speed_mm_s": 10.5}, False),
        ({"wire_feed_m_min": 7.9}, True),
    ],
)
def test_what_a_new_setting_does_is_no_change(setting, stops):
    rig = Rig(supervisor=USUAL, bead={"lag_mm": 0}).run(0.2).set(arc=Arc.ON, wire_feed_m_min=8.0)
    rig.run(4.0, **at()).set(**setting)
    assert (rig.seconds_to_stop(**at(electrical=90, bead=90)) is not None) == stops


def score(**percents):
    """Of changes by these percents at one place, where each measure usually changes by 1%."""
    plan, comparisons, usual = supervisor_plan(Layout.of(recipe()), recipe()), [], {}
    for name, sense in plan.senses.items():
        own = [each for each in sense.traits.telltales if each.measure in percents]
        changes = [Change(each, 100, 100 + percents[each.measure]) for each in own]
        comparisons.append(Comparison(name, 0, 0, 0, changes))
        usual[name] = dict.fromkeys(percents, 1.0)
    return joint_change(comparisons, plan, usual)


def test_current_and_sound_add_up_only_in_what_is_not_the_arcs_level():
    assert score(current_a=-10, voltage_v=10, click_interval_ms=-10, clicks_db=10) == 3
    assert score(roughness_percent=10, click_interval_ms=10) == 3
    assert score(roughness_percent=10, clicks_db=10) == 6


def test_a_tack_is_no_change_of_the_beads_shape():
    assert score(instability_percent=10, width_mm=3, height_mm=6, toe_angle_deg=-3) == 3
    assert score(current_a=-10, width_mm=-3, height_mm=-6) == 3
    assert score(current_a=-10, width_mm=-3, height_mm=6) == 6


def test_two_senses_of_one_kind_count_as_one():
    assert not alarms_after_a_step(["bead", "root"], root={"kind": "bead"})[0]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("camera: {look_distance: 3}", "names 'camera', which is no sense"),
        ("bead: {widht_mm: 3}", "is not compared: use width_mm"),
        ("bead: {width_mm: 0}", "0.01"),
    ],
)
def test_a_wrong_entry_is_refused(tmp_path, entry, words):
    (tmp_path / "job.yaml").write_text(f"supervisor:\n  usual_changes_percent:\n    {entry}\n")
    with pytest.raises(InputError, match=words):
        load_recipe(tmp_path / "job.yaml")
