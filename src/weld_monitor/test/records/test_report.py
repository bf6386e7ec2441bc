import base64
import csv
import gzip
import re

import cv2
import numpy as np
import pytest
from records.scripted_weld import Cell, make_recorder, recipe

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import jpeg
from weld_monitor.records.charts import thinned
from weld_monitor.records.record import read_record, read_steps
from weld_monitor.records.report import write_reports
from weld_monitor.records.weld_page import render_weld


@pytest.fixture
def cell(tmp_path):
    return Cell(make_recorder(recipe(), tmp_path / "records", synchronous=True))


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_writes_reports_an_index_and_tables(weld, cell):
    cell.weld()
    cell.weld(4, stop_s=3.0)
    root = cell.recorder.folder
    assert weld("report", root, "--json").rows[0]["index"] == str(root / "index.html")
    good, bad = table(root / "welds.csv")
    assert (good["result"], good["stop_mm"], good["bead.width_mm"]) == ("ok", "", "8.0")
    assert (bad["result"], bad["stop_mm"], bad["causes"]) == ("not_ok", "30.0", "burn_through")
    assert [row["start_mm"] for row in table(root / "findings.csv")] == ["28.0"]
    assert f'href="./{bad["report"]}"' in (root / "index.html").read_text()
    page = (root / bad["report"]).read_text()
    for part in ("seam map", "width, mm", "sections", "spectrogram", "stop, latched", "<img"):
        assert part in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def exhibited(folder):
    """The grey level of each picture in the report's evidence, and the text of that section."""
    write_reports(folder)
    section = re.search(r'class="exhibit".*?</div>', (folder / "report.html").read_text(), re.S)[0]
    files = map(base64.b64decode, re.findall(r'base64,([^"]+)', section))
    return [cv2.imdecode(np.frombuffer(each, np.uint8), 0).mean() for each in files], section


def test_a_heat_map_and_its_legend_stand_beside_the_clean_frame_and_a_good_one(cell):
    cell.explained = [jpeg(np.full((8, 8), level, np.uint8)) for level in (10, 200)]
    cell.weld(4, stop_s=3.0)
    [folder] = cell.recorder.written
    levels, section = exhibited(folder)
    assert levels == [90, 10, 200]
    assert "most suspect" in section and "Earlier in this weld" in section
    (heat,) = folder.glob("*-heat.jpg")
    heat.unlink()
    (folder / "report.html").unlink()
    assert exhibited(folder)[0] == [90, 10]


def test_a_weld_that_is_faulty_from_its_start_is_set_beside_the_last_good_weld(cell):
    cell.weld(stop_s=0.2)
    for level, stop_s in (50, None), (150, 1.5), (220, 0.2):
        cell.jpeg = jpeg(np.full((8, 8), level, np.uint8))
        cell.weld(stop_s=stop_s)
    first, *_, last = cell.recorder.written
    assert exhibited(first)[0] == [90]
    levels, section = exhibited(last)
    assert levels == [50, 220]
    assert "last OK weld" in section and "Heat map" not in section


def test_the_good_frame_is_not_from_the_stretch_that_was_found_faulty(cell):
    cell.weld(6, stop_s=5.0, defect_mm=30)
    cell.jpeg = jpeg(np.full((8, 8), 50, np.uint8))
    cell.weld()
    cell.jpeg = jpeg(np.full((8, 8), 220, np.uint8))
    cell.weld(6, stop_s=5.0, defect_mm=50)
    partly, _, wholly = cell.recorder.written
    assert float(re.search(r"this weld, at ([\d.]+) mm", exhibited(partly)[1])[1]) <= 20
    assert exhibited(wholly)[0] == [50, 220]


def test_the_seam_map_shows_where_a_sense_saw_the_defect(cell):
    cell.weld(4, stop_s=3.0)
    write_reports(cell.recorder.folder)
    page = (cell.recorder.written[0] / "report.html").read_text()
    [left] = re.findall(r'<rect class="suspect" x="([\d.]+)%"', page)
    assert float(left) / 100 * 40 == pytest.approx(28, abs=1)


def test_a_sense_s_lane_is_suspect_only_where_that_sense_suspected(cell):
    cell.weld(4, stop_s=3.0, defect_mm=20)
    write_reports(cell.recorder.folder)
    page = (cell.recorder.written[0] / "report.html").read_text()
    [left] = re.findall(r'<rect class="suspect" x="([\d.]+)%"', page)
    assert float(left) / 100 * 40 == pytest.approx(28, abs=1)


def test_a_sense_s_lane_shows_its_finding_even_if_no_step_holds_it(cell):
    cell.weld(4, stop_s=3.0)
    [folder] = cell.recorder.written
    early = "".join(step.model_dump_json() + "\n" for step in list(read_steps(folder))[:20])
    (folder / "traces.jsonl.gz").write_bytes(gzip.compress(early.encode()))
    write_reports(folder)
    marks = re.findall(
        r'<rect class="suspect" x="(.*?)%".*? width="(.*?)%"', (folder / "report.html").read_text()
    )
    assert marks == [("70.0", "5.0")]


def test_a_report_says_what_its_record_has_lost(cell):
    cell.weld(4, stop_s=3.0)
    [folder] = cell.recorder.written
    record, traces = read_record(folder), folder / "traces.jsonl.gz"
    assert "In this record" not in render_weld(folder, record)
    whole, lines = traces.read_bytes(), gzip.decompress(traces.read_bytes()).splitlines(True)
    traces.write_bytes(whole[:-20])
    assert "is damaged, so its plots end at" in render_weld(folder, record)
    traces.write_bytes(gzip.compress(b"".join(lines[:20])))
    assert "is incomplete, so its plots end at 2.0 s" in render_weld(folder, record)
    traces.unlink()
    (folder / record.frames[0].file).unlink()
    page = render_weld(folder, record)
    assert "is missing, so it has no plots" in page and "files of 1 of its" in page


@pytest.mark.parametrize(
    "part", ["<script>alert(1)</script>", '"><b>', "=1+1", "../../out", "{{ 7*7 }}", "Naht Ü\n\0"]
)
def test_a_part_name_stays_text(tmp_path, cell, part):
    cell.weld(part=part, stop_s=1.0)
    root, [folder] = cell.recorder.folder, cell.recorder.written
    pages = write_reports(root).read_text() + (folder / "report.html").read_text()
    assert list(tmp_path.iterdir()) == [root] and folder.parent == root
    assert re.fullmatch(r"[\w-]+", folder.name, re.ASCII)
    assert "<script" not in pages and '"><b>' not in pages
    assert ("7*7" in pages) == ("7*7" in part)
    if "\0" not in part:
        for name in ("welds.csv", "findings.csv"):
            assert table(root / name)[0]["part"] == "'" * (part[0] == "=") + part


def test_what_was_not_measured_is_a_gap_and_a_sense_without_limits_is_not_clear(cell):
    cell.weld()
    [folder] = cell.recorder.written
    steps = list(read_steps(folder))
    steps[10].senses["bead"].measures.clear()
    lines = "".join(step.model_dump_json() + "\n" for step in steps)
    (folder / "traces.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    write_reports(folder)
    page = (folder / "report.html").read_text()
    width = re.search(r'aria-label="width, mm".*?class="trace".*? d="(.*?)"', page, re.DOTALL)[1]
    assert width.count("M") == 2
    assert (page.count('<rect class="clear"'), page.count('<rect class="measured"')) == (1, 2)


def test_only_new_or_changed_records_are_rendered_again(cell):
    cell.weld()
    cell.weld(stop_s=1.0)
    write_reports(cell.recorder.folder)
    first, second = (folder / "report.html" for folder in cell.recorder.written)
    inode = first.stat().st_ino
    cell.acknowledge()
    write_reports(cell.recorder.folder)
    assert first.stat().st_ino == inode
    assert "acknowledged" in second.read_text()


def test_damaged_files_cost_only_themselves(cell):
    cell.weld()
    cell.weld()
    first, second = cell.recorder.written
    (first / "record.json").write_text('{"format_version": 2}')
    traces = second / "traces.jsonl.gz"
    traces.write_bytes(traces.read_bytes()[:-30])
    assert f"{first.name}/record.json: format_version" in write_reports(first.parent).read_text()
    assert (second / "report.html").exists()


def test_a_record_that_cannot_be_opened_costs_only_itself(cell):
    cell.weld()
    cell.weld()
    first, second = cell.recorder.written
    (first / "record.json").unlink()
    (first / "record.json").symlink_to("gone")
    assert f"{first.name}/record.json" in write_reports(first.parent).read_text()
    assert (second / "report.html").exists()


def test_a_users_own_file_is_not_overwritten(cell):
    cell.weld()
    (cell.recorder.folder / "welds.csv").write_text("mine")
    with pytest.raises(InputError, match="move it away"):
        write_reports(cell.recorder.folder)


def test_no_records_is_one_line(weld):
    outcome = weld("report")
    assert outcome.code == 2 and "no weld records" in outcome.err


def test_a_long_line_keeps_its_peak_when_thinned():
    y = np.zeros(50_000)
    y[31_234] = 5
    points = thinned(np.arange(len(y)), y)
    assert len(points) <= 400 and max(y for _, y in points) == 5
