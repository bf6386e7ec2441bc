"""Frames for the tests of classifiers."""

import cv2
import numpy as np

from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.process import SetUp, WeldProcess


def weld_frames(scenario, seed, setup=0, count=8):
    """Simulated frames from the last third of a weld, after any fault has begun."""
    process = WeldProcess(scenario, seed, 6.0, SetUp.numbered(setup))
    camera = SimCamera(seed, process.setup)
    for _ in range(40):
        camera.pass_over(process.step(0.1))
    return [camera.render(process.step(1.6 / count)) for _ in range(count)]


def spot(hole, seed):
    """A bright pool on a rough plate, with or without a hole."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(20, 50, (64, 96), np.uint8)
    centre = tuple(rng.integers((40, 28), (56, 36)).tolist())
    cv2.circle(pixels, centre, 18, 200, cv2.FILLED)
    return cv2.circle(pixels, centre, 10, 10, cv2.FILLED) if hole else pixels


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), pixels)
    return path


def class_folders(root, runs=4, frames=3):
    for hole, label in enumerate(("Good", "Burn-through")):
        for run in range(runs):
            for frame in range(frames):
                save(root / label / f"{label}{run}" / f"{frame}.png", spot(hole, [run, frame]))
    return root
