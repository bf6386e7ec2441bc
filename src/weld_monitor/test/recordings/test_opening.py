import pytest
from made_files import write_any, write_log

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.opening import find_recordings, open_recording
from weld_monitor.samples import CellState, Frame, Sound, Waveform


def made(folder, names):
    for name in names.split():
        write_any(folder / name)
    return [str(path.relative_to(folder)) for path in find_recordings([folder])]


@pytest.mark.parametrize(
    "names",
    [
        "a.csv",
        "camera.mkv sound.wav log.csv",
        "camera.mkv log.csv labels.csv README.md notes.txt results.csv photo.png",
        "top.mkv root.mkv log.csv",
        "cam1.mkv cam2.mkv log.csv",
        "top.mkv root.mkv recording.yaml",
        "frames/1.png frames/2.png log.csv",
        "weld7_top.mkv weld7_root.mkv weld7_log.csv",
        "20240101_120000.mkv 20240101_120002.csv",
        "1.png 2.png 3.png labels.csv",
    ],
)
def test_files_of_one_weld_are_one_recording(tmp_path, names):
    assert made(tmp_path, names) == ["."]
    assert open_recording(tmp_path).holds_whole_weld


@pytest.mark.parametrize(
    ("names", "recordings"),
    [
        ("a.mkv b.mkv labels.csv README.md", "a.mkv b.mkv"),
        ("9.csv 10.csv labels.csv notes.csv", "9.csv 10.csv"),
        ("a.mkv b.mkv c.mkv d.mkv e.mkv log.csv", "a.mkv b.mkv c.mkv d.mkv e.mkv log.csv"),
        ("a.mkv a.csv b.mkv b.csv", "a b"),
        ("layer.wav layer.csv no-arc.wav", "layer no-arc.wav"),
        ("weld1_top.mkv weld1_log.csv weld2_top.mkv weld2_log.csv", "weld1 weld2"),
        ("weld1.mkv weld2.csv", "weld1.mkv weld2.csv"),
        ("a/1.png b/1.png plot.png", "a b"),
        (
            "good/a/x.wav good/a/x.csv bad/deep/b/x.mkv c.mcap d.mcap",
            "bad/deep/b c.mcap d.mcap good/a",
        ),
        ("a.mcap b.mcap results.csv report.png", "a.mcap b.mcap"),
    ],
)
def test_separate_welds_are_a_batch(tmp_path, names, recordings):
    assert made(tmp_path, names) == recordings.split()
    with pytest.raises(InputError, match="separate recordings"):
        open_recording(tmp_path)


def test_files_that_share_a_name_open_by_that_name(tmp_path):
    made(tmp_path, "a.mkv a.csv b.mkv b.csv")
    streams = open_recording(tmp_path / "a").streams
    assert {name: s.sample_type for name, s in streams.items()} == {
        "a.mkv": Frame,
        "a.csv": CellState,
    }


def test_a_bad_log_in_a_batch_gives_its_own_error(tmp_path):
    write_log(tmp_path / "a.csv")
    write_log(tmp_path / "c.csv")
    (tmp_path / "b.csv").write_text("")
    a, b, c = find_recordings([tmp_path])
    with pytest.raises(InputError, match=r"b\.csv"):
        open_recording(b)
    assert (list(open_recording(a).streams), list(open_recording(c).streams)) == (["a"], ["c"])


def test_a_link_back_up_the_tree_is_followed_once(tmp_path):
    made(tmp_path, "a/x.csv b/x.csv")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert [path.name for path in find_recordings([tmp_path])] == ["a", "b"]


@pytest.mark.parametrize("name", ["missing", "empty", "notes.md"])
def test_what_is_no_recording_is_refused(tmp_path, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.md").write_text("a weld")
    with pytest.raises(InputError, match="give a bag, a video"):
        open_recording(tmp_path / name)


@pytest.mark.parametrize(
    ("folder", "count"), [("welds/labelled", 22), ("electrical", 12), ("ss304", 27), ("video", 1)]
)
def test_real_folders_hold_their_welds(real_data, folder, count):
    assert len(find_recordings([real_data / folder])) == count


@pytest.mark.parametrize(
    ("folder", "kinds"),
    [
        ("video", {Frame, CellState}),
        ("welds/waam-layer", {Sound, CellState}),
        ("welds/labelled/porosity/008-001", {Sound, CellState}),
    ],
)
def test_real_streams_end_together(real_data, folder, kinds):
    recording = open_recording(real_data / folder)
    last_s = {type(sample): time_s for time_s, _, sample in recording.read(recording.streams)}
    assert set(last_s) - {Waveform} == kinds
    assert max(last_s.values()) - min(last_s.values()) < 0.1
    assert recording.holds_whole_weld
