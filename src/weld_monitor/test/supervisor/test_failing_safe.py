import math

import pytest
from rig import SILENT, Rig, recipe

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Arc
from weld_monitor.supervisor.causes import Cause
from weld_monitor.supervisor.latch_file import LatchFile

BURN = {"burn_through": 1.0}


def test_the_permit_waits_for_each_required_sense():
    rig = Rig().run(5, sound=SILENT, electrical=SILENT)
    assert not any(command.permit for command in rig.commands)
    assert (rig.command.cause, rig.command.reason) == ("starting", "sound is silent")
    assert rig.run(0.1, electrical=SILENT).command.permit


def test_without_a_recipe_there_is_no_permit_but_advice():
    command = Rig(RecipeBook.load("")).run(1, bead=SILENT).command
    assert not command.permit
    assert "bead is silent" in command.reason
    assert "weld teach" in command.reason


@pytest.mark.parametrize(
    ("said", "within_s", "words"),
    [
        (SILENT, 0.25, "is silent"),
        ({"status": Status.BROKEN, "detail": "frozen"}, 0.25, "is broken (frozen)"),
        ({"humping": math.nan}, 0.25, "not a number"),
        ({"status": Status.UNKNOWN, "detail": "unfamiliar"}, 1.1, "unfamiliar"),
        ({"status": Status.BLINDED, "detail": "fogged"}, 1.1, "fogged"),
    ],
)
def test_a_failing_required_sense_is_a_sensor_fault(said, within_s, words):
    rig = Rig().ignite()
    assert rig.seconds_to_stop(vision=said) <= within_s
    assert (rig.command.cause, rig.command.latched) == ("sensor_fault", True)
    assert words in rig.command.reason
    assert rig.finish().result == "not_decidable"


def test_a_failing_optional_sense_degrades_the_record():
    rig = Rig(sound={"required": False}).ignite()
    assert rig.seconds_to_stop(3, sound=SILENT) is None
    weld = rig.finish()
    assert (weld.result, weld.degraded) == ("ok", ("sound",))


def test_losing_the_cell_stops_even_if_no_sense_knows_the_arc():
    deaf = {sense: {"arc": Arc.UNKNOWN, "status": Status.UNKNOWN} for sense in ("vision", "sound")}
    rig = Rig(electrical={"enabled": False}).ignite()
    assert rig.seconds_to_stop(cell=False, **deaf) < 0.4
    assert rig.command.latched
    assert rig.finish().result == "not_decidable"


def test_between_welds_a_fault_withholds_the_permit_and_latches_nothing():
    rig = Rig().run(1, vision={"status": Status.BLINDED})
    assert rig.command.permit
    assert not rig.run(1, vision=SILENT).command.permit
    assert rig.run(0.1).command.permit


def test_a_stop_clears_only_on_an_acknowledgement_after_its_cause():
    rig = Rig().ignite().run(1, vision=SILENT)
    assert not rig.acknowledge()
    rig.finish(vision=SILENT)
    assert not rig.acknowledge()
    assert not rig.run(5).command.permit
    assert rig.acknowledge()
    assert rig.command.permit


def test_a_latch_survives_a_restart_even_if_its_file_is_damaged(tmp_path):
    path, cause = tmp_path / "latch.json", Cause("burn_through", "a hole")
    LatchFile(path).save(cause, False, 0)
    rig = Rig(latch=LatchFile(path).restored).run(1)
    assert (rig.command.permit, rig.command.reason) == (False, "a hole")
    path.write_bytes(b"")
    damaged = LatchFile(path)
    assert damaged.restored
    damaged.save(None, False, 0)
    assert LatchFile(path).restored is None


def test_the_job_selects_the_recipe_between_welds():
    lenient = recipe(supervisor={"default_reaction": "record"})
    rig = Rig(RecipeBook(recipe(), {1: lenient, 2: recipe()}))
    assert rig.set(job=9).run(1).command.cause == "unknown_job"
    assert not rig.set(job=1).run(1).command.permit, "the senses still use the old recipe"
    rig.job = 1
    assert rig.ignite().set(job=2).run(1, vision=BURN).command.permit
    rig.finish()
    rig.job = 2
    assert not rig.ignite().run(1, vision=BURN).command.permit


def test_welding_an_unknown_job_is_recorded_as_not_decidable():
    rig = Rig(RecipeBook(recipe(), {1: recipe()})).set(job=9).ignite()
    assert rig.finish().result == "not_decidable"
    assert not any(command.permit for command in rig.commands)


NO_ARC = {
    "vision": {
        "status": Status.BLINDED,
        "detail": "the image is black",
        "arc": Arc.OFF,
    },
    "electrical": {"arc": Arc.OFF},
}
CAMERA_ALONE = {name: {"enabled": False} for name in ("bead", "sound", "electrical")}


@pytest.mark.parametrize("speed", [10.0, math.nan])
def test_a_short_gap_in_the_arc_stops(speed):
    rig = Rig().set(travel_speed_mm_s=speed).ignite().run(0.1, **NO_ARC).run(1)
    assert rig.command.permit
    assert rig.run(0.4, **NO_ARC).run(0.1).command.cause == "arc_lost"


@pytest.mark.parametrize(
    ("speed", "seam_mm", "result"),
    [
        (0.0, None, "ok"),
        (math.nan, 20, "ok"),
        (math.nan, None, "not_decidable"),
        (math.nan, 32, "not_decidable"),
        (10.0, None, "not_ok"),
    ],
)
def test_a_signal_may_outlast_the_arc_only_if_no_seam_goes_by(speed, seam_mm, result):
    rig = Rig(procedure={"seam_length_mm": seam_mm}).ignite().run(1)
    assert rig.set(travel_speed_mm_s=speed).run(1.2, **NO_ARC).finish(**NO_ARC).result == result


@pytest.mark.parametrize("said", [SILENT, {"status": Status.BROKEN}])
def test_losing_the_only_sense_that_knows_the_arc_is_no_end_of_the_weld(said):
    rig = Rig(**CAMERA_ALONE).run(1, cell=False).set(arc=Arc.ON).run(2, cell=False)
    rig.run(1, cell=False, vision=said)
    assert (rig.welds[0].result, rig.command.latched) == ("not_decidable", True)


def test_a_weld_of_the_wrong_length_is_never_ok():
    procedure = {"seam_length_mm": 30}
    assert Rig(procedure=procedure).ignite().finish().result == "not_decidable"
    assert Rig(procedure=procedure).ignite().run(4).finish().result == "not_decidable"
    assert Rig(procedure=procedure).ignite().run(2.1).seconds_to_stop(vision=BURN) < 1


@pytest.mark.parametrize("stalled_steps", [30, 150])
def test_a_stall_between_reading_and_deciding_does_not_split_the_weld(stalled_steps):
    rig = Rig().ignite()
    rig.steps += stalled_steps
    assert rig.decide().latched
    rig.run(1.0).finish()
    assert [weld.result for weld in rig.welds] == ["not_decidable"]


def test_a_weld_joined_by_the_senses_or_broken_off_in_a_stall_is_not_decidable():
    joined = Rig().set(arc=Arc.ON).run(0.1, cell=False).run(3)
    stalled = Rig().ignite()
    stalled.steps += 150
    assert [rig.finish().result for rig in (joined, stalled)] == ["not_decidable"] * 2


def test_a_travel_speed_of_zero_does_not_switch_the_profiler_off():
    rig = Rig(bead={"lag_mm": 10}).set(travel_speed_mm_s=0.0).ignite()
    assert rig.seconds_to_stop() < 5
    assert "travel speed" in rig.command.reason


def test_a_sense_that_is_still_starting_is_no_fault_when_the_arc_flickers():
    rig = Rig(electrical={"enabled": False}).set(arc=Arc.ON).run(0.04, cell=False, sound=SILENT)
    rig.run(0.02, cell=False, sound=SILENT, vision={"status": Status.UNKNOWN, "arc": Arc.UNKNOWN})
    assert rig.run(1, cell=False).command.permit
