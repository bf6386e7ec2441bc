"""Labelled stills of many simulated welds, for sim-vision, sim-transfer and sim-humping.

`python -m weld_monitor.sim.camera_sets TASK FOLDER --welds N` writes them as class folders.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.progress import progress
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.camera_canvas import HEIGHT, WIDTH
from weld_monitor.sim.process import LEAD_IN_S, LEAD_OUT_S, WeldProcess
from weld_monitor.sim.scenarios import DEFECTS

IRREGULAR_TRANSFER = "irregular_transfer"
# Task: the scenarios and transfer modes that its seeds take in turn.
TASKS = {
    "vision": [(scenario, "spray") for scenario in ("good", "bead_drift", *DEFECTS)],
    "transfer": [("bead_drift", mode) for mode in ("spray", "globular", "bridge", "globular")],
    "humping": [("bead_drift", "spray"), ("humping", "spray")],
}
_STEP_S = 0.02
_IGNITION_S = 0.1
_BEAD_LAG_S = 2.8  # until a change under the torch has crossed the view
_WIDEST_TRIMS = np.array([10, 10, 1, 0.8, 0.8])


def weld_stills(
    task: str, seed: int, count: int, size: tuple[int, int] = (WIDTH, HEIGHT)
) -> Iterator[tuple[str, np.ndarray]]:
    """Labels and pixels at `count` random instants of one weld. Half of all welds are trimmed."""
    rng = np.random.default_rng([seed, 12])
    scenario, transfer = TASKS[task][seed % len(TASKS[task])]
    process = WeldProcess(scenario, seed, seconds=rng.uniform(7, 9))
    camera = SimCamera(seed, size=size, transfer=transfer)
    drawn = Trims(*rng.uniform(-_WIDEST_TRIMS, _WIDEST_TRIMS).tolist())
    trims = drawn if rng.random() < 0.5 else Trims()
    first_s, last_s = LEAD_IN_S + _IGNITION_S, process.seconds - LEAD_OUT_S - 2 * _STEP_S
    instants = rng.uniform(first_s, last_s, count)
    if scenario in DEFECTS and process.fault_onset_s:
        onset_s = process.fault_onset_s
        if task == "humping":
            instants = rng.uniform(onset_s + _BEAD_LAG_S, last_s, count)
        else:
            # A third show the same weld while it is still good. The rest crowd after the
            # onset, where the bead gives no hint yet and the cell most needs an answer.
            instants = onset_s + (last_s - onset_s) * rng.random(count) ** 2
            instants[: count // 3] = rng.uniform(first_s, onset_s, count // 3)
    for instant_s in np.sort(instants):
        truth = process.truth
        while truth.time_s < instant_s:
            truth = process.step(_STEP_S, trims)
            camera.pass_over(truth)
        label = IRREGULAR_TRANSFER if transfer == "globular" else truth.defect or GOOD
        yield label, camera.render(truth)


def write_set(task: str, folder: Path, welds: int, count: int) -> None:
    """Seeds count from 0, so keep those that judge a model above `welds`."""
    for seed in progress(range(welds), "Simulating"):
        for number, (label, pixels) in enumerate(weld_stills(task, seed, count)):
            run = folder / label / f"seed_{seed}"
            run.mkdir(parents=True, exist_ok=True)
            (run / f"{number}.pgm").write_bytes(cv2.imencode(".pgm", pixels)[1].tobytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--welds", type=int, default=900)
    parser.add_argument("--stills", type=int, default=8, help="from each weld")
    args = parser.parse_args()
    write_set(args.task, args.folder, args.welds, args.stills)
