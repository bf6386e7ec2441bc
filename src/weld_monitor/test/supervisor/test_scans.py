"""The scan after a weld, and a wall's layers, with made-up evidence."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from rig import SILENT, STEP_S, Rig

from weld_monitor.core.decisions import Phase, Verdict
from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.samples import Arc, Header
from weld_monitor.supervisor.kept_list import KeptList
from weld_monitor.supervisor.walls import WallTop

LENGTH_MM, SCAN_MM_S = 40.0, 40.0
SCANNER = {"scan": True, "z_down": True}
WALL = SCANNER | {"joint": "wall", "layer_height_mm": 1.5, "first_layer_mm": 2.5}
ALONE = {name: {"enabled": False} for name in ("vision", "sound", "electrical")}


class Cell(Rig):
    """It welds from x = 0 to 40 mm. Its profiler is silent between scans."""

    def __init__(self, bead=SCANNER, has_position=True, **sections):
        super().__init__(bead=bead, **sections)
        self.has_position = has_position

    def idle(self, seconds):
        return self.set(travel_speed_mm_s=0.0).run(seconds, bead=SILENT)

    def at(self, x_mm):
        return self.set(x_mm=x_mm, y_mm=0.0, z_mm=0.0) if self.has_position else self

    def weld(self, **senses):
        self.idle(0.3).set(arc=Arc.ON, travel_speed_mm_s=10.0)
        for step in range(round(LENGTH_MM / 10 / STEP_S)):
            self.at(step * STEP_S * 10).run(STEP_S, bead=SILENT, **senses)
        return self.set(arc=Arc.OFF).idle(0.5)

    def scan(self, way=(-10, 50), height_mm=2.5, bad_mm=(0, 0), blind_mm=(0, 0), **names):
        self.set(scan=True, travel_speed_mm_s=SCAN_MM_S, **names)
        scanned_mm = 0.0
        for start_mm, end_mm in pairwise(way):
            for step in range(round(abs(end_mm - start_mm) / SCAN_MM_S / STEP_S)):
                x_mm = start_mm + math.copysign(step * STEP_S * SCAN_MM_S, end_mm - start_mm)
                scanned_mm += STEP_S * SCAN_MM_S
                self.at(x_mm + 25).run(STEP_S, bead=SILENT)  # the laser is not at the torch
                seen = Evidence(Header(), "bead", Status.UNKNOWN, "no bead", job=self.job)
                seen = replace(seen, measures={SCANNED: scanned_mm})
                if 0 <= x_mm <= LENGTH_MM and not blind_mm[0] < x_mm < blind_mm[1]:
                    defects = {"undercut": 0.99 if bad_mm[0] < x_mm < bad_mm[1] else 0.01}
                    measures = {SCANNED: scanned_mm, "height_mm": height_mm}
                    seen = replace(seen, status=Status.OK, defects=defects, measures=measures)
                self.supervisor.on_evidence(seen, self.now_s)
        return self.set(scan=False).idle(0.3)

    def layers(self, *heights_mm, **names):
        for height_mm in heights_mm:
            self.set(**names).weld().scan(height_mm=height_mm)
        return self

    @property
    def results(self):
        return [each.result for each in self.welds]


@pytest.mark.parametrize("others", [{}, ALONE])
def test_the_verdict_waits_for_the_scan_and_the_permit_stands(others):
    cell = Cell(seams=["a"], **others).set(part="SN1", seam="a").weld().idle(20)
    command = cell.command
    assert not cell.welds and command.phase == Phase.SCAN and command.permit
    assert (command.verdict, command.last_verdict, command.part_verdicts) == (0, 0, 0)
    (weld,) = cell.scan().scan().welds
    assert weld.result == "ok" and weld.unseen_mm["bead"] < 1
    assert weld.length_mm == pytest.approx(LENGTH_MM, abs=0.5)
    assert all("bead" in each.judged_by for each in weld.seam_map if each.zone == "main")
    assert cell.command.last_part_verdict == Verdict.OK and cell.command.phase == Phase.IDLE


@pytest.mark.parametrize(("way", "direction"), [((-10, 50), "forward"), ((70, -5), "backward")])
def test_a_bad_scan_stops_the_next_layer_and_names_the_place(way, direction):
    cell = Cell().weld().scan(way, bad_mm=(10, 18))
    ((finding,), (scan,)) = cell.welds[0].findings, cell.welds[0].scans
    assert cell.results == ["not_ok"] and scan.direction == direction
    assert (finding.start_mm, finding.end_mm) == pytest.approx((10, 18), abs=1.2)
    assert finding.start_xyz_mm[0] == pytest.approx(10, abs=1.5)
    assert cell.command.latched and cell.command.cause == "undercut"
    assert cell.acknowledge() and cell.command.permit


def test_without_positions_the_recipe_gives_the_direction():
    limits = {"along": {"bead": {"height_mm": [[0, 2, 2.5, 3]]}}}
    unknown = Cell(has_position=False, **limits).weld().scan((50, -10)).welds[0]
    assert unknown.scans[0].direction == "unknown" and "scan_direction" in unknown.reason
    cell = Cell(has_position=False, procedure={"scan_direction": "backward"}, **limits)
    assert cell.weld().scan((50, -10)).weld().scan(height_mm=4).results == ["ok", "not_ok"]


@pytest.mark.parametrize(
    ("scan", "words"),
    [
        ({"way": (-10, 30)}, "mm of bead, and the weld is"),
        ({"way": (-10, -1)}, "found no bead"),
        ({"way": (-10, 20, -10)}, "strays"),
        ({"blind_mm": (15, 21)}, "judged only"),
    ],
)
def test_a_scan_that_covers_too_little_is_doubt(scan, words):
    cell = Cell().weld().scan(**scan)
    assert cell.results == ["not_decidable"] and words in cell.welds[0].reason
    assert cell.command.permit


def test_a_scan_there_and_back_counts():
    assert Cell().weld().scan((-10, 50, -10)).results == ["ok"]


@pytest.mark.parametrize(
    "instead",
    [
        lambda cell: cell.idle(6),
        lambda cell: cell.set(arc=Arc.ON).run(0.1),
        lambda cell: cell.set(part="SN2").idle(0.1),
        lambda cell: cell.scan(seam="b").idle(4),
        lambda cell: cell.welds.extend(cell.supervisor.shut_down(Header())[0]),
    ],
)
def test_a_weld_with_no_scan_is_never_ok_and_ends_once(instead):
    cell = Cell(supervisor={"scan_wait_s": 5}).set(part="SN1", seam="a").weld()
    instead(cell)
    assert cell.results == ["not_decidable"] and "bead needs one" in cell.welds[0].reason


def test_a_signal_that_is_stuck_on_starts_no_scan():
    cell = Cell(supervisor={"scan_wait_s": 3}).set(scan=True).weld().scan().idle(2)
    assert cell.results == ["not_decidable"] and not cell.welds[0].scans


def test_a_silent_profiler_is_a_sensor_fault_unless_it_is_optional():
    for required, result in (True, "not_decidable"), (False, "ok"):
        cell = Cell(SCANNER | {"required": required}).weld()
        cell.set(scan=True).idle(1).set(scan=False).idle(0.3)
        assert cell.results == [result] and cell.command.latched == required
        assert cell.welds[0].findings[0].sensor_fault


def test_a_stopped_weld_waits_for_no_scan():
    assert Cell().weld(vision={"burn_through": 0.99}).results == ["not_ok"]


def test_a_wall_must_grow_by_its_layer_height():
    cell = Cell(WALL).layers(2.5, 4.1, 5.5, 6.2, part="SN1")
    assert cell.results == ["ok", "ok", "ok", "not_ok"]
    assert [each.measures["layer_height_mm"] for each in cell.welds] == [2.5, 1.6, 1.4, 0.7]
    assert cell.command.latched and "0.70 mm, below its limit of 1.10 mm" in cell.command.reason
    assert Cell(WALL).layers(2.5, 2.6).results == ["ok", "not_ok"]
    assert Cell(WALL).layers(1.5).results == ["not_ok"]


def test_a_layer_on_an_unmeasured_wall_is_doubt():
    assert Cell(WALL).layers(7.0, 8.5).results == ["not_decidable", "ok"]
    assert Cell(WALL | {"previous_height_mm": 5.5}).layers(7.0).results == ["ok"]
    assert Cell(WALL).layers(2.5).weld().layers(5.5).results == ["ok", "not_decidable", "ok"]


@pytest.mark.parametrize(
    ("part", "height_mm", "result"),
    [
        ("SN1", 5.5, "ok"),
        ("SN1", 4.6, "not_ok"),
        ("SN1", 7.0, "not_decidable"),  # a layer was welded while the monitor was off
        ("", 5.5, "ok"),
        ("", 4.6, "not_decidable"),  # it may be another wall
    ],
)
def test_a_walls_height_outlasts_a_restart(tmp_path, part, height_mm, result):
    def kept():
        return KeptList(tmp_path / "walls", "walls", WallTop.from_row)

    kept().save(Cell(WALL).layers(2.5, 4.0, part=part).supervisor.walls.tops)
    restarted = Cell(WALL)
    restarted.supervisor.walls.restore(kept().restored)
    assert restarted.layers(height_mm, part=part).results == [result]


def test_a_glimpse_of_a_wall_gives_it_no_height():
    cell = Cell(WALL).layers(2.5).weld().scan((-10, 22), height_mm=3.2).layers(5.5)
    assert cell.results == ["ok", "not_decidable", "ok"]


def test_walls_are_told_apart_by_their_names_and_by_a_new_first_layer():
    in_turn, numbered = Cell(WALL), Cell(WALL)
    for number, height_mm in enumerate((2.5, 4.0) * 2):
        in_turn.layers(height_mm, seam="a").layers(height_mm, seam="b")
        numbered.layers(height_mm, seam=str(number % 2))
    assert set(in_turn.results + numbered.results) == {"ok"}
