"""CPU time of each step from camera to regions, beside the usual whole-frame way to do it.

The frames are simulated. Everything runs on one thread.
"""

import argparse
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.senses.vision.regions import contours, cut_regions, find_arc  # noqa: E402
from weld_monitor.senses.vision.settings import RegionSettings  # noqa: E402
from weld_monitor.sensors.camera.health import ViewCheck  # noqa: E402
from weld_monitor.sensors.camera.tone import ToneMap  # noqa: E402
from weld_monitor.sim.camera import SimCamera  # noqa: E402
from weld_monitor.sim.process import WeldProcess  # noqa: E402

SIZES = ((320, 256), (1280, 1024), (2448, 2048))
FIXED = {
    "arc": RegionSettings(x=0.55, y=0.35, width=0.3, height=0.35),
    "bead": RegionSettings(y=0.42, width=0.5, height=0.32, squares=3),
}
Step = Callable[[np.ndarray], object]


def milliseconds(step: Step, inputs: list) -> float:
    supply = cycle(inputs)
    rounds = timeit.repeat(lambda: step(next(supply)), timer=time.thread_time, repeat=5, number=8)
    return 1000 * min(rounds) / 8


def usual_stretch(pixels: np.ndarray) -> np.ndarray:
    return cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def usual_gamma(pixels: np.ndarray) -> np.ndarray:
    return (255 * (pixels / np.float32(4095)) ** (1 / 2.2)).astype(np.uint8)


def usual_view_check(previous: np.ndarray, pixels: np.ndarray) -> object:
    sharpness = cv2.meanStdDev(cv2.Laplacian(pixels, cv2.CV_16S))
    return cv2.meanStdDev(pixels), sharpness, np.array_equal(previous, pixels)


def usual_crops(pixels: np.ndarray) -> object:
    return [crop.pixels.copy() for crop in cut_regions(pixels, FIXED)]


def usual_arc(pixels: np.ndarray) -> object:
    return cv2.minMaxLoc(cv2.blur(pixels, (pixels.shape[1] // 20,) * 2))


def usual_contours(pixels: np.ndarray) -> np.ndarray:
    return cv2.Canny(cv2.GaussianBlur(pixels, (5, 5), 0), 40, 100)


def rows(width: int, height: int) -> Iterator[dict[str, object]]:
    process, camera = WeldProcess("good", 0), SimCamera(0, size=(width, height))
    truths = [process.step(0.5) for _ in range(8)]
    frames = [camera.render(truth) for truth in truths]
    deep = [frame.astype(np.uint16) * 16 for frame in frames]
    tips = [frame[height // 3 :, width * 3 // 5 :][: height // 4, : width // 5] for frame in frames]
    steps = {
        "tone map": (ToneMap(), usual_stretch, deep),
        "tone map with gamma": (ToneMap(gamma=2.2), usual_gamma, deep),
        "view check": (ViewCheck().check, partial(usual_view_check, frames[0]), frames),
        "fixed regions": (partial(cut_regions, table=FIXED), usual_crops, frames),
        "find the arc": (find_arc, usual_arc, frames),
        "contours": (contours, usual_contours, tips),
        "simulated camera": (camera.render, None, truths),
    }
    for name, (ours, usual, inputs) in steps.items():
        ours_ms = milliseconds(ours, inputs)
        usual_ms = milliseconds(usual, inputs) if usual else float("nan")
        figures = {"ms": ours_ms, "usual_ms": usual_ms, "times_faster": usual_ms / ours_ms}
        yield {"step": name, "frame": f"{width}x{height}", **figures}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    print_rows((row for size in SIZES for row in rows(*size)), parser.parse_args().json)
