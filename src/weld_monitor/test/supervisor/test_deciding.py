import math

import pytest
from rig import SILENT, Rig

from weld_monitor.core.decisions import Action, Phase, Trims, Verdict
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, Header

BURN = {"burn_through": 1.0}
DIRT = {"contamination": 0.9}


def test_a_good_weld_goes_through_its_phases_and_is_ok():
    rig = Rig().ignite().run(2)
    weld = rig.finish()
    phases = list(dict.fromkeys(command.phase for command in rig.commands))
    assert phases == [Phase.IDLE, Phase.IGNITION, Phase.MAIN, Phase.CRATER]
    assert (weld.result, rig.command.verdict) == ("ok", Verdict.OK)
    assert weld.length_mm == pytest.approx(30, abs=0.5)
    assert all(command.permit for command in rig.commands[5:])


def test_two_bad_frames_never_stop_and_three_do():
    rig = Rig().ignite()
    for _ in range(20):
        rig.run(0.04, vision=BURN).run(0.06)
    assert rig.command.permit
    assert rig.seconds_to_stop(vision=BURN) == pytest.approx(0.06)
    assert (rig.command.action, rig.command.cause) == (Action.STOP, "burn_through")
    assert "vision sees burn_through (p=1.00)" in rig.command.reason


def test_senses_that_agree_stop_sooner_than_either():
    senses = ({"vision": DIRT}, {"sound": DIRT}, {"vision": DIRT, "sound": DIRT})
    vision, sound, both = (Rig().ignite().seconds_to_stop(**said) for said in senses)
    assert both < min(vision, sound)


def test_an_electrical_symptom_hastens_a_stop_but_makes_none():
    symptom = {"current": 1.0}
    warned = Rig().ignite()
    assert warned.seconds_to_stop(electrical=symptom) is None
    assert warned.command.cause == "current"
    alone = Rig().ignite().seconds_to_stop(vision=DIRT)
    assert Rig().ignite().seconds_to_stop(vision=DIRT, electrical=symptom) < alone


def test_doubt_about_the_name_of_a_defect_still_stops():
    rig = Rig().ignite()
    assert rig.seconds_to_stop(vision={"humping": 0.49, "lack_of_fusion": 0.48}) < 0.5
    assert rig.command.cause == "humping"


def test_ignition_and_crater_are_judged_for_gross_defects_alone():
    def weld(ignition, crater):
        rig = Rig(procedure={"seam_length_mm": 20}).run(0.2).set(arc=Arc.ON)
        return rig.run(0.48, vision=ignition).run(1.6).run(0.4, vision=crater).finish().result

    assert [weld(DIRT, DIRT), weld(BURN, {}), weld({}, BURN)] == ["ok", "not_ok", "not_ok"]


@pytest.mark.parametrize(
    ("model", "score", "arc", "result"),
    [
        ("look-features", 3.0, Arc.ON, "not_ok"),
        ("look-features", 1.5, Arc.ON, "ok"),
        ("look-features", 3.0, Arc.UNKNOWN, "ok"),
        ("sim-vision", 3.0, Arc.ON, "ok"),
    ],
)
def test_a_taught_look_stops_an_ignition_only_far_beyond_its_limit(model, score, arc, result):
    odd = {"defects": {"anomaly": 1.0}, "measures": {"anomaly_score": score}, "arc": arc}
    rig = Rig(vision={"model": model}).run(0.2).set(arc=Arc.ON)
    assert rig.run(0.46, vision=odd).run(2).finish().result == result


@pytest.mark.parametrize(("lit_s", "cause"), [(0, "no_ignition"), (1, "arc_lost")])
def test_an_arc_that_no_sense_perceives_stops(lit_s, cause):
    dark = {
        "status": Status.BLINDED,
        "detail": "the image is black",
        "arc": Arc.OFF,
    }
    rig = Rig(vision={"doubt_s": 5}).run(0.2).set(arc=Arc.ON).run(lit_s)
    assert rig.seconds_to_stop(vision=dark, sound={"arc": Arc.OFF}, electrical={"arc": Arc.OFF}) < 2
    assert (rig.command.cause, rig.finish().result) == (cause, "not_ok")


def test_without_a_cell_the_sensors_find_each_weld():
    rig = Rig(electrical={"enabled": False})
    for _ in range(3):
        rig.set(arc=Arc.OFF).run(1, cell=False).set(arc=Arc.ON).run(2, cell=False)
    rig.set(arc=Arc.OFF).run(1, cell=False)
    assert [(weld.weld, weld.result) for weld in rig.welds] == [(1, "ok"), (2, "ok"), (3, "ok")]


def test_a_lone_camera_that_sees_something_strange_stops():
    off = {"enabled": False}
    rig = Rig(bead=off, sound=off, electrical=off)
    rig.run(2, cell=False, vision={"status": Status.UNKNOWN, "arc": Arc.UNKNOWN})
    assert (rig.command.cause, rig.command.latched) == ("sensor_fault", True)


def test_a_finding_of_the_profiler_is_placed_behind_the_torch():
    rig = Rig(bead={"lag_mm": 30}, supervisor={"reactions": {"undercut": "warn"}})
    rig.ignite().run(4).run(1, bead={"undercut": 1.0}).run(2)
    (finding,) = rig.set(arc=Arc.OFF).run(3.5).welds[-1].findings
    assert (finding.start_mm, finding.end_mm) == pytest.approx((20, 30), abs=0.5)


@pytest.mark.parametrize(
    ("reaction", "action", "cause", "result"),
    [
        ("record", Action.CONTINUE, "", "ok"),
        ("warn", Action.CONTINUE, "contamination", "not_ok"),
        ("adjust", Action.ADJUST, "contamination", "not_ok"),
        ("stop", Action.STOP, "contamination", "not_ok"),
    ],
)
def test_each_reaction(reaction, action, cause, result):
    trims = {"wire_feed_percent": 10, "remedies": {"contamination": 5}}
    rig = Rig(supervisor={"reactions": {"contamination": reaction}}, trims=trims)
    rig.ignite().run(2, vision=DIRT)
    assert (rig.command.action, rig.command.cause) == (action, cause)
    weld = rig.finish()
    assert (weld.result, [finding.cause for finding in weld.findings]) == (
        result,
        ["contamination"],
    )


def test_shadow_mode_records_the_stop_and_gives_none():
    rig = Rig(shadow=True, bead={"area_mm2": 10}, trims={"wire_feed_percent": 10})
    rig.ignite().run(2, bead={"measures": {"area_mm2": 8}}).run(1, vision=BURN)
    assert rig.command.reason.startswith("would stop: burn_through")
    assert rig.finish().stop_s == pytest.approx(3.06, abs=0.03)
    assert {(c.permit, c.latched, c.trims) for c in rig.commands} == {(True, False, Trims())}
    assert rig.ignite().finish().result == "ok"


def test_a_weld_that_was_not_seen_whole_is_not_decidable():
    joined = Rig().set(arc=Arc.ON).run(3).finish()
    tack = Rig().run(0.2).set(arc=Arc.ON).run(0.3).finish()
    (left,), _ = Rig().ignite().supervisor.shut_down(Header())
    flickering = Rig().ignite()
    for _ in range(30):
        flickering.run(0.06, vision={"status": Status.UNKNOWN}).run(0.14)
    welds = (joined, tack, left, flickering.finish())
    assert [weld.result for weld in welds] == ["not_decidable"] * 4
    assert all(math.isnan(weld.stop_s) and weld.reason for weld in welds)


@pytest.mark.parametrize(
    ("status", "defects", "verdict", "permit"),
    [
        (Status.OK, {"blowhole": 0.1}, Verdict.OK, True),
        (Status.OK, {"blowhole": 0.6}, Verdict.NOT_OK, False),
        (Status.UNKNOWN, {}, Verdict.NOT_DECIDABLE, True),
    ],
)
def test_a_round_seam_is_a_weld_of_its_own(status, defects, verdict, permit):
    rig = Rig(ring={"enabled": True, "required": False}).run(0.2)
    rig.supervisor.on_evidence(Evidence(Header(), "ring", status, "", defects), rig.now_s)
    rig.run(0.1, bead=SILENT)
    assert (rig.command.weld, rig.command.verdict, rig.command.permit) == (1, verdict, permit)


def test_lost_frames_do_not_delay_a_stop_yet_one_frame_never_makes_it():
    symptom = {"current": 1.0}
    rig = Rig().ignite().run(2, electrical=symptom).run(0.06, vision=SILENT, electrical=symptom)
    assert rig.run(0.02, vision=BURN, electrical=symptom).command.permit
    rig = Rig().ignite().run(0.06, vision=SILENT)
    assert rig.seconds_to_stop(vision=BURN) == pytest.approx(0.04)
