"""The real frames of $WELD_DATA: one job's TIG runs, and pieces of a video to upset and hole."""

import math
import os
from pathlib import Path

import av
import cv2
import numpy as np

from weld_monitor.recordings.images import read_frames
from weld_monitor.training.vision.layouts import find_recordings

JOB = "160708"
RATE_HZ, FIRST_FRAME, PIECE_FRAMES, PIECES = 31, 184, 54, 6
HOLE_FRAME, HOLE_SHARE, HOLE_LEVEL = 30, 0.015, 20
# As shares of the way from the pool's front to the end of the glowing bead.
HOLE_PLACES = (0.2, 0.45, 0.7)
UPSETS = ((0, 0, 1), (0.03, 0.03, 1.2), (-0.03, -0.03, 0.8), (0.03, 0, 0.8), (0, -0.03, 1.2))


def job_runs():
    """The folders of the job's good runs, and those of all defective runs."""
    data = Path(os.environ["WELD_DATA"], "ss304")
    labels = {one.run: one.label for one in find_recordings([data])}
    folders = sorted(data.glob("*/*/"), key=lambda folder: folder.name)
    folders = [folder for folder in folders if folder.is_dir()]
    good = [f for f in folders if labels[f.name] == "good" and f.name.startswith(JOB)]
    return good, [folder for folder in folders if labels[folder.name] != "good"]


def video_pieces():
    source = read_frames(Path(os.environ["WELD_DATA"], "video", "gmaw-overlap.avi"))
    frames = [np.atleast_3d(frame.pixels)[..., 0].copy() for frame in source][FIRST_FRAME:]
    return [frames[n * PIECE_FRAMES : (n + 1) * PIECE_FRAMES] for n in range(PIECES)]


def save_video(path, frames):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", RATE_HZ, options={"qmin": "2", "qmax": "2"})
        (stream.height, stream.width), stream.pix_fmt = frames[0].shape, "yuvj420p"
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        container.mux(stream.encode())
    return path


def upset(pixels, right, down, gain):
    rows, columns = pixels.shape
    shift = np.float32([[1, 0, right * columns], [0, 1, down * rows]])
    return cv2.convertScaleAbs(cv2.warpAffine(pixels, shift, (columns, rows)), alpha=gain)


def holed(frames, place):
    # The darkest frames are those of short circuits, with no flame or glare beside the pool.
    rows, columns = np.nonzero(np.min(frames[HOLE_FRAME:], axis=0) > 70)
    back, front = np.percentile(columns, (1, 99))
    x = round(front - place * (front - back))
    y = round(np.median(rows[abs(columns - x) < 5]))
    radius = round(math.sqrt(HOLE_SHARE * frames[0].size / math.pi))
    later = [cv2.circle(f.copy(), (x, y), radius, HOLE_LEVEL, -1) for f in frames[HOLE_FRAME:]]
    return [*frames[:HOLE_FRAME], *later]
