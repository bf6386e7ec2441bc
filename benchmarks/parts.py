"""Teaches five simulated parts of five seams, and replays good parts and faulty welds.

The cell has the power source alone. Usage: python benchmarks/parts.py [GOOD_PARTS] [FIRST_SEED]
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.teaching.teach import Request, teach
from weld_monitor.sim.bag import write_bag
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.parts import HIGH, LOW, PARTS, RAMP, STEP, PartProcess, Seam

PART = PARTS["five_seams"]
TRIALS = 3


def cell(seams: Sequence[Seam], seed: int) -> SimulatedCell:
    return SimulatedCell(PartProcess(seams, seed), seed, sensors=["cell"])


def judged(book: RecipeBook, seams: Sequence[Seam], seed: int) -> OfflineMonitor:
    monitor = OfflineMonitor(RunSettings(book))
    for now_s, sample in cell(seams, seed).open_loop():
        monitor.feed_alike(now_s, sample)
    monitor.finish()
    return monitor


def departure(start_mm: float, factor: float) -> Seam:
    places = [0, start_mm, start_mm + 0.01, start_mm + 10, start_mm + 10.01, 100]
    currents = np.interp(places, *zip(*RAMP.currents_a, strict=True)) * [1, 1, factor, factor, 1, 1]
    points = [*zip(places[:-1], currents[:-1], strict=True)]
    return replace(RAMP, currents_a=points + [p for p in RAMP.currents_a if p[0] > places[-2]])


def faults() -> Iterator[tuple[str, Seam]]:
    yield "swapped seams", replace(HIGH, name=LOW.name)
    yield "swapped seams", replace(LOW, name=HIGH.name)
    yield "a backwards ramp", replace(RAMP, currents_a=[(0, 270), (80, 131)])
    yield "a missing step", replace(STEP, currents_a=[(0, 131)])
    yield "40% of the length", replace(RAMP, length_mm=32)
    for start_mm in range(0, 71, 5):
        for factor in (0.9, 1.1):
            yield "10% over 10 mm of the ramp", departure(start_mm + 0.01, factor)


def main(good_parts: int = 100, first_seed: int = 5000) -> None:
    seeds = iter(range(first_seed, first_seed + 10**6))
    with tempfile.TemporaryDirectory() as name:
        bags = [Path(name, f"good-{number}") for number in range(5)]
        for bag in bags:
            write_bag(cell(PART, next(seeds)), bag)
        teach(Request(bags, Path(name, "job.yaml"), workers=1))
        book = RecipeBook.load(Path(name, "job.yaml"))
    parts = [p for _ in range(good_parts) for p in judged(book, PART, next(seeds)).parts.values()]
    print(f"good parts: {sum(part.result == 'ok' for part in parts)} of {good_parts} ok")
    for part in parts:
        if part.result != "ok":
            print(" ", part.reason)
    caught: dict[str, list[bool]] = {}
    for fault, seam in faults():
        for _ in range(TRIALS):
            ((_, weld),) = judged(book, [seam], next(seeds)).welds
            caught.setdefault(fault, []).append(weld.result != "ok")
            if weld.result == "ok":
                print("  missed:", fault, [round(float(mm)) for mm, _ in seam.currents_a])
    for fault, results in caught.items():
        print(f"{fault}: {sum(results)} of {len(results)} caught")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
