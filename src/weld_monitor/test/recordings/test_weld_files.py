import math
from collections import defaultdict

import numpy as np
import pytest
from made_files import (
    picture,
    tone,
    write_images,
    write_log,
    write_profiles,
    write_sound,
    write_table,
    write_video,
)

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.opening import open_recording
from weld_monitor.samples import REPEATED, Arc, Sound


def read(path):
    """The times and the samples of each stream."""
    recording = open_recording(path)
    times, samples = defaultdict(list), defaultdict(list)
    for time_s, name, sample in recording.read(recording.streams):
        times[name].append(time_s)
        samples[name].append(sample)
    return times, samples


def fresh(samples):
    return [sample for sample in samples if sample.header.frame_id != REPEATED]


def describe(folder, files):
    (folder / "recording.yaml").write_text(f"files: {{{files}}}")


def cut(path, share=0.5):
    content = path.read_bytes()
    path.write_bytes(content[: round(len(content) * share)])


def test_streams_come_merged_by_time_and_stamped_by_it(tmp_path):
    write_video(tmp_path / "root_camera.mkv")
    write_sound(tmp_path / "mic.wav")
    write_log(tmp_path / "log.csv")
    recording = open_recording(tmp_path)
    timed = list(recording.read(["root_camera", "mic", "log"]))
    assert [one.time_s for one in timed] == sorted(one.time_s for one in timed)
    for time_s, _, sample in timed:
        began_s = time_s - 0.02 if isinstance(sample, Sound) else time_s
        assert (sample.header.stamp_ns - recording.start_ns) / 1e9 == pytest.approx(began_s)
    _, samples = read(tmp_path)
    assert np.array_equal([f.pixels for f in samples["root_camera"]], list(map(picture, range(50))))
    assert np.vstack([s.samples for s in samples["mic"]])[:, 0] == pytest.approx(tone(2), abs=1e-4)
    assert [cell.current_a for cell in samples["log"][:4]] == [200, 201, 202, 200]


def test_a_stream_that_is_not_asked_for_is_not_read(tmp_path):
    write_log(tmp_path / "log.csv")
    write_video(tmp_path / "camera.mkv")
    recording = open_recording(tmp_path)
    (tmp_path / "camera.mkv").unlink()
    assert len(list(recording.read(["log"]))) == 200
    assert not recording.dropped


def test_a_fast_log_gives_means_even_of_alternating_current(tmp_path):
    rows = np.arange(5000)
    current = np.where(rows % 2, 100, -300)
    times, samples = read(write_table(tmp_path / "a.csv", time=rows / 5000, current=current))
    assert np.diff(times["a"]) == pytest.approx([0.01] * 99)
    assert {cell.current_a for cell in samples["a"]} == {200}


@pytest.mark.parametrize("rate_hz", [1, 3, 10])
def test_a_slow_log_is_never_silent(tmp_path, rate_hz):
    times, samples = read(write_log(tmp_path / "a.csv", 5, rate_hz))
    assert np.diff([*times["a"], 5]).max() < 0.08
    assert len(fresh(samples["a"])) == 5 * rate_hz


def test_a_gap_in_a_log_stays_a_gap(tmp_path):
    time = np.r_[0:30, 60:90] / 10
    times, _ = read(write_table(tmp_path / "a.csv", time=time, current=200))
    assert np.diff(times["a"]).max() > 2.5


def two_logs(folder):
    write_sound(folder / "mic.wav")
    fast, slow = np.arange(2000), np.arange(100)
    write_table(folder / "clamp.csv", time=fast / 1000, current=149 + fast % 2 * 2)
    write_table(folder / "source.csv", time=slow / 50, current=200, voltage=24, arc=1, part="A7")


def test_two_logs_give_one_cell_with_the_best_of_each(tmp_path):
    two_logs(tmp_path)
    cells = read(tmp_path)[1]["cell"]
    assert {(c.current_a, c.voltage_v, c.arc, c.part) for c in cells} == {(150, 24, Arc.ON, "A7")}
    assert "current_a from clamp.csv" in open_recording(tmp_path).assumed("cell")


def test_the_description_can_choose_the_log_of_a_reading(tmp_path):
    two_logs(tmp_path)
    describe(tmp_path, "source.csv: {readings: [current]}")
    assert {cell.current_a for cell in read(tmp_path)[1]["cell"]} == {200}


def test_the_description_can_give_a_log_s_units(tmp_path):
    write_table(tmp_path / "a.csv", time=np.arange(100) * 10, current=200, voltage=240)
    describe(tmp_path, "a.csv: {units: {time: ms, voltage: dV}}")
    times, samples = read(tmp_path)
    assert (times["a"][-1], samples["a"][0].voltage_v) == pytest.approx((0.99, 24))


def test_the_readings_of_a_log_that_ends_early_are_lost(tmp_path):
    write_table(tmp_path / "amps.csv", time=np.arange(400) / 100, current=200)
    write_table(tmp_path / "volts.csv", time=np.arange(50) / 50, voltage=24)
    describe(tmp_path, "")
    cells = read(tmp_path)[1]["cell"]
    assert (len(cells), cells[50].voltage_v, math.isnan(cells[200].voltage_v)) == (400, 24, True)


def test_logs_with_the_same_columns_are_not_merged(tmp_path):
    write_sound(tmp_path / "mic.wav")
    write_log(tmp_path / "a.csv")
    write_log(tmp_path / "b.csv")
    assert set(open_recording(tmp_path).streams) == {"mic", "a", "b"}


def test_files_with_no_times_cover_the_weld_of_the_others(tmp_path):
    write_sound(tmp_path / "mic.wav", 6)
    write_table(tmp_path / "log.csv", current=np.arange(30))
    write_images(tmp_path / "frames", 120)
    write_profiles(tmp_path / "laser.csv", count=100)
    times, _ = read(tmp_path)
    assert [max(times[name]) for name in ("log", "frames", "laser")] == pytest.approx(
        [5.95] * 3, abs=0.02
    )
    assert "30 rows spread over 6.0 s" in open_recording(tmp_path).assumed("log")


def test_images_come_at_50_a_second_and_a_few_stills_last_4_s(tmp_path):
    assert read(write_images(tmp_path / "many", 250))[0]["many"][-1] == pytest.approx(249 / 50)
    times, samples = read(write_images(tmp_path / "few", 4))
    assert times["few"] == pytest.approx(np.arange(200) / 50)
    assert np.array_equal([f.pixels for f in fresh(samples["few"])], list(map(picture, range(4))))


def test_the_description_gives_names_offsets_and_rates(tmp_path):
    write_video(tmp_path / "a.mkv")
    write_video(tmp_path / "b.mkv")
    write_images(tmp_path / "c", 10)
    describe(
        tmp_path, "a.mkv: {name: root, offset_s: -1.5}, b.mkv: {ignore: true}, c: {rate_hz: 20}"
    )
    times, _ = read(tmp_path)
    assert set(times) == {"root", "c"}
    assert times["root"][0] == 0
    assert times["c"] == pytest.approx(1.5 + np.arange(10) / 20)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("a.csv: {offset: 1}", "offset"),
        ("a.csv: {rate_hz: 0}", "rate_hz"),
        ("b.csv: {}", "no file"),
        ("a.csv: [", "recording.yaml"),
    ],
)
def test_a_wrong_description_is_one_line(tmp_path, files, cause):
    write_log(tmp_path / "a.csv")
    describe(tmp_path, files)
    with pytest.raises(InputError, match=cause) as caught:
        open_recording(tmp_path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("sound_s", "end_s"), [(3.2, 3.2), (2.0, 3.99)])
def test_only_a_stream_that_ends_a_little_early_ends_the_recording(tmp_path, sound_s, end_s):
    write_log(tmp_path / "log.csv", 4)
    write_sound(tmp_path / "mic.wav", sound_s)
    assert read(tmp_path)[0]["log"][-1] == pytest.approx(end_s)


@pytest.mark.parametrize(("plate_mm", "rise_mm"), [(0, 2), (-80, 2), (80, -2)])
def test_a_bead_comes_nearer_to_the_sensor_whichever_way_z_points(tmp_path, plate_mm, rise_mm):
    z = read(write_profiles(tmp_path / "a.csv", plate_mm, rise_mm))[1]["a"][0].z
    assert z[50] - z[0] == pytest.approx(-2, abs=0.01)


@pytest.mark.parametrize(("plate_mm", "rise_mm", "z"), [(0, -2, "down"), (80, 2, "up")])
def test_a_table_that_may_be_upside_down_needs_its_z_stated(tmp_path, plate_mm, rise_mm, z):
    write_profiles(tmp_path / "a.csv", plate_mm, rise_mm)
    with pytest.raises(InputError, match="z: up"):
        read(tmp_path)
    describe(tmp_path, f"a.csv: {{z: {z}}}")
    distance = read(tmp_path)[1]["a"][0].z
    assert distance[50] - distance[0] == pytest.approx(-2, abs=0.01)


def test_a_sound_track_is_the_microphone_unless_there_is_another(tmp_path):
    write_video(tmp_path / "camera.mkv", with_sound=True)
    assert sum(len(sound.samples) for sound in read(tmp_path)[1]["camera_sound"]) == 16000
    write_sound(tmp_path / "mic.wav")
    assert set(open_recording(tmp_path).streams) == {"camera", "mic"}


def test_a_bad_file_is_a_note_beside_the_good_ones(tmp_path):
    write_log(tmp_path / "log.csv")
    (tmp_path / "camera.mp4").write_bytes(b"no video")
    stream = open_recording(tmp_path).streams["camera"]
    assert (stream.sample_type, "camera.mp4" in stream.note) == (None, True)
    assert len(read(tmp_path)[1]["log"]) == 200


@pytest.mark.parametrize("name", ["a.mkv", "a.avi", "a.mp4", "a.wav", "a.flac"])
def test_a_cut_file_is_read_but_is_not_whole(tmp_path, name):
    path = tmp_path / name
    if name == "a.mp4":
        write_video(path, codec="mpeg4", options={"movflags": "faststart"})
    else:
        (write_sound if path.suffix in (".wav", ".flac") else write_video)(path)
    assert open_recording(path).holds_whole_weld
    cut(path)
    recording = open_recording(path)
    assert not recording.holds_whole_weld
    assert 0.3 < list(recording.read(["a"]))[-1].time_s < 1.2
    assert recording.dropped["a"] >= 1
    assert name in recording.reasons["a"]


@pytest.mark.parametrize(("bad", "whole"), [(1, True), (3, False)])
def test_a_bad_image_is_dropped_and_cuts_the_weld_short_if_it_is_the_last(tmp_path, bad, whole):
    cut(write_images(tmp_path / "a", 4) / f"{bad}.png")
    recording = open_recording(tmp_path / "a")
    assert len(fresh(one.sample for one in recording.read(["a"]))) == 3
    assert (recording.dropped["a"], recording.holds_whole_weld) == (1, whole)
