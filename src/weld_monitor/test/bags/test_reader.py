import shutil
import tracemalloc
from contextlib import closing

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from made_bags import TYPE, open_humble_db3, payload, write_mcap
from mcap.reader import make_reader
from mcap.writer import CompressionType

from weld_monitor.bags.reader import Bag, is_bag
from weld_monitor.bags.writer import BagWriter
from weld_monitor.core.errors import InputError


def times_in(bag):
    messages = list(bag.messages())
    assert all(message == ("/a", TYPE, message[2], payload(message[2])) for message in messages)
    return [message.time_ns for message in messages]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": CompressionType.ZSTD},
        {"compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"repeat_channels": False, "repeat_schemas": False},
    ],
)
def test_mcap_comes_in_time_order(tmp_path, options):
    bag = Bag(write_mcap(tmp_path / "a.mcap", [7 * i % 100 + 5 for i in range(100)], **options))
    assert times_in(bag) == list(range(5, 105))
    assert (bag.topics, bag.start_ns, bag.warnings) == ({"/a": TYPE}, 5, [])


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_mcap_gives_all_whole_chunks_and_a_warning(tmp_path_factory, kept, zero_filled):
    path = write_mcap(tmp_path_factory.mktemp("cut") / "a.mcap", range(100))
    with path.open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    whole = path.read_bytes()
    size = 8 + int(kept * (len(whole) - 45))
    path.write_bytes(whole[:size] + bytes(zero_filled * 4096))
    ends = [c.message_end_time for c in chunks if c.chunk_start_offset + c.chunk_length <= size]
    bag = Bag(path)
    assert times_in(bag) == list(range(max(ends, default=-1) + 1))
    assert bag.warnings


def test_a_damaged_chunk_costs_only_itself(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", range(100))
    path.write_bytes(path.read_bytes().replace(payload(50), payload(99)))
    bag = Bag(path)
    times = times_in(bag)
    assert 50 not in times and len(times) >= 90 and times[-1] == 99
    assert "checksum" in bag.warnings[0]


def test_split_files_without_metadata_are_read_in_number_order(tmp_path):
    for number in range(12):
        write_mcap(tmp_path / f"weld_{number}.mcap", [number])
    bag = Bag(tmp_path)
    assert times_in(bag) == list(range(12))
    assert "metadata.yaml" in bag.warnings[0]


def test_split_files_that_overlap_give_the_same_times_whichever_topics_are_read(tmp_path):
    for number, (topic, times) in enumerate({"/a": [1, 3, 5], "/b": [2, 4]}.items()):
        with BagWriter(tmp_path / topic[1:]) as writer:
            for time_ns in times:
                writer.write(topic, "sensor_msgs/msg/Image", time_ns, b"")
        next(writer.folder.glob("*.mcap")).rename(tmp_path / f"weld_{number}.mcap")
    bag = Bag(tmp_path)
    assert [message.time_ns for message in bag.messages()] == [1, 2, 3, 4, 5]
    assert [message.time_ns for message in bag.messages(["/b"])] == [2, 4]


def test_a_missing_or_empty_part_is_a_warning(tmp_path):
    write_mcap(tmp_path / "w_0.mcap", [1])
    (tmp_path / "w_2.db3").touch()
    files = "relative_file_paths: [old/w_0.mcap, w_1.mcap, w_2.db3]"
    (tmp_path / "metadata.yaml").write_text(f"rosbag2_bagfile_information:\n  {files}")
    bag = Bag(tmp_path)
    assert times_in(bag) == [1]
    assert [warning.split()[0] for warning in bag.warnings] == ["w_1.mcap", "w_2.db3"]


@pytest.mark.parametrize("names", [("good.mcap", "bad.mcap"), ("weld_1.mcap", "weld_2.mcap")])
def test_a_folder_of_separate_recordings_is_not_one_bag(tmp_path, names):
    assert all(is_bag(write_mcap(tmp_path / name, [1])) for name in names)
    assert not is_bag(tmp_path)


@pytest.mark.parametrize("mode", ["none", "file", "message", "crashed"])
def test_a_humble_db3_is_read_and_left_untouched(tmp_path, mode):
    folder = tmp_path / "odd ?#% name"
    folder.mkdir()
    pack = zstandard.compress if mode == "message" else bytes
    with closing(open_humble_db3(tmp_path / "w_0.db3", [3, 1, 2], pack)):
        if mode == "crashed":
            for name in ("w_0.db3", "w_0.db3-wal"):
                shutil.copy(tmp_path / name, folder)
    if mode == "file":
        (folder / "w_0.db3.zstd").write_bytes(
            zstandard.compress((tmp_path / "w_0.db3").read_bytes())
        )
    elif mode != "crashed":
        shutil.copy(tmp_path / "w_0.db3", folder)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    folder.chmod(0o555)
    changed_ns = folder.stat().st_mtime_ns
    assert times_in(Bag(folder)) == [1, 2, 3]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert folder.stat().st_mtime_ns == changed_ns


def test_a_cut_db3_gives_its_start_and_a_warning(tmp_path):
    path = tmp_path / "w.db3"
    open_humble_db3(path, range(2000)).close()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    bag = Bag(path)
    times = times_in(bag)
    assert len(times) > 800 and times == list(range(len(times)))
    assert "cut short" in bag.warnings[0]


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag", "a.mcap.zstd", "a.txt"])
def test_what_is_no_bag_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff not a bag" * 20)
    with pytest.raises(InputError, match=name):
        Bag(tmp_path / name)


def test_a_longer_bag_needs_no_more_memory(tmp_path):
    def peak(count):
        path = write_mcap(tmp_path / f"{count}.mcap", range(count), 50_000, chunk_size=2**19)
        tracemalloc.start()
        try:
            assert sum(1 for _ in Bag(path).messages()) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500) < 1.1 * peak(50)


def test_frames_that_nobody_asks_for_are_passed_over(tmp_path):
    with BagWriter(tmp_path / "bag") as writer:
        for number in range(30):
            writer.write("/image", "sensor_msgs/msg/Image", 2 * number + 1, bytes(100_000))
            writer.write("/text", "std_msgs/msg/String", 2 * number + 2, b"%d" % number)
    bag = Bag(tmp_path / "bag")
    assert list(bag.messages(["/text"])) == [m for m in bag.messages() if m.topic == "/text"]
    assert len(list(bag.messages(["/text"]))) == 30 and not bag.warnings
