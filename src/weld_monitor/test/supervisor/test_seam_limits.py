from dataclasses import replace

import pytest
from rig import SILENT, Rig

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Arc

NO_BEAD = {"enabled": False}
RAMP = {"electrical": {"current_a": [[0, 90, 100, 110], [40, 180, 200, 220]]}}


class SeamRig(Rig):
    """Its senses follow the command to each seam, as their runners do."""

    def _evidence(self, sense, said):
        entry = self.command.seam_entry if self.commands else 0
        return replace(super()._evidence(sense, said), seam_entry=entry)


def amps(value):
    return {"measures": {"current_a": value}}


def test_a_reason_gives_the_value_the_limit_and_the_place():
    rig = Rig(along=RAMP, bead=NO_BEAD).run(0.2).set(arc=Arc.ON).run(2.0, electrical=amps(105))
    weld = rig.finish()
    assert weld.result == "not_ok"
    assert (
        weld.reason
        == "current at 6.9 mm: electrical: current 105 A, below its limit of 111 A at 9 mm"
    )


def test_limits_on_a_measure_that_never_comes_leave_a_doubt():
    weld = Rig(along=RAMP, bead=NO_BEAD).ignite().run(1.0).finish()
    assert weld.result == "not_decidable" and "gave no current_a" in weld.reason


@pytest.mark.parametrize("late_s", [0.0, 0.1])
def test_a_name_that_comes_with_the_arc_or_just_after_chooses_the_limits(late_s):
    seams = [{"name": "a", "procedure": {"seam_length_mm": 80}}, {"name": "b", "along": RAMP}]
    rig = SeamRig(seams=seams, bead=NO_BEAD).set(seam="a").run(0.3).set(arc=Arc.ON).run(late_s)
    weld = rig.set(seam="b").run(0.9, electrical=amps(108)).finish()
    assert (weld.seam, weld.result) == ("b", "ok")
    assert all(command.permit for command in rig.commands[10:])


def test_an_unlisted_seam_is_not_judged_by_the_limits_of_the_one_before():
    rig = SeamRig(seams=[{"name": "a", "along": RAMP}], bead=NO_BEAD).set(seam="x").run(0.3)
    assert rig.command.seam_entry == 1
    weld = rig.set(arc=Arc.ON).run(2.0, electrical=amps(300)).finish()
    assert (weld.result, weld.findings) == ("not_decidable", ())


def test_evidence_by_another_seams_limits_judges_nothing():
    rig = Rig(seams=[{"name": "a", "supervisor": {"hold_s": 0.3}}], bead=NO_BEAD).set(seam="a")
    assert rig.ignite().run(1.0).finish().result == "not_decidable"


@pytest.mark.parametrize(
    ("seconds", "senses", "result"),
    [
        (0.3, {}, "ok"),
        (0.3, {"vision": {"contamination": 0.9}}, "not_ok"),
        (0.3, {"sound": {"anomaly": 0.9}}, "ok"),
        (0.1, {}, "not_decidable"),
        (1.0, {}, "not_decidable"),
    ],
)
def test_a_tack_is_judged_as_a_whole(seconds, senses, result):
    rig = Rig(procedure={"tack_s": 0.3}).run(0.3).set(arc=Arc.ON).run(seconds, **senses)
    assert rig.finish().result == result


def test_a_tack_that_the_camera_missed_is_not_ok():
    rig = Rig(procedure={"tack_s": 0.3}).run(0.3).set(arc=Arc.ON).run(0.14)
    assert rig.run(0.16, vision=SILENT).finish().result == "not_decidable"


def test_as_short_an_arc_is_not_ok_where_no_tack_is_due():
    assert Rig(bead=NO_BEAD).run(0.3).set(arc=Arc.ON).run(0.3).finish().result == "not_decidable"


@pytest.mark.parametrize(
    ("stitches", "reason"),
    [
        ("xxx", ""),
        ("x-x", "the stitch from 30 to 50 mm is missing"),
        ("xx-", "the stitch from 60 to 80 mm is missing"),
    ],
)
def test_stitches_with_the_signal_off_between_them_are_one_weld(stitches, reason):
    procedure = {"seam_length_mm": 80, "gaps_mm": [[20, 30], [50, 60]]}
    rig = Rig(procedure=procedure, bead=NO_BEAD).run(0.3)
    for stitch in stitches:
        rig.set(arc=Arc.ON if stitch == "x" else Arc.OFF).run(2.0).set(arc=Arc.OFF).run(1.0)
    assert rig.welds[0].reason == reason
    assert all(weld.result == "ok" for weld in rig.welds) == (stitches == "xxx")


def test_trims_follow_the_nominal_area_at_each_place():
    along = {"bead": {"area_mm2": [[0, 5, 10, 30], [40, 5, 10, 30], [41, 5, 12, 30]]}}
    rig = Rig(along=along, trims={"wire_feed_percent": 10}, bead={"area_mm2": 11.0})
    area = {"measures": {"area_mm2": 10.0}}
    assert rig.ignite().run(3.0, bead=area).command.trims.wire_feed_percent == 0
    assert rig.run(3.0, bead=area).command.trims.wire_feed_percent > 3


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "procedure: {seam_lenght_mm: 8}",
            r":4: seams.1.procedure.seam_lenght_mm .*'seam_length_mm'",
        ),
        (
            "electrical: {min_current_a: 90 A}",
            r":4: seams.1.electrical.min_current_a .*bare number",
        ),
        ("procedur: {tack_s: 1}", "the nearest is 'procedure'"),
        ("bead: {enabled: false}", "the same for all seams"),
        ("procedure: {process: laser}", "use one of mig_mag"),
        ("procedure: {gaps_mm: [[5, 9]]}", "give seam_length_mm"),
        ("along: {electrical: {amps: [[0, 1, 2, 3]]}}", "use current_a"),
        ("along: {electrical: {current_a: [[0, 3, 2, 1]]}}", "lowest, nominal, highest"),
    ],
)
def test_a_wrong_seam_is_refused_with_its_place(tmp_path, entry, message):
    (path := tmp_path / "job.yaml").write_text(f"seams:\n  - a\n  - name: b\n    {entry}\n")
    with pytest.raises(InputError, match=message):
        load_recipe(path)


def test_a_seam_is_read_as_users_type_it(tmp_path):
    text = "procedure: {process: CMT}\nseams:\n  - Name: 007\n    Procedure:\n      tack_s: 0,4\n"
    (path := tmp_path / "job.yaml").write_text(text)
    recipe = load_recipe(path)
    procedure = recipe.for_seam(recipe.seams[0]).procedure
    assert (procedure.process, procedure.tack_s) == ("cmt", 0.4)
