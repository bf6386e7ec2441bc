import av
import numpy as np
import pytest
from records.scripted_weld import Cell, make_recorder, recipe

from weld_monitor.app.layout import Layout
from weld_monitor.records.clips import clips_of
from weld_monitor.records.record import read_record
from weld_monitor.records.weld_page import render_weld
from weld_monitor.samples import Frame, Sound
from weld_monitor.sensors.camera.spec import IMAGE

MICROPHONE = Layout.of(recipe()).sensors["microphone"].topic
TONE = np.sin(np.arange(882, dtype=np.float32) * 2 * np.pi / 49)[:, None] / 2


class FilmedCell(Cell):
    """Each frame's brightness tells its time."""

    def tick(self, suspicion=0.01):
        super().tick(suspicion)
        pixels = np.full((101, 1283), self.ticks % 256, np.uint8)
        self.recorder.film(IMAGE, Frame(self.header, pixels), self.ticks / 50)
        self.recorder.film(MICROPHONE, Sound(self.header, 44_100, TONE), self.ticks / 50)


def weld(folder, stops, **records):
    recorder = make_recorder(recipe(**records), folder)
    cell = FilmedCell(recorder)
    for stop_s in stops:
        cell.weld(3.2, stop_s=stop_s)
        cell.wait(1.2)
    recorder.close()
    return recorder, [clips_of(each, read_record(each)) for each in recorder.written]


def test_a_stop_has_a_clip_of_the_seconds_around_it_and_a_good_weld_none(tmp_path):
    recorder, (stopped, good) = weld(tmp_path, [3.0, None])
    assert not good
    with av.open(stopped[1]) as file:
        ticks = [frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)]
    assert (ticks[0], ticks[-1]) == pytest.approx((52, 198), abs=6)
    with av.open(stopped[1]) as file:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert (len(sound) / 48_000, sound.std()) == pytest.approx((3.0, 0.35), abs=0.1)
    report = render_weld(recorder.written[0], read_record(recorder.written[0]))
    assert "Earlier in this weld" in report


@pytest.mark.parametrize("delete_oldest", [False, True])
def test_clips_keep_within_their_quota(tmp_path, delete_oldest):
    _, (one,) = weld(tmp_path / "trial", [3.0])
    own = tmp_path / "clips" / "mine.webm"
    own.parent.mkdir()
    own.touch()
    quota_gb = 1.5 * one[1].stat().st_size / 1e9
    _, clips = weld(tmp_path, [3.0, 3.0], clips_gb=quota_gb, delete_oldest=delete_oldest)
    assert [bool(each) for each in clips] == [not delete_oldest, delete_oldest]
    assert own.exists()
