import json

import pytest
from made_files import write_table, write_video

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.codec import encode
from weld_monitor.samples import CellState


def test_counts_come_from_reading(weld, tmp_path):
    type_name, data = encode(CellState())
    with BagWriter(tmp_path) as writer:
        for index, content in enumerate([data, data[:9], data]):
            writer.write("/cell_state", type_name, index * 10**7, content)
    [row] = weld("inspect", tmp_path, "--json").rows
    assert (row["type"], row["messages"], row["usable"], row["rate_hz"]) == (type_name, 3, 2, 100)
    assert "cut short" in row["reason"]


def test_a_missing_bag_is_one_line(weld, tmp_path):
    outcome = weld("inspect", tmp_path / "none")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("name", "count", "reason"),
    [
        ("talker-mcap", 20, "not a sensor"),
        ("talker-db3", 20, "not a sensor"),
        ("split-mcap", 6074, "not a sensor"),
        ("zstd-mcap", 693, "not a sensor"),
        ("service-events", 10, "not a sensor"),
        ("images.bag", 3, None),
        ("ros1-images.bag", 4, None),
        ("ros1-compressed.bag", 4, None),
        ("ros1-depth.bag", 1, "compressedDepth"),
        ("ros1-audio-300hz.bag", 238, "AudioInfo"),
    ],
)
def test_real_bags_give_their_full_count(weld, real_data, name, count, reason):
    rows = weld("inspect", real_data / "bags" / name, "--json").rows
    assert sum(row["messages"] for row in rows) == count
    for row in rows:
        assert reason in row["reason"] if reason else row["usable"] == row["messages"]


def test_each_file_says_what_it_was_taken_for(weld, tmp_path):
    write_video(tmp_path / "camera.mkv")
    write_table(tmp_path / "log.csv", current=range(10))
    (tmp_path / "mic.wav").write_text("no sound")
    camera, log, mic = weld("inspect", tmp_path, "--json").rows
    assert (camera["files"], camera["use"], camera["usable"]) == (["camera.mkv"], "camera", 50)
    assert (log["use"], log["rate_hz"]) == ("cell", pytest.approx(5))
    assert "spread over 2.0 s" in log["assumed"]
    assert (mic["use"], "mic.wav" in mic["reason"]) == (None, True)


def test_a_bad_file_does_not_hide_the_rest_of_a_batch(weld, tmp_path):
    (tmp_path / "a.mkv").write_text("no video")
    write_video(tmp_path / "b.mkv")
    outcome = weld("inspect", tmp_path, "--json")
    usable = [json.loads(line)["usable"] for line in outcome.out.splitlines()]
    assert (outcome.code, usable) == (2, [None, 50])
