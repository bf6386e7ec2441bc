import pytest
from rig import Rig, recipe

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.decisions import Trims
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Arc
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.changes import ChangeWatch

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
    assert 1.0 < rig.seconds_to_stop(**at(electrical=95, sound=105)) < 2.2
    (finding,) = rig.finish().findings
    assert (finding.cause, finding.senses) == ("anomaly", ("electrical", "sound"))
    assert "electrical: current fell from 100 A to 95" in finding.detail
    assert "sound: separate clicks rose from 100 dB to 104" in finding.detail
    assert "against a limit of 4" in finding.detail


@pytest.mark.parametrize(
    "levels",
    [
        {"electrical": 50},
        {"electrical": 50, "sound": 102, "bead": 98},
        {"electrical": 50, "sound": 50},  # fewer separate clicks are no bad sign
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
    for step in range(200):
        time_s, level = step / 20, 100 if step < 100 else 110
        watch.note_trims(Trims() if step < 100 else trims, time_s)
        for sense in senses:
            watch.add(Reading(sense, time_s, time_s, {"current_a": level, "width_mm": level}))
        alarms += watch.alarms()
    return alarms, watch.alarms()


def test_an_alarm_ends_with_the_change():
    raised, left = alarms_after_a_step(["electrical", "bead"])
    assert raised and not left


def test_what_a_trim_does_is_no_change():
    assert not alarms_after_a_step(["electrical", "bead"], Trims(wire_feed_percent=5))[0]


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
