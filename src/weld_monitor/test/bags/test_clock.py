import sqlite3
import struct
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_bags import write_ros1
from mcap.writer import IndexType, Writer

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages import audio, codec

TYPE = "std_msgs/msg/String"
MS = 10**6
TODAY_MS = 1_800_000_000_000
# Topics of 100, 50 and 1 Hz, for four seconds.
STEADY = [
    (topic, TODAY_MS + ms)
    for ms in range(0, 4000, 10)
    for topic, period_ms in (("/slow", 1000), ("/cell", 10), ("/audio", 20))
    if ms % period_ms == 0
]


def numbered(log):
    return [(topic, ms * MS, f"#{number}".encode()) for number, (topic, ms) in enumerate(log)]


def write_mcap(path, messages, **options):
    writer = Writer(str(path), chunk_size=2000, **options)
    writer.start("ros2")
    schema = writer.register_schema(TYPE, "ros2msg", b"")
    channels = {t: writer.register_channel(t, "cdr", schema) for t in {m[0] for m in messages}}
    for topic, time_ns, data in messages:
        writer.add_message(channels[topic], time_ns, data, time_ns)
    writer.finish()
    return path


def write_db3(path, messages):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type)")
        database.execute("CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data)")
        topics = sorted({message[0] for message in messages})
        database.executemany(f"INSERT INTO topics VALUES (?, ?, '{TYPE}')", enumerate(topics))
        rows = [(topics.index(topic), time_ns, data) for topic, time_ns, data in messages]
        database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    return path


def write_split(folder, messages):
    for number, first in enumerate(range(0, len(messages), 151)):
        write_mcap(folder / f"w_{number}.mcap", messages[first : first + 151])
    return folder


FORMATS = {
    "mcap": lambda folder, log: write_mcap(folder / "w.mcap", log),
    "no index": lambda folder, log: write_mcap(folder / "w.mcap", log, index_types=IndexType.NONE),
    "no chunks": lambda folder, log: write_mcap(folder / "w.mcap", log, use_chunking=False),
    "split": write_split,
    "db3": lambda folder, log: write_db3(folder / "w.db3", log),
    "ros1": lambda folder, log: write_ros1(folder / "w.bag", log),
}


def times_ms(bag, topics=None):
    """By the order of writing."""
    return {int(bytes(m.data)[1:]): m.time_ns // MS for m in bag.messages(topics)}


def stepped(log, at_ms, by_ms):
    return [(topic, ms + by_ms if ms >= TODAY_MS + at_ms else ms) for topic, ms in log]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("at_ms", "by_ms"), [(2510, -2000), (1000, -60), (3000, -3_600_000)])
def test_a_step_back_is_taken_out(tmp_path, form, at_ms, by_ms):
    bag = Bag(FORMATS[form](tmp_path, numbered(stepped(STEADY, at_ms, by_ms))))
    assert times_ms(bag) == {number: ms for number, (_, ms) in enumerate(STEADY)}
    assert list(times_ms(bag, ["/slow"]).values()) == [TODAY_MS + 1000 * s for s in range(4)]
    assert bag.start_ns == TODAY_MS * MS
    assert "clock jumps back" in bag.warnings[-1]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("unset", [lambda ms: 0, lambda ms: ms - TODAY_MS + 40_000])
def test_times_before_the_clock_was_set_join_the_rest(tmp_path, form, unset):
    log = [(topic, unset(ms) if ms < TODAY_MS + 50 else ms) for topic, ms in STEADY]
    bag = Bag(FORMATS[form](tmp_path, numbered(log)))
    times = times_ms(bag)
    assert all(abs(times[number] - ms) <= 50 for number, (_, ms) in enumerate(STEADY))
    assert bag.start_ns == times[0] * MS


def test_simulated_time_may_begin_at_zero_too(tmp_path):
    bag = Bag(write_mcap(tmp_path / "w.mcap", numbered([("/a", ms) for ms in (0, 0, 10**6)])))
    assert set(times_ms(bag).values()) == {10**6}


@pytest.mark.parametrize("wrong_ms", [0, TODAY_MS - 5000, 2 * TODAY_MS])
def test_a_stray_time_moves_no_other_message(tmp_path, wrong_ms):
    log = list(STEADY)
    log[200] = log[200][0], wrong_ms
    times = times_ms(Bag(write_mcap(tmp_path / "w.mcap", numbered(log))))
    assert all(abs(times[number] - ms) <= 20 for number, (_, ms) in enumerate(STEADY))


@pytest.mark.parametrize(
    "log", [sorted(STEADY), stepped(STEADY, 2000, 600_000)], ids=["topic by topic", "a pause"]
)
def test_a_good_clock_is_left_alone(tmp_path, log):
    bag = Bag(write_mcap(tmp_path / "w.mcap", numbered(log)))
    assert times_ms(bag) == {number: ms for number, (_, ms) in enumerate(log)}
    assert all("silent for 600.01 s" in each for each in bag.warnings)
    assert bool(bag.warnings) == (log != sorted(STEADY))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["/a", "/b"]),
            st.builds(int.__add__, st.sampled_from([0, 10**6, TODAY_MS]), st.integers(0, 3000)),
        ),
        min_size=1,
        max_size=150,
    )
)
def test_any_times_lose_no_message_and_never_go_back(tmp_path_factory, log):
    bag = Bag(write_mcap(tmp_path_factory.mktemp("any") / "w.mcap", numbered(log)))
    times = [message.time_ns for message in bag.messages()]
    assert len(times) == len(times_ms(bag)) == len(log)
    assert times == sorted(times) and times[0] == bag.start_ns


@pytest.fixture
def replay_changed(weld, tmp_path):
    """The rows of a good weld with changed log times, and of the weld itself."""

    def run(shift_s_at, stamp=b""):
        weld("simulate", "good", "-o", tmp_path / "steady", "--seconds", 4)
        steady = Bag(tmp_path / "steady")
        with BagWriter(tmp_path / "changed") as writer:
            for topic, type_name, time_ns, data in steady.messages():
                if (shift_s := shift_s_at((time_ns - steady.start_ns) / 1e9)) is not None:
                    if stamp and codec.kind_of(type_name) and type_name != audio.AUDIO_DATA:
                        data = b"".join((data[:4], stamp, data[4 + len(stamp) :]))
                    writer.write(topic, type_name, time_ns + shift_s * 10**9, data)
        return weld("replay", tmp_path, "--recipe", "sim", "--workers", 1, "--json").rows

    return run


@pytest.mark.parametrize("step_s", [-1, 3])
def test_a_step_does_not_change_a_verdict(replay_changed, step_s):
    first, second = replay_changed(lambda seconds: 0 if seconds < 2.5 else step_s)
    assert first["result"] == second["result"] == "ok"
    assert first["end_s"] == pytest.approx(second["end_s"], abs=0.03)


def test_a_silence_that_the_stamps_show_too_stays_one(replay_changed):
    first, *_ = replay_changed(lambda seconds: None if 2 < seconds < 2.6 else 0)
    assert first["result"] != "ok"


def test_stamps_that_stand_still_deny_no_silence(replay_changed):
    stamp = struct.pack("<iI", 1_800_000_000, 0)
    first, *_ = replay_changed(lambda seconds: None if 2 < seconds < 2.6 else 0, stamp)
    assert first["result"] != "ok"
