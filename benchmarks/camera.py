"""CPU time of the camera's steps and stages on one thread, each beside a peer.

The frames are simulated.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.app.recipe_file import load_recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.frozen import LOOPED  # noqa: E402
from weld_monitor.inference.image_model import FeatureModel  # noqa: E402
from weld_monitor.inference.model import load_model  # noqa: E402
from weld_monitor.samples import Frame, Header, Moment  # noqa: E402
from weld_monitor.senses.ring.sense import RingInspector  # noqa: E402
from weld_monitor.senses.vision.classifier import DefectClassifier  # noqa: E402
from weld_monitor.senses.vision.regions import contours, find_arc  # noqa: E402
from weld_monitor.senses.vision.settings import VisionSettings  # noqa: E402
from weld_monitor.senses.vision.splitter import RoiSplitter  # noqa: E402
from weld_monitor.senses.vision.teacher import VisionTeacher  # noqa: E402
from weld_monitor.sensors.camera.health import ViewCheck  # noqa: E402
from weld_monitor.sensors.camera.tone import ToneMap  # noqa: E402
from weld_monitor.sim.camera import SimCamera  # noqa: E402
from weld_monitor.sim.process import WeldProcess  # noqa: E402
from weld_monitor.sim.ring import FIELD_MM, FULL_SIZE, simulate_part  # noqa: E402

SIZES = {"small": (320, 256), "reference": (1280, 1024), "large": (2448, 2048)}
RATE_HZ, WELD_S, WELDS = 50, 30, 5
Step = Callable[[np.ndarray], object]


def milliseconds(step: Step, inputs: list) -> float:
    """The best of eight rounds, or of as many as fit in a second."""
    rounds_s: list[float] = []
    while len(rounds_s) < 8 and sum(rounds_s) < 1:
        began_s = time.thread_time()
        for pixels in inputs:
            step(pixels)
        rounds_s.append(time.thread_time() - began_s)
    return 1000 * min(rounds_s) / len(inputs)


def usual_stretch(pixels: np.ndarray) -> np.ndarray:
    return cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def usual_gamma(pixels: np.ndarray) -> np.ndarray:
    return (255 * (pixels / np.float32(4095)) ** (1 / 2.2)).astype(np.uint8)


def usual_view_check(previous: np.ndarray, pixels: np.ndarray) -> object:
    sharpness = cv2.meanStdDev(cv2.Laplacian(pixels, cv2.CV_16S))
    return cv2.meanStdDev(pixels), sharpness, np.array_equal(previous, pixels)


def usual_arc(pixels: np.ndarray) -> object:
    return cv2.minMaxLoc(cv2.blur(pixels, (pixels.shape[1] // 20,) * 2))


def usual_contours(pixels: np.ndarray) -> np.ndarray:
    return cv2.Canny(cv2.GaussianBlur(pixels, (5, 5), 0), 40, 100)


def usual_circles(pixels: np.ndarray) -> object:
    """It measures no width and judges no surface."""
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), (0, 0), 1.5)
    return cv2.HoughCircles(grey, cv2.HOUGH_GRADIENT_ALT, 1.5, 5, param1=100, param2=0.8)


def framed(pixels: np.ndarray) -> Frame:
    # Frames that come round again must not pass for a frozen camera, which is not judged.
    return Frame(Header(0, LOOPED), pixels)


def vision_stages(vision: VisionSettings) -> Step:
    splitter, classifier, moment = RoiSplitter(vision), DefectClassifier(vision), Moment(0)
    return lambda pixels: classifier.process(*splitter.process(framed(pixels), moment), moment)


def forward_pass(name: str, frame: np.ndarray) -> Step:
    model = FeatureModel(load_model(name))
    batch = model.preprocessing.prepare(frame)[None]
    return lambda _: model.engine.run(batch)


def ring_stage() -> Step:
    recipe = load_recipe("ring", {"ring.mm_per_px": FIELD_MM / min(FULL_SIZE)})
    inspector = RingInspector(recipe.ring, recipe.context)
    return lambda pixels: inspector.process(framed(pixels), Moment(0))


def teach(frames: list[np.ndarray], folder: Path) -> VisionSettings:
    start, rng = Recipe().vision, np.random.default_rng(0)
    splitter, teacher = RoiSplitter(start), VisionTeacher(start)
    for weld, number in product(range(WELDS), range(WELD_S * RATE_HZ)):
        frame, moment = framed(frames[rng.integers(len(frames))]), Moment(number / RATE_HZ)
        teacher.study(weld, *splitter.process(frame, moment), moment)
    content = {"vision": teacher.conclude(folder).settings}
    return Recipe.model_validate(content, context={"folder": folder}).vision


def rows(size: tuple[int, int], folder: Path) -> Iterator[dict[str, object]]:
    process, camera = WeldProcess("good", 0, WELD_S), SimCamera(0, size=size)
    process.step(1.0)
    frames = [camera.render(process.step(0.1)) for _ in range(40)]
    began_s = time.thread_time()
    taught = teach(frames, folder)
    teaching_ms = 1000 * (time.thread_time() - began_s)
    frames, (width, height) = frames[:8], size
    deep = [frame.astype(np.uint16) * 16 for frame in frames]
    tips = [frame[height // 3 :, width * 3 // 5 :][: height // 4, : width // 5] for frame in frames]
    parts = [simulate_part(seed, size=FULL_SIZE).pixels for seed in range(4)]
    peers = {
        "cv2.normalize": usual_stretch,
        "A power in NumPy": usual_gamma,
        "Checks of the whole frame": partial(usual_view_check, frames[0]),
        "The peak of the blurred frame": usual_arc,
        "Canny at full size": usual_contours,
        "The forward pass of tig-ss304": forward_pass("tig-ss304", frames[0]),
        "The forward pass of look-features": forward_pass("look-features", frames[0]),
        "cv2.HoughCircles": usual_circles,
    }
    steps = {
        "Tone map, 12 bits": (ToneMap(), deep),
        "Tone map with gamma": (ToneMap(gamma=2.2), deep),
        "Check for camera faults": (ViewCheck().check, frames),
        "Find the arc": (find_arc, frames),
        "Contours": (contours, tips),
        "Judge a frame with tig-ss304": (vision_stages(Recipe().vision), frames),
        "Judge a frame with a taught look": (vision_stages(taught), frames),
        "Inspect a round seam, 2 MP": (ring_stage(), parts),
    }
    for (name, (step, inputs)), (peer, usual) in zip(steps.items(), peers.items(), strict=True):
        times_ms = milliseconds(step, inputs), milliseconds(usual, inputs)
        yield {"step": name, "ms": times_ms[0], "peer": peer, "peer_ms": times_ms[1]}
    name = f"Learn a look from {WELDS} welds of {WELD_S} s"
    yield {"step": name, "ms": round(teaching_ms), "peer": None, "peer_ms": None}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="reference", help="of the frames")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(rows(SIZES[args.size], Path(scratch)), args.json)
