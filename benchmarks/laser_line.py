"""A line laser and a camera on rendered frames: errors from end to end, and CPU time."""

import os
import sys
import time
import timeit
from functools import partial
from pathlib import Path

# Idle BLAS threads spin, which would count against the peer.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

import cv2
import made_sections as sections
import numpy as np
from made_laser_frames import LaserCamera

from weld_monitor.cli.output import print_rows
from weld_monitor.samples import Frame, Header
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.sensors.laser_line.boards import Board, find_view
from weld_monitor.sensors.laser_line.calibrate import calibrate
from weld_monitor.sensors.laser_line.rig import Triangulator
from weld_monitor.sensors.laser_line.stripe import find_line

BEADS = 40
CASES = {"clean": (200, False), "saturated": (900, False), "harsh": (250, True)}


def centre_of_mass(pixels: np.ndarray) -> np.ndarray:
    weights = pixels.astype(np.float32)
    return np.asarray(np.arange(len(pixels), dtype=np.float32) @ weights / weights.sum(axis=0))


def main() -> None:
    cv2.setNumThreads(1)
    rng, camera, board = np.random.default_rng(7), LaserCamera(), Board(7, 6, 3.0)
    views = [find_view(str(n), f, board) for n, f in enumerate(camera.calibration_frames(rng))]
    triangulator, gauge = Triangulator(calibrate(views, board).rig), BeadGauge(BeadSettings())
    rows = []
    for name, (peak, harsh) in CASES.items():
        errors, times_ms = [], []
        for _ in range(BEADS):
            shape, size = rng.choice(sections.SHARP_TOED), rng.uniform((6, 1), (14, 3))
            frame = Frame(Header(), camera.weld(sections.bead(shape, *size), rng, peak, harsh))
            bead = gauge.measure(triangulator.profile(frame))
            errors.append(np.abs((bead.width_mm, bead.height_mm) - size))
            calls = (
                partial(find_line, frame.pixels, False),
                partial(triangulator.profile, frame),
                partial(centre_of_mass, frame.pixels),
            )
            # The first round after rendering also pays for fresh memory.
            rounds = [timeit.repeat(c, timer=time.process_time, repeat=2, number=4) for c in calls]
            times_ms.append([1000 * second_s / 4 for _, second_s in rounds])
        keys = "width_mm", "height_mm", "line_ms", "profile_ms", "centre_of_mass_ms"
        values = *np.nanpercentile(errors, 95, axis=0), *np.median(times_ms, axis=0)
        refused = int(np.isnan(errors).any(axis=1).sum())
        rows.append({"frames": name, "refused": refused} | dict(zip(keys, values, strict=True)))
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    main()
