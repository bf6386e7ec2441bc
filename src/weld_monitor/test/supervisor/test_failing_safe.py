import math

import pytest
from rig import SILENT, Rig, recipe

from weld_monitor.evidence import Status
from weld_monitor.recipe_book import RecipeBook
from weld_monitor.samples import Arc
from weld_monitor.supervisor.latch_file import LatchFile
from weld_monitor.supervisor.machine import Cause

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
    LatchFile(path).save(cause)
    rig = Rig(latch=LatchFile(path).saved).run(1)
    assert (rig.command.permit, rig.command.reason) == (False, "a hole")
    path.write_bytes(b"")
    damaged = LatchFile(path)
    assert damaged.saved
    damaged.save(None)
    assert LatchFile(path).saved is None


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
