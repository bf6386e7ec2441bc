import errno
import hashlib
import itertools
import json
import random
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from records import scripted_weld
from records.scripted_weld import Cell, make_recorder, recipe

from weld_monitor.bags.reader import Bag
from weld_monitor.core import paths
from weld_monitor.core.decisions import WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence, EvidencePicture, Status
from weld_monitor.core.pixels import jpeg
from weld_monitor.messages.codec import decode
from weld_monitor.records.record import read_record, read_steps
from weld_monitor.records.report import write_reports


def offline(folder, **records):
    return Cell(make_recorder(recipe(**records), folder, synchronous=True))


def files_in(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("synchronous", [True, False])
def test_a_record_tells_the_whole_weld(tmp_path, synchronous):
    cell = Cell(make_recorder(recipe(), tmp_path, synchronous))
    cell.wait(1)
    cell.weld(3, stop_s=2.0)
    cell.wait(4)
    cell.acknowledge()
    cell.recorder.close()
    [folder] = cell.recorder.written
    record = read_record(folder)
    assert folder.name == "20270115T080001Z_weld0001_P1"
    assert (record.part, record.seam, record.job, record.result) == ("P1", "S2", 7, "not_ok")
    assert [(f.start_mm, f.end_mm) for f in record.findings] == [(18, 20)]
    assert [(c.action, c.time_s) for c in record.commands[1:]] == [("stop", 2), ("continue", 7)]
    assert [(a.time_s, a.accepted) for a in record.acknowledgements] == [(7, True)]
    assert record.means["bead"] == {"width_mm": 8}
    shown_s = [frame.time_s for frame in record.frames if "burn_through" in frame.caption]
    assert shown_s == pytest.approx([1.82, 2, 2.82], abs=0.03)
    assert all(cv2.imread(str(folder / frame.file)).mean() == 90 for frame in record.frames)
    assert len(list(read_steps(folder))) in (30, 31)
    kept_recipe = (tmp_path / "recipes" / f"{record.recipe.sha256}.json").read_bytes()
    assert hashlib.sha256(kept_recipe).hexdigest() == record.recipe.sha256


def test_records_are_on_by_default_and_unmeasured_values_are_null(weld_home):
    cell = Cell(make_recorder(recipe()))
    cell.weld()
    cell.recorder.close()
    [path] = weld_home.glob("records/2027-01-15/*/record.json")
    record = json.loads(path.read_text())
    assert (record["format_version"], record["stop_s"], record["bag"]) == (1, None, None)


def test_a_stop_after_a_good_weld_is_not_part_of_its_record(tmp_path):
    cell = offline(tmp_path)
    cell.weld()
    cell.tell(WeldCommand(cause="shutdown", weld=1))
    assert [c.action for c in read_record(cell.recorder.written[0]).commands] == ["continue"]


def test_records_can_be_switched_off(weld_home):
    cell = Cell(make_recorder(recipe(enabled=False, bags=True)))
    cell.weld()
    cell.recorder.close()
    assert not any(weld_home.iterdir())


def test_a_replay_gives_the_same_bytes_and_overwrites_nothing(tmp_path):
    for name in "abb":
        offline(tmp_path / name).weld(stop_s=1.0)
    first, both = files_in(tmp_path / "a"), files_in(tmp_path / "b")
    assert first.items() < both.items()
    assert len(list(tmp_path.glob("b/*/record.json"))) == 2


@pytest.mark.parametrize("ending", ["close", "restart", "silence"])
def test_a_weld_that_never_finishes_is_not_decidable(tmp_path, ending):
    cell = offline(tmp_path)
    cell.weld(finish=False)
    if ending == "close":
        cell.recorder.close()
    elif ending == "restart":
        cell.welds = 0
        cell.weld(1)
    else:
        cell.command = None
        cell.wait(6)
    record = read_record(cell.recorder.written[0])
    assert (record.finished, record.result, record.length_mm) == (False, "not_decidable", 20)


def test_frames_stay_within_their_limit_and_include_the_stop(tmp_path):
    cell = offline(tmp_path, frames=6)
    cell.jpeg = jpeg(np.full((9, 1700, 3), 200, np.uint8))
    cell.weld(40, stop_s=30.0)
    [folder] = cell.recorder.written
    frames = read_record(folder).frames
    assert sorted(path.name for path in folder.glob("*.jpg")) == [frame.file for frame in frames]
    assert len(frames) == 6 and 30 in [frame.time_s for frame in frames]
    assert cv2.imread(str(folder / frames[0].file)).mean() == 200


def test_a_round_seam_keeps_its_picture_and_measures(tmp_path):
    cell = Cell(make_recorder(recipe().changed("ring", enabled=True), tmp_path, synchronous=True))
    cell.tell(EvidencePicture(cell.header, "ring", "", False, cell.jpeg))
    cell.tell(Evidence(cell.header, "ring", Status.OK, measures={"offset_px": 1.5}))
    for finished, result in ((False, "not_decidable"), (True, "ok")):
        cell.tell(WeldSummary(cell.header, 1, 0, "", "", False, finished, result, "", 0.0, 0.0))
    record = read_record(cell.recorder.written[0])
    assert (len(record.frames), record.means) == (1, {"ring": {"offset_px": 1.5}})
    assert write_reports(tmp_path).is_file()


def test_a_disk_that_hangs_never_holds_up_the_caller(tmp_path, monkeypatch):
    answers, write = threading.Event(), paths.write_atomically
    monkeypatch.setattr(paths, "write_atomically", lambda *a: answers.wait(60) and write(*a))
    monkeypatch.setattr("weld_monitor.records.recorder._QUEUE_LIMIT_BYTES", 500_000)
    cell = Cell(make_recorder(recipe(), tmp_path))
    for _ in range(3):
        cell.weld()
    assert not cell.recorder.written
    answers.set()
    cell.recorder.close()
    records = list(map(read_record, cell.recorder.written))
    assert [record.result for record in records] == ["ok"] * 3
    assert "too slow" in records[-1].gaps[0]


def until(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


def test_a_full_disk_loses_no_record(tmp_path, monkeypatch):
    cell = Cell(make_recorder(recipe(), tmp_path))
    recorder, write = cell.recorder, paths.write_atomically
    cell.weld()
    until(lambda: recorder.written)
    is_full = (tmp_path / ".reserve").exists

    def write_if_room(path, content):
        if is_full() or path.name == ".reserve":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(paths, "write_atomically", write_if_room)
    cell.weld()
    until(lambda: len(recorder.written) == 2)
    assert "reserve" in recorder.describe()["warning"]

    is_full = tmp_path.exists
    cell.weld(stop_s=1.0)
    until(lambda: recorder.describe().get("unsaved_records") == "1")
    monkeypatch.undo()
    recorder.close()
    assert [read_record(folder).result for folder in recorder.written] == ["ok", "ok", "not_ok"]


def test_with_little_free_space_only_results_are_kept(tmp_path):
    cell = offline(tmp_path, bags=True, min_free_gb=1e6)
    cell.weld()
    [folder] = cell.recorder.written
    assert [path.name for path in folder.iterdir()] == ["record.json"]
    assert len(read_record(folder).gaps) == 2 and not list(tmp_path.rglob("*.mcap"))


def test_kill_9_leaves_every_record_and_bag_readable(tmp_path):
    delays = random.Random(0)
    for attempt in range(3):
        root = tmp_path / str(attempt)
        command = [sys.executable, scripted_weld.__file__, root]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            finished = Path(process.stdout.readline().strip())
            time.sleep(delays.uniform(0, 0.15))
            process.kill()
        assert read_record(finished).finished
        assert all(read_record(path.parent).part == "P1" for path in root.rglob("record.json"))
        for path in root.rglob("*.mcap"):
            stamps = [
                decode(m.type_name, m.data).header.stamp_ns for m in Bag(path.parent).messages()
            ]
            assert all(b - a == 20_000_000 for a, b in itertools.pairwise(stamps))
        assert "cannot be read" not in write_reports(root).read_text()


def test_a_small_disk_has_a_reserve_before_the_first_weld(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    make_recorder(recipe(min_free_gb=1.0), tmp_path).close()
    assert (tmp_path / ".reserve").stat().st_size == 2**18


def test_an_unfinished_weld_with_a_defect_is_not_ok(tmp_path):
    cell = offline(tmp_path)
    cell.weld(stop_s=1.0, finish=False)
    cell.recorder.close()
    record = read_record(cell.recorder.written[0])
    assert (record.result, record.finished) == ("not_ok", False)
