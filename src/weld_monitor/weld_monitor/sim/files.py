"""Writes a simulated weld as a weld folder: lossless video, sound, a log and a profile table."""

import csv
from collections.abc import Callable
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile

from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress
from weld_monitor.recordings.labels import LABEL_FILE
from weld_monitor.recordings.tables import write_csv
from weld_monitor.samples import Arc, CellState, Frame, Profile, Sound, Waveform
from weld_monitor.sim.bag import label_rows
from weld_monitor.sim.cell import SimulatedCell

Write = Callable[[float, Any], object]
_FRAME_RATE_HZ = 50
_LOG_FIELDS = (
    "job", "part", "seam", "current_a", "voltage_v", "wire_feed_m_min", "travel_speed_mm_s"
)  # fmt: skip


def write_files(cell: SimulatedCell, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; remove it or choose another name")
    folder.mkdir(parents=True, exist_ok=True)
    openers: dict[type, Callable[[Path, Any, ExitStack], Write]] = {
        Frame: _video,
        Sound: _sound,
        Profile: _profiles,
        CellState: _log,
        Waveform: _waveform,
    }
    writers: dict[type, Write] = {}
    with ExitStack() as files:
        for now_s, sample in progress(cell.open_loop(), "simulating"):
            kind = type(sample)
            if kind not in writers:
                writers[kind] = openers[kind](folder, sample, files)
            writers[kind](now_s, sample)
    write_csv(folder / LABEL_FILE, label_rows(cell.process))


def _video(folder: Path, first: Frame, files: ExitStack) -> Write:
    container = files.enter_context(av.open(f"file:{folder / 'camera.avi'}", "w"))
    # Huffyuv is lossless like FFV1, and decodes several times as fast.
    stream = container.add_stream("ffvhuff", rate=_FRAME_RATE_HZ)
    is_grey = first.pixels.ndim == 2
    stream.height, stream.width = first.pixels.shape[:2]
    stream.pix_fmt = "gray" if is_grey else "rgb24"
    files.callback(lambda: container.mux(stream.encode(None)))

    def write(now_s: float, frame: Frame) -> None:
        picture = av.VideoFrame.from_ndarray(frame.pixels, "gray" if is_grey else "bgr24")
        # A lost frame leaves a gap, as in the bag.
        picture.pts, picture.time_base = round(now_s * _FRAME_RATE_HZ), Fraction(1, _FRAME_RATE_HZ)
        container.mux(stream.encode(picture))

    return write


def _sound(folder: Path, first: Sound, files: ExitStack) -> Write:
    path, channels = folder / "microphone.wav", first.samples.shape[1]
    file = files.enter_context(soundfile.SoundFile(path, "w", first.rate_hz, channels, "FLOAT"))
    return lambda _, sound: file.write(sound.samples)


def _profiles(folder: Path, _: Profile, files: ExitStack) -> Write:
    """z is written as height, as tables have it."""
    (folder / "recording.yaml").write_text("files:\n  profiler.csv: {z: up}\n")
    file = files.enter_context((folder / "profiler.csv").open("w"))
    file.write("time,x,z\n")

    def write(now_s: float, profile: Profile) -> None:
        points = zip(profile.x.tolist(), profile.z.tolist(), strict=True)
        rows = "".join(f"{now_s:.4f},{x:.4f},{-z:.4f}\n" for x, z in points)
        file.write(rows or f"{now_s:.4f},,\n")

    return write


def _waveform(folder: Path, _: Waveform, files: ExitStack) -> Write:
    (folder / "recording.yaml").touch()  # without it, two logs alone are two welds
    file = files.enter_context((folder / "waveform.csv").open("w"))
    file.write("time_s,current_a,voltage_v\n")

    def write(now_s: float, chunk: Waveform) -> None:
        times_s = now_s + np.arange(len(chunk.current_a)) / chunk.rate_hz
        rows = np.c_[times_s, chunk.current_a, chunk.voltage_v]
        np.savetxt(file, rows, ("%.5f", "%.1f", "%.2f"), ",")

    return write


def _log(folder: Path, _: CellState, files: ExitStack) -> Write:
    writer = csv.writer(files.enter_context((folder / "cell.csv").open("w", newline="")))
    writer.writerow(("time_s", "arc", "scan", *_LOG_FIELDS))

    def write(now_s: float, cell: CellState) -> None:
        values = (getattr(cell, name) for name in _LOG_FIELDS)
        writer.writerow((f"{now_s:.4f}", int(cell.arc == Arc.ON), int(cell.scan), *values))

    return write
