"""A weld is ok only where it was welded, and seen in time."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_welds import trial
from rig import SILENT, Rig
from scripted_cell import END_S, START_S, Script

from weld_monitor.core.decisions import Verdict
from weld_monitor.core.evidence import UNJUDGED, Evidence, Status
from weld_monitor.samples import Arc, Header

BURN = {"burn_through": 1.0}
FOGGED = {"status": Status.BLINDED, "detail": "fogged", "arc": Arc.UNKNOWN}


def played(sense="vision", sensor=None, **script):
    """The only weld of a script, and the last command."""
    script = Script(**script)
    vars(script.sensors[sense]).update(sensor or {})
    rig = script.play()
    (weld,) = rig.welds
    return weld, rig.command


def zones(weld):
    return [stretch.zone for stretch in weld.seam_map]


@settings(max_examples=80)
@given(st.integers(0, 100_000))
def test_no_mix_of_faults_passes_a_bad_or_unseen_weld_or_fails_a_good_one(seed):
    assert not trial(seed).is_wrong


def test_the_map_covers_the_seam_without_a_gap():
    weld, _ = played()
    edges = [(stretch.start_mm, stretch.end_mm) for stretch in weld.seam_map]
    assert [start for start, _ in edges[1:]] == [end for _, end in edges[:-1]]
    assert (edges[0][0], edges[-1][1]) == pytest.approx((0, weld.length_mm), abs=0.1)
    main = [stretch for stretch in weld.seam_map if stretch.zone == "main"]
    assert {stretch.judged_by for stretch in main} == {("vision", "bead", "sound", "electrical")}
    assert (weld.result, max(weld.unseen_mm.values()) < 1) == ("ok", True)


@pytest.mark.parametrize("off", [(0, END_S), (3.0, END_S), (2.0, 2.17)])
def test_an_arc_that_the_senses_find_is_judged_whatever_the_signal_says(off):
    start_s = max(off[0], 1.0) + 0.02
    weld, command = played(
        signal_off=[off], defect=("burn_through", "vision", start_s, start_s + 0.12)
    )
    assert (weld.result, command.cause) == ("not_ok", "burn_through")


def test_a_signal_that_stays_off_is_a_fault():
    weld, command = played(signal_off=[(0, END_S)])
    assert (weld.result, command.latched) == ("not_decidable", True)
    assert "arc signal has been off" in command.reason


def test_a_piece_of_seam_that_the_cell_never_signalled_is_not_ok():
    weld, _ = played(signal_off=[(0, END_S)], arc_out=[(START_S + 1.3, END_S)])
    assert (weld.result, "signal stayed off" in weld.reason) == ("not_decidable", True)


def test_a_signal_may_fall_for_the_crater_fill():
    weld, _ = played(
        signal_off=[(END_S - 1.8, END_S)],
        standing=[(END_S - 1.8, END_S)],
        sections={"bead": {"enabled": False}},
    )
    assert (weld.result, "crater" in zones(weld)) == ("ok", True)


@pytest.mark.parametrize("mistaken", ["vision", "electrical", "sound"])
def test_one_mistaken_sense_begins_no_weld(mistaken):
    """A lit but idle cell, a source's held value, and a neighbour's arc."""
    rig = Rig().run(5, **{mistaken: {"arc": Arc.ON}})
    assert (rig.command.weld, rig.command.permit) == (0, True)


@pytest.mark.parametrize(
    ("lit_s", "defects", "result"), [(0.3, {}, "ok"), (1, {}, "not_decidable"), (1, BURN, "not_ok")]
)
def test_a_cell_whose_signal_and_readings_fall_together_does_not_outvote_the_camera(
    lit_s, defects, result
):
    off = {"enabled": False}
    rig = Rig(bead=off, sound=off).ignite().set(arc=Arc.OFF).run(0.3, vision={"arc": Arc.ON})
    rig.run(lit_s - 0.3, vision={"arc": Arc.ON, "defects": defects})
    assert rig.finish().result == result


def test_an_arc_that_is_only_heard_does_not_overrule_the_signal():
    off = {"enabled": False}
    assert Rig(vision=off, electrical=off).run(5, sound={"arc": Arc.ON}).command.weld == 0


@pytest.mark.parametrize(
    ("defect", "result"),
    [
        (("burn_through", "vision", START_S, START_S + 0.1), "not_ok"),
        (("burn_through", "vision", END_S - 0.06, END_S), "not_ok"),
        (("contamination", "vision", END_S - 0.15, END_S), "not_decidable"),
        (("contamination", "vision", END_S - 0.02, END_S), "ok"),
        (("undercut", "bead", END_S - 0.6, END_S), "not_ok"),
    ],
)
def test_defects_at_the_ends(defect, result):
    assert played(defect=defect)[0].result == result


def test_a_recipe_may_excuse_an_odd_ending():
    defect = ("anomaly", "vision", END_S - 0.15, END_S)
    assert played(defect=defect, sections={"supervisor": {"ending_s": 0.2}})[0].result == "ok"


@pytest.mark.parametrize(("ending_s", "result"), [(0, "not_decidable"), (0.75, "ok")])
def test_a_recipe_may_excuse_a_fade_that_the_camera_cannot_judge(ending_s, result):
    off = {"enabled": False}
    rig = Rig(bead=off, sound=off, supervisor={"ending_s": ending_s}).ignite().run(2)
    rig.run(0.5, vision={"status": Status.UNKNOWN, "detail": "the arc is fading"})
    assert rig.finish().result == result


@pytest.mark.parametrize(("allowed_mm", "result"), [(2, "not_decidable"), (11, "ok")])
def test_an_end_that_the_laser_never_reaches_is_stated(allowed_mm, result):
    weld, command = played(runs_out=False, sections={"bead": {"max_unseen_mm": allowed_mm}})
    assert (weld.result, command.permit) == (result, True)
    assert weld.unseen_mm["bead"] == pytest.approx(10, abs=0.5)
    assert "bead" not in [s for s in weld.seam_map if s.zone == "main"][-1].judged_by


def test_the_verdict_waits_for_a_torch_that_pauses_before_it_runs_out():
    rig = Rig(bead={"lag_mm": 10}).ignite().run(2).set(arc=Arc.OFF, travel_speed_mm_s=0.0).run(1)
    assert not rig.welds
    assert rig.set(travel_speed_mm_s=10.0).run(1.2).welds[0].result == "ok"


@pytest.mark.parametrize(
    "script",
    [
        {"arc_out": [(START_S, START_S + 1.4)]},
        {"arc_out": [(START_S, START_S + 1.4)], "reports_speed": False},
        {"arc_out": [(1.5 + n / 2, 1.66 + n / 2) for n in range(6)]},
        {"arc_out": [(END_S - 1.4, END_S)], "reports_speed": False},
    ],
)
def test_unwelded_seam_does_not_count_as_welded(script):
    for procedure in {}, {"seam_length_mm": 40}:
        weld, _ = played(**script, sections={"bead": {"max_unseen_mm": 11}, "procedure": procedure})
        assert (weld.result != "ok", "unwelded" in zones(weld)) == (True, True)


def test_a_neighbour_that_is_heard_does_not_excuse_a_late_arc():
    late = {"arc_out": [(START_S, START_S + 0.4)], "signal_off": [(START_S, START_S + 0.04)]}
    weld, _ = played("sound", {"wrong_arc": Arc.ON}, **late)
    assert (weld.result, "s late" in weld.reason) == ("not_decidable", True), weld.reason


def test_a_torch_that_waits_for_a_late_arc_loses_nothing():
    waiting = [(START_S, START_S + 1.2)]
    assert played(arc_out=waiting, standing=waiting)[0].result == "ok"


@pytest.mark.parametrize(
    ("sensor", "words"),
    [
        ({"delay_s": 1.2}, "saw the ignition"),
        ({"delay_s": 1.2, "stamps": "zero"}, "saw the ignition"),
        ({"falling_behind": 0.2}, "behind, by its stamps"),
        ({"slow": (0, math.inf)}, "vision judged only"),
        ({"slow": (3.0, math.inf)}, "vision judged only"),
        ({"blinded": (2.0, 2.4)}, "vision judged only"),
    ],
)
def test_a_camera_that_is_late_or_slow_has_not_seen_the_seam(sensor, words):
    weld, _ = played(sensor=sensor)
    assert (weld.result, words in weld.reason) == ("not_decidable", True), weld.reason


def test_a_camera_that_is_a_little_late_is_waited_for():
    late = {"delay_s": 0.4}
    assert played(sensor=late)[0].result == "ok"
    defect = ("contamination", "vision", END_S - 0.45, END_S)
    assert played(sensor=late, defect=defect)[0].result == "not_ok"


@pytest.mark.parametrize("stamps", ["zero", "offset", "step_back", "step_on"])
@pytest.mark.parametrize("sense", ["vision", "bead", "sound"])
def test_wrong_stamps_are_harmless(sense, stamps):
    assert played(sense, {"stamps": stamps})[0].result == "ok"


def test_a_required_source_that_measures_no_arc_has_judged_nothing():
    rig = Rig(electrical={"required": True}).run(0.2).set(arc=Arc.ON)
    weld = rig.run(3, electrical={"arc": Arc.OFF}).finish()
    assert (weld.result, weld.reason.startswith("electrical judged only 0%")) == (
        "not_decidable",
        True,
    )


def test_a_sense_that_can_find_no_fault_does_not_make_a_weld_ok():
    off = {"enabled": False}
    rig = Rig(vision={"vouches": False}, bead=off, sound={"required": False}, electrical=off)
    assert rig.ignite().run(2).finish().result == "ok"
    assert rig.ignite().run(2, sound=SILENT).finish().result == "not_decidable"


def test_a_flickering_signal_does_not_reset_the_doubt_of_a_fogged_lens():
    off = {"enabled": False}
    rig = Rig(bead=off, sound=off, electrical=off).run(0.2)
    for _ in range(3):
        rig.set(arc=Arc.ON).run(0.88, vision=FOGGED).set(arc=Arc.OFF).run(0.02, vision=FOGGED)
    assert (rig.command.cause, rig.command.latched) == ("sensor_fault", True)


def test_doubt_adds_up_over_short_welds_and_a_stop_clears_it():
    rig = Rig().run(0.2)
    for _ in range(3):
        rig.set(arc=Arc.ON).run(0.9, vision=FOGGED).finish(vision=FOGGED)
    assert rig.command.latched
    assert rig.acknowledge()
    assert rig.ignite().run(1).finish().result == "ok"


def test_a_job_that_changes_in_mid_weld_is_not_ok():
    weld, _ = played(job_changes_s=2.0)
    assert (weld.result, weld.reason) == (
        "not_decidable",
        "the job changed from 1 to 2 in mid-weld",
    )


def test_a_change_of_job_counts_without_a_table_of_jobs_unless_the_torch_stands():
    weld = Rig().set(job=1).ignite().set(job=2).run(1).finish()
    assert (weld.result, weld.reason) == (
        "not_decidable",
        "the job changed from 1 to 2 in mid-weld",
    )
    rig = Rig().set(job=1, arc=Arc.OFF).run(0.2).set(arc=Arc.ON).run(0.3).set(job=2).run(3)
    rig.set(travel_speed_mm_s=0.0).run(0.1).set(job=3).run(0.3)
    assert rig.set(arc=Arc.OFF, travel_speed_mm_s=10.0).run(2).welds[-1].result == "ok"


@pytest.mark.parametrize(("gap_s", "result"), [(0.3, "not_decidable"), (1.0, "ok")])
def test_with_a_camera_alone_a_short_gap_does_not_make_two_good_welds(gap_s, result):
    rig = Rig(**{name: {"enabled": False} for name in ("bead", "sound", "electrical")})
    dark = {"status": Status.BLINDED, "detail": "dark", "arc": Arc.OFF}
    for dark_s, lit_s in (0.2, 2), (gap_s, 2), (1, 0):
        rig.run(dark_s, cell=False, vision=dark).run(lit_s, cell=False, vision={"arc": Arc.ON})
    assert [weld.result for weld in rig.welds] == [result, result]
    assert rig.command.permit


@pytest.mark.parametrize(("measures", "result"), [({}, "ok"), ({UNJUDGED: 0.5}, "not_decidable")])
def test_a_defect_that_is_only_recorded_hides_no_doubt(measures, result):
    rig = Rig(supervisor={"reactions": {"humping": "record"}}).ignite()
    rig.run(2, vision={"defects": {"humping": 1.0}, "measures": measures})
    assert rig.run(1).finish().result == result


@pytest.mark.parametrize(("early_s", "result"), [(0.1, "ok"), (0.6, "not_decidable")])
def test_a_job_that_changes_as_the_signal_falls_may_have_welded_the_rest(early_s, result):
    weld, _ = played(signal_off=[(END_S - early_s, END_S)], job_changes_s=END_S - early_s)
    assert weld.result == result


def test_the_suspicion_of_a_silent_sense_lapses():
    rig = Rig(bead={"required": False}).ignite().run(0.2, bead=BURN)
    assert rig.run(2, bead=SILENT).run(0.02, bead=SILENT, vision=BURN).command.permit


def test_the_last_verdict_outlasts_the_start_of_the_next_weld():
    rig = Rig(supervisor={"default_reaction": "warn"}).set(seam="1").ignite().run(1, vision=BURN)
    rig.run(0.5).set(arc=Arc.OFF).run(0.06).set(arc=Arc.ON, seam="2").run(1)
    assert (rig.command.weld, rig.command.verdict) == (2, Verdict.NONE)
    assert (rig.command.last_weld, rig.command.last_verdict) == (1, Verdict.NOT_OK)


def test_a_command_carries_each_verdict_when_a_ring_follows_a_weld():
    rig = Rig(ring={"enabled": True, "required": False}).ignite().run(1).set(arc=Arc.OFF)
    rig.supervisor.on_evidence(Evidence(Header(), "ring", Status.OK, "", {"gap": 1.0}), rig.now_s)
    carried = {(each.last_weld, each.last_verdict) for each in rig.run(1).commands}
    assert carried == {(0, Verdict.NONE), (1, Verdict.OK), (2, Verdict.NOT_OK)}


def test_files_that_lack_a_required_sensor_are_judged_by_the_rest_and_never_ok():
    def weld(**said):
        rig = Rig()
        rig.supervisor.expect_whole_weld()
        return rig.set(arc=Arc.ON).run(3, sound=SILENT, **said).finish(sound=SILENT)

    clean = weld()
    assert (clean.result, math.isnan(clean.stop_s)) == ("not_decidable", True)
    assert clean.reason == "the recipe requires sound, which gave nothing"
    assert weld(vision=BURN).reason.startswith("burn_through")


def test_a_cell_that_denies_the_arc_with_all_its_readings_does_not_keep_the_permit():
    off = {"enabled": False}
    rig = Rig(bead=off, sound=off).run(1)
    assert rig.seconds_to_stop(vision={"arc": Arc.ON}) == pytest.approx(1.5, abs=0.1)
    assert (rig.command.cause, rig.run(0.1).command.permit) == ("sensor_fault", True)
