import threading

import pytest
from records.scripted_weld import EPOCH_NS, Cell, make_recorder, recipe

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.writer import BagWriter
from weld_monitor.records.record import read_record


def cell_recording(folder, synchronous=True, **records):
    return Cell(make_recorder(recipe(bags=True, **records), folder, synchronous), (100, 100))


def records_of(cell):
    cell.recorder.close()
    return list(map(read_record, cell.recorder.written))


def seconds_in(bag):
    return [round((message.time_ns - EPOCH_NS) / 1e9, 2) for message in Bag(bag).messages()]


@pytest.mark.parametrize("synchronous", [True, False])
def test_a_bag_has_its_pre_roll_but_none_of_the_weld_before(tmp_path, synchronous):
    cell = cell_recording(tmp_path, synchronous)
    cell.wait(3)
    for pause_s in (0.5, 2):
        cell.weld()
        cell.wait(pause_s)
    first, second = (seconds_in(tmp_path / record.bag) for record in records_of(cell))
    assert first == [tick / 50 for tick in range(100, 263)]
    assert (second[0], second[-1]) == (5.02, 7.74)


def test_recording_stops_at_the_quota_and_deletes_nothing(tmp_path):
    cell = cell_recording(tmp_path, quota_gb=0.0017)
    for _ in range(3):
        cell.weld()
    assert "quota" in cell.recorder.describe()["warning"]
    whole, cut, none = records_of(cell)
    assert not whole.gaps and len(seconds_in(tmp_path / whole.bag)) == 100
    assert "cut short" in cut.gaps[0] and not Bag(tmp_path / cut.bag).warnings
    assert "no bag" in none.gaps[0] and none.bag is None and none.result == "ok"
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.mcap")) <= 1.7e6


def test_only_our_oldest_bags_are_deleted_and_only_if_chosen(tmp_path):
    BagWriter(tmp_path / "bags/0_mine").close()
    cell = cell_recording(tmp_path, quota_gb=0.0025, delete_oldest=True)
    cell.weld()
    [labels] = (bag / "labels.csv" for bag in tmp_path.glob("bags/2027*"))
    labels.write_text("mine")
    for _ in range(3):
        cell.weld()
    kept = [any((tmp_path / record.bag).glob("*.mcap")) for record in records_of(cell)]
    assert kept == [False, False, True, True]
    assert labels.exists() and (tmp_path / "bags/0_mine/0_mine_0.mcap").exists()


def test_a_bag_with_a_note_added_to_its_name_is_left_whole(tmp_path):
    cell = cell_recording(tmp_path, quota_gb=0.0025, delete_oldest=True)
    for _ in range(2):
        cell.weld()
    first = min(tmp_path.glob("bags/*"))
    kept = first.rename(f"{first}_keep")
    for _ in range(3):
        cell.weld()
    assert not Bag(kept).warnings


def test_a_slow_disk_drops_messages_and_says_so(tmp_path, monkeypatch):
    answers, write = threading.Event(), BagWriter.write
    monkeypatch.setattr(BagWriter, "write", lambda *a: answers.wait(60) and write(*a))
    monkeypatch.setattr("weld_monitor.records.recording.QUEUE_LIMIT_BYTES", 300_000)
    cell = cell_recording(tmp_path, synchronous=False)
    cell.weld()
    dropped = int(cell.recorder.describe()["dropped_from_bags"])
    answers.set()
    [record] = records_of(cell)
    assert f"lacks {dropped} messages" in record.gaps[0]
    assert len(seconds_in(tmp_path / record.bag)) == 100 - dropped
