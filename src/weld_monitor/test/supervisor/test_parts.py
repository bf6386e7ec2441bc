import pytest
from rig import Rig

from weld_monitor.core.decisions import Verdict
from weld_monitor.samples import Arc, Header
from weld_monitor.supervisor.kept_list import KeptList
from weld_monitor.supervisor.parts import Parts

SEAMS = ["a", "b", "c"]


def cell(seams=SEAMS):
    return Rig(seams=seams, bead={"enabled": False})


def weld(rig, part, seams, **faults):
    for seam in seams:
        rig.set(part=part, seam=seam).ignite().run(1.0, **faults).finish()
    return rig


def verdicts(rig):
    return [part for part in rig.supervisor.parts.take_summaries() if part.finished]


def test_a_part_is_ok_with_its_last_seam_in_any_order():
    rig = weld(cell(), "007", "cA")
    assert not verdicts(rig) and rig.command.last_part_verdict == Verdict.NONE
    (part,) = verdicts(weld(rig, "007", "b"))
    assert (part.part, part.result, len(part.welds)) == ("007", "ok", 3)
    command = rig.command
    assert (command.last_part, command.last_part_verdict) == ("007", Verdict.OK)
    assert command.part_verdicts == 1


def test_a_missing_seam_is_named_when_the_next_part_comes():
    rig = weld(weld(cell(), "1", "abc"), "2", "ac")
    part = verdicts(rig.set(part="3").run(0.1))[-1]
    assert (part.part, part.result, part.reason) == ("2", "not_ok", "seam b is missing")


def test_a_repeated_seam_withdraws_the_verdict_and_is_named():
    rig = weld(cell(), "1", "abc").set(seam="b").ignite()
    assert rig.command.last_part_verdict == Verdict.NONE
    rig.finish()
    assert (verdicts(rig)[-1].repeated, rig.command.last_part_verdict) == (
        ("seam b",),
        Verdict.NOT_OK,
    )


def test_a_rework_repairs_its_weld_even_after_another_part():
    rig = weld(weld(cell(), "1", "ac"), "1", "b", electrical={"current": 0.99})
    assert verdicts(rig)[-1].reason.startswith("seam b is not ok: current")
    part = verdicts(weld(weld(rig, "2", "abc"), "1", "b"))[-1]
    assert (part.part, part.result) == ("1", "ok")
    assert part.welds[-1].repairs == rig.welds[-1].repairs == 3


def test_a_good_stitch_does_not_repair_the_one_before():
    rig = cell([{"name": "s", "welds": 3}])
    weld(weld(rig, "1", "s", electrical={"current": 0.99}), "1", "ss")
    assert verdicts(rig)[-1].reason.startswith("weld 1 of seam s is not ok")


def test_the_weld_after_an_acknowledged_stop_repairs_that_pass():
    rig = weld(cell(["s", "s"]), "1", "s", vision={"burn_through": 0.99})
    assert rig.acknowledge()
    (part,) = verdicts(weld(rig, "1", "ss"))
    assert part.result == "ok" and [each.repairs for each in part.welds] == [0, 1, 0]


@pytest.mark.parametrize("seams", [[], ["a"]])
def test_a_part_with_a_seam_that_is_not_listed_is_not_decidable(seams):
    rig = weld(cell(seams), "1", "ax").set(part="2").run(0.1)
    assert verdicts(rig)[-1].result == "not_decidable"


def test_parts_without_serial_numbers_are_told_apart_by_their_seams():
    results = [part.reason for part in verdicts(weld(cell(), "", "abcacabc"))]
    assert results == ["", "seam b is missing", ""]


def test_each_type_of_part_needs_its_own_seams():
    rig = cell(["a", "b", {"name": "c", "part_type": "lid"}])
    assert [part.result for part in verdicts(weld(weld(rig, "1", "c"), "2", "ab"))] == ["ok", "ok"]


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("rest", ["abc", "bc"])
def test_a_restart_in_mid_part_never_gives_ok(tmp_path, damaged, rest):
    before = cell().set(part="1", seam="a").ignite()
    KeptList(tmp_path / "parts", "serials", str).save(before.supervisor.parts.serials)
    if damaged:
        (tmp_path / "parts").write_text("")
    rig = cell()
    rig.supervisor.parts = Parts(KeptList(tmp_path / "parts", "serials", str).restored)
    weld(weld(rig, "1", rest), "2", "abc")
    assert [part.result for part in verdicts(rig)] == ["not_decidable", "ok"]


def test_a_part_that_outlasts_the_monitor_is_not_decidable():
    rig = weld(weld(cell(), "1", "abc"), "2", "ab").set(arc=Arc.OFF)
    rig.supervisor.shut_down(Header())
    assert verdicts(rig)[-1].result == "not_decidable"
