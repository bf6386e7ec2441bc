"""Small videos, sounds and tables, as users' recorders write them."""

from fractions import Fraction

import av
import cv2
import numpy as np
import soundfile


def picture(number=0):
    return np.random.default_rng(number).integers(0, 256, (32, 48), np.uint8)


def tone(seconds, rate_hz=8000):
    return (0.5 * np.sin(np.arange(round(seconds * rate_hz)) * 0.3)).astype(np.float32)


def write_video(path, seconds=2.0, rate_hz=25, codec="ffv1", with_sound=False, **options):
    with av.open(str(path), "w", **options) as container:
        video = container.add_stream(codec, rate=rate_hz)
        video.height, video.width = picture().shape
        video.pix_fmt = "gray" if codec == "ffv1" else "yuv420p"
        if with_sound:
            _mux_sound(container, "pcm_s16le", tone(seconds))
        for number in range(round(seconds * rate_hz)):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture(number), "gray")))
        container.mux(video.encode(None))
    return path


def write_sound(path, seconds=2.0):
    soundfile.write(path, tone(seconds), 8000)
    return path


def write_sound_as(path, container_format, codec, seconds=1.0):
    with av.open(str(path), "w", format=container_format) as container:
        _mux_sound(container, codec, tone(seconds, 48000), 48000)
    return path


def _mux_sound(container, codec, samples, rate_hz=8000):
    stream = container.add_stream(codec, rate=rate_hz, layout="mono")
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate_hz, 0, Fraction(1, rate_hz)
    container.mux([*stream.encode(frame), *stream.encode(None)])


def write_table(path, **columns):
    rows = zip(*np.broadcast_arrays(*columns.values()), strict=True)
    path.write_text("\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]))
    return path


def write_log(path, seconds=2.0, rate_hz=100):
    rows = np.arange(round(seconds * rate_hz))
    return write_table(path, time=rows / rate_hz, current=200 + rows % 3, voltage=24)


def write_profiles(path, plate_mm=0.0, rise_mm=2.0, count=5):
    x = np.linspace(-15, 15, 100)
    z = plate_mm + rise_mm * np.clip(1 - (x / 4) ** 2, 0, None)
    numbers = np.repeat(np.arange(count), len(x))
    return write_table(path, profile=numbers, x=np.tile(x, count), z=np.tile(z, count))


def write_images(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        cv2.imwrite(str(folder / f"{number}.png"), picture(number))
    return folder


def write_any(path):
    """A short file of the kind that its name suggests."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".mkv":
        write_video(path, 0.2)
    elif path.suffix == ".wav":
        write_sound(path, 0.2)
    elif path.suffix == ".png":
        cv2.imwrite(str(path), picture())
    elif path.name == "labels.csv":
        path.write_text("label\ngood\n")
    elif path.name == "results.csv":
        path.write_text("weld,result\n1,ok\n")
    elif path.suffix == ".csv":
        write_log(path, 0.2)
    else:
        path.write_text("")
