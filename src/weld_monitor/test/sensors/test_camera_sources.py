import shutil
import socket
import threading
from contextlib import closing
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.images import read_frames
from weld_monitor.sensors.camera import gstreamer, sources
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.camera.sources import live_frames

DEEP = np.random.default_rng(0).integers(0, 4096, (24, 32), np.uint16)
needs_gstreamer = pytest.mark.skipif(
    not shutil.which(gstreamer.LAUNCHER), reason="install gstreamer1.0-tools and -plugins-base"
)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), pixels)[1].tobytes())
    return path


def save_video(path, frames, pixel_format, rate=25):
    with path.open("wb") as file, av.open(file, "w", "matroska") as container:
        stream = container.add_stream("ffv1", rate, width=32, height=24, pix_fmt=pixel_format)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, pixel_format)))
        container.mux(stream.encode())
    return path


def flat(level):
    return np.full((24, 32), level, np.uint8)


class Waits(threading.Event):
    """Notes each wait instead of sitting through it."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout):
        self.seconds.append(timeout)
        return self.is_set()


def first_problem(source):
    stop, problems = Waits(), []

    def report(problem):
        problems.append(problem)
        stop.set()

    assert list(live_frames(CameraSettings(source=source), stop, report)) == []
    return problems[0]


@pytest.mark.parametrize("name", ["a.png", "Schweißnaht 溶接.TIFF", "a.pgm"])
def test_deep_images_keep_their_bits(tmp_path, name):
    (frame,) = read_frames(save(tmp_path / name, DEEP))
    assert np.array_equal(frame.pixels, DEEP)
    assert frame.header.frame_id == str(tmp_path / name)


def test_an_image_is_read_whatever_its_name(tmp_path):
    (frame,) = read_frames(save(tmp_path / "a.png", DEEP).rename(tmp_path / "frame"))
    assert np.array_equal(frame.pixels, DEEP)


def test_every_page_of_a_tiff_stack_is_a_frame(tmp_path):
    cv2.imwritemulti(str(tmp_path / "stack.tif"), [DEEP + page for page in range(40)])
    firsts = [frame.pixels[0, 0] for frame in read_frames(tmp_path)]
    assert firsts == [DEEP[0, 0] + page for page in range(40)]


def test_alpha_is_dropped(tmp_path):
    (frame,) = read_frames(save(tmp_path / "a.png", np.full((4, 4, 4), (1, 2, 3, 99), np.uint8)))
    assert frame.pixels[0, 0].tolist() == [1, 2, 3]


def test_a_folder_is_read_in_natural_order_without_its_clutter(tmp_path):
    names = ["run2/f9.png", "run2/F10.PNG", "run2/f11.bmp", "run10/deeper/f1.png"]
    for level, name in enumerate(names):
        save(tmp_path / name, flat(level))
    (tmp_path / "run2" / "._f9.png").write_bytes(b"macOS")
    (tmp_path / "notes.txt").write_text("good")
    (tmp_path / "run10" / "loop").symlink_to(tmp_path)
    assert [frame.pixels[0, 0] for frame in read_frames(tmp_path)] == [0, 1, 2, 3]


def test_a_deep_video_keeps_its_bits_and_times(tmp_path):
    frames = list(read_frames(save_video(tmp_path / "12:30.mkv", [DEEP] * 3, "gray16le")))
    assert [frame.header.stamp_ns for frame in frames] == [0, 40_000_000, 80_000_000]
    assert np.array_equal(frames[2].pixels, DEEP)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.mp4", "a.csv", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"x,z\n1,2\n" * 500])
def test_an_unreadable_file_is_named_in_one_line(tmp_path, name, content, capfd):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        list(read_frames(tmp_path / name))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
def test_an_image_that_was_cut_short_is_refused(tmp_path, name):
    path = save(tmp_path / name, np.tile(DEEP, (9, 9)).astype(np.uint8))
    path.write_bytes(path.read_bytes()[:4000])
    with pytest.raises(InputError, match=name):
        list(read_frames(path))


def test_an_oversized_image_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 20000 20000 255\n")
    with pytest.raises(InputError, match="64,000,000 pixels"):
        list(read_frames(tmp_path / "a.pgm"))


def test_an_empty_or_missing_folder_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(InputError, match=path.name):
            list(read_frames(path))


@pytest.mark.parametrize(("rate_hz", "period_s"), [(0, 0.04), (10, 0.1)])
def test_a_video_plays_once_at_its_own_or_the_given_rate(tmp_path, monkeypatch, rate_hz, period_s):
    video = save_video(tmp_path / "a.mkv", map(flat, range(5)), "gray")
    stop = Waits()
    monkeypatch.setattr(sources.time, "monotonic", lambda: sum(stop.seconds))
    frames = live_frames(CameraSettings(source=str(video), rate_hz=rate_hz), stop)
    assert [frame.pixels[0, 0] for frame in frames] == [0, 1, 2, 3, 4]
    assert stop.seconds[1:] == pytest.approx([period_s] * 4)


def test_a_folder_loops_past_a_damaged_image_until_stopped(tmp_path):
    save(tmp_path / "1.png", flat(1))
    (tmp_path / "2.png").write_bytes(b"damaged")
    save(tmp_path / "3.png", flat(3))
    stop, problems = Waits(), []
    frames = live_frames(CameraSettings(source=str(tmp_path), loop=True), stop, problems.append)
    assert [frame.pixels[0, 0] for frame in islice(frames, 5)] == [1, 3, 1, 3, 1]
    stop.set()
    assert list(frames) == []
    assert len(problems) == 1
    assert "2.png" in problems[0]


def test_a_source_is_awaited_until_it_appears(tmp_path):
    path = tmp_path / "late.png"
    frames = live_frames(CameraSettings(source=str(path)), Waits(), lambda _: save(path, flat(5)))
    assert [frame.pixels[0, 0] for frame in frames] == [5]


def test_a_device_that_is_no_camera_is_reported():
    assert "check the cable" in first_problem("/dev/null")


def test_a_refused_stream_is_reported_without_its_password():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unanswered.getsockname()[1]}/weld"
        problem = first_problem(f"rtsp://user:secret!@{place}?key=secret")
    assert place in problem
    assert "secret" not in problem


@needs_gstreamer
@pytest.mark.parametrize(
    ("pixel_format", "expected"), [("GRAY8", 76), ("GRAY16_LE", 76 * 257), ("RGB", (0, 0, 255))]
)
def test_a_pipeline_gives_its_pixels_and_restarts_at_its_end(pixel_format, expected):
    source = (
        "videotestsrc pattern=red num-buffers=2 ! "
        f"video/x-raw, format=(string){pixel_format}, width=641, height=481 ! appsink drop=1"
    )
    problems = []
    with closing(live_frames(CameraSettings(source=source), Waits(), problems.append)) as frames:
        for frame in islice(frames, 3):
            assert frame.pixels.shape[:2] == (481, 641)
            assert np.allclose(frame.pixels, expected, rtol=0.08)
    assert problems == ["the camera's stream ended: check the camera"]


@needs_gstreamer
@pytest.mark.parametrize(
    ("source", "cause"),
    [("nosuchsrc ! queue", "nosuchsrc"), ("videotestsrc ' ! queue", "malformed")],
)
def test_a_faulty_pipeline_is_reported(source, cause):
    assert cause in first_problem(source)


@needs_gstreamer
def test_a_silent_pipeline_is_given_up(monkeypatch):
    monkeypatch.setattr(gstreamer, "START_TIMEOUT_S", 0.3)
    assert "no frames" in first_problem("videotestsrc is-live=1 ! valve drop=true")
