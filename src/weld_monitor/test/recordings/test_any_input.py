"""Whatever a weld folder holds, reading it gives samples in order or a one-line error."""

import shutil
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_files import write_any, write_log, write_profiles, write_sound, write_table, write_video

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.opening import find_recordings, open_recording

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
MAKERS = {
    "a.mkv": lambda path: write_video(path, 0.3, with_sound=True),
    "a.avi": lambda path: write_video(path, 0.3, codec="mpeg4"),
    "a.wav": lambda path: write_sound(path, 0.2),
    "a.flac": lambda path: write_sound(path, 0.2),
    "log.csv": lambda path: write_log(path, 0.2),
    "laser.csv": lambda path: write_profiles(path, count=2),
}
MOST_SAMPLES = 1_000_000


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    @contextmanager
    def emptied():
        folder = tmp_path_factory.mktemp("weld")
        yield folder
        shutil.rmtree(folder)

    return emptied


def check(path):
    try:
        recording = open_recording(path)
        latest_s = 0.0
        for count, (time_s, _, _) in enumerate(recording.read(recording.streams)):
            assert time_s >= latest_s
            assert count < MOST_SAMPLES
            latest_s = time_s
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("name", MAKERS)
@seeded
@given(
    changes=st.lists(st.tuples(st.integers(0, 600), st.integers(0, 255)), max_size=6),
    kept=st.floats(0, 2),
)
def test_damaged_files(scratch, name, changes, kept):
    with scratch() as folder:
        content = bytearray(MAKERS[name](folder / name).read_bytes())
        for at, value in changes:
            content[at % len(content)] = value
        (folder / name).write_bytes(content[: round(kept * len(content))])
        check(folder)


@seeded
@given(times=st.lists(st.lists(st.floats(0, 30) | st.floats(), min_size=1), min_size=2, max_size=2))
def test_logs_with_any_times(scratch, times):
    with scratch() as folder:
        write_table(folder / "amps.csv", time=sorted(times[0]), current=200)
        write_table(folder / "volts.csv", time=sorted(times[1]), voltage=24, arc=1)
        (folder / "recording.yaml").touch()
        check(folder)


@seeded
@given(
    key=st.sampled_from(["name", "offset_s", "rate_hz", "z", "readings", "ignore", "x"]),
    value=st.text(max_size=12) | st.floats().map(str),
)
def test_any_description(scratch, key, value):
    with scratch() as folder:
        write_log(folder / "log.csv", 0.2)
        write_sound(folder / "a.wav", 0.2)
        (folder / "recording.yaml").write_text(f"files:\n  log.csv:\n    {key}: {value}\n")
        check(folder)


@seeded
@given(
    names=st.sets(
        st.tuples(
            st.sampled_from(["", "x/", "x/y/"]),
            st.sampled_from(["a", "b", "weld1", "weld1_top", "weld2", "7"]),
            st.sampled_from([".csv", ".wav", ".mkv"]),
        ).map("".join),
        min_size=1,
        max_size=6,
    )
)
def test_each_file_of_a_batch_is_in_one_recording(scratch, names):
    with scratch() as folder:
        for name in names:
            write_any(folder / name)
        recordings = [open_recording(path) for path in find_recordings([folder])]
        files = [file for one in recordings for s in one.streams.values() for file in s.files]
        assert sorted(files) == sorted(folder / name for name in names)
