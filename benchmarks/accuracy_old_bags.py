"""Turns plain files into bags for release 0.1.0, under whose code it runs.

Usage: LEAD_IN_S FILES BAG [FILES BAG]... That release wants an idle cell before and after a weld,
frames that differ, and readings at the pace of a fieldbus, so it is given those.
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np
import soundfile

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.codec import encode
from weld_monitor.samples import Arc, CellState, Frame, Header, Sound

START_NS = 1_800_000_000 * 10**9
TOPICS = {Frame: "/image_raw", Sound: "/audio", CellState: "/weld/cell_state"}
CELL_HZ, CHUNK_HZ, STILLS_HZ, STILLS_S = 100, 50, 20, 3
RNG = np.random.default_rng(0)


def header(time_s):
    return Header(START_NS + round(time_s * 1e9))


def camera(frames, rate_hz, idle_s):
    """At half size, which is still more than its models take."""
    frames = [cv2.resize(f, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for f in frames]
    dark = [np.zeros_like(frames[0])] * round(idle_s * rate_hz)
    for index, pixels in enumerate([*dark, *frames, *dark]):
        noisy = cv2.add(pixels, RNG.integers(0, 2, pixels.shape, np.uint8))
        yield Frame(header(index / rate_hz), noisy)
    start_s, end_s = len(dark) / rate_hz, (len(dark) + len(frames)) / rate_hz
    for time_s in np.arange(0, end_s + start_s, 1 / CELL_HZ):
        yield CellState(header(time_s), Arc.ON if start_s <= time_s < end_s else Arc.OFF)


def current(path, idle_s):
    times_s, current_a = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    periods = (times_s * CELL_HZ).astype(int)
    means = np.bincount(periods, current_a) / np.bincount(periods)
    for index, value in enumerate(np.pad(means, round(idle_s * CELL_HZ)).tolist()):
        yield CellState(header(index / CELL_HZ), current_a=value)


def sound(path, idle_s):
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    quiet = 1e-4 * RNG.standard_normal((round(idle_s * rate_hz), samples.shape[1]), np.float32)
    samples, size = np.concatenate([quiet, samples, quiet[::-1]]), rate_hz // CHUNK_HZ
    for start in range(0, len(samples), size):
        yield Sound(header((start + size) / rate_hz), rate_hz, samples[start : start + size])


def samples_of(path, idle_s):
    if path.suffix == ".avi":
        with av.open(str(path)) as video:
            frames = [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]
            yield from camera(frames, float(video.streams.video[0].average_rate), idle_s)
    elif path.suffix == ".csv":
        yield from current(path, idle_s)
    elif stills := [cv2.imread(str(f), cv2.IMREAD_GRAYSCALE) for f in sorted(path.glob("*.png"))]:
        count = STILLS_HZ * STILLS_S
        yield from camera(
            [stills[n * len(stills) // count] for n in range(count)], STILLS_HZ, idle_s
        )
    else:
        yield from current(path / "current.csv", idle_s)
        if (path / "sound.flac").exists():
            yield from sound(path / "sound.flac", idle_s)


def main():
    idle_s, paths = float(sys.argv[1]), [Path(word) for word in sys.argv[2:]]
    for source, folder in zip(paths[::2], paths[1::2], strict=True):
        with BagWriter(folder) as bag:
            for sample in sorted(samples_of(source, idle_s), key=lambda one: one.header.stamp_ns):
                type_name, data = encode(sample)
                bag.write(TOPICS[type(sample)], type_name, sample.header.stamp_ns, data)


if __name__ == "__main__":
    main()
