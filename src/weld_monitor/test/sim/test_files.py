import numpy as np
import pytest

from weld_monitor.cli.main import main
from weld_monitor.recordings.labels import read_spans
from weld_monitor.recordings.opening import open_recording
from weld_monitor.recordings.reading import samples_of
from weld_monitor.samples import CellState, Frame, Profile, Sound


def test_files_hold_what_the_bag_holds(weld, tmp_path):
    bag, files = tmp_path / "bag", tmp_path / "files"
    weld("simulate", "burn_through", "--seconds", "3", "-o", bag)
    weld("simulate", "burn_through", "--seconds", "3", "-o", files, "--files")

    def pairs(kind):
        read = (samples_of(open_recording(path), [kind]) for path in (bag, files))
        for (bag_s, in_bag), (file_s, in_file) in zip(*read, strict=True):
            assert file_s == pytest.approx(bag_s, abs=0.021)
            yield in_bag, in_file

    assert all(np.array_equal(a.pixels, b.pixels) for a, b in pairs(Frame))
    assert all(np.array_equal(a.samples, b.samples) for a, b in pairs(Sound))
    for a, b in pairs(Profile):
        # A point that rounds to a profiler's mark for a lost one, such as -99.9999, is dropped.
        assert len(a.x) - len(b.x) in (0, 1)
        assert np.allclose(np.interp(b.x, a.x, a.z), b.z, atol=5e-3)
    for a, b in pairs(CellState):
        assert (a.arc, a.job, a.part, a.seam) == (b.arc, b.job, b.part, b.seam)
        assert (a.current_a, a.voltage_v) == pytest.approx((b.current_a, b.voltage_v))
    assert (bag / "labels.csv").read_text() == (files / "labels.csv").read_text()
    assert {span.bag for span in read_spans(files)} == {files}


def test_files_are_not_written_over_others(weld, tmp_path):
    (tmp_path / "cell.csv").write_text("mine")
    assert weld("simulate", "good", "-o", tmp_path, "--files").code == 2
    assert (tmp_path / "cell.csv").read_text() == "mine"


def test_a_waveform_needs_the_cell(tmp_path, capsys):
    words = ["simulate", "good", "-o", str(tmp_path / "bag"), "--waveform", "spray"]
    assert main([*words, "--sensors", "microphone"]) == 2
    assert "add cell to --sensors" in capsys.readouterr().err
