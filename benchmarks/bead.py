"""Accuracy and speed of the bead gauge on generated and real sections, beside the paper's method.

python benchmarks/bead.py [--timing-only] [--profiles N] [--seed N]
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from itertools import count
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

import made_sections as sections  # noqa: E402
import numpy as np  # noqa: E402
import paper_profile  # noqa: E402
from made_grooves import random_groove  # noqa: E402
from made_sections import SHAPES, SHARP_TOED, Scanner, Section  # noqa: E402

from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.messages.clouds import POINT_CLOUD  # noqa: E402
from weld_monitor.messages.codec import decode, encode  # noqa: E402
from weld_monitor.recordings.profiles import table_scans  # noqa: E402
from weld_monitor.samples import CellState, Header, Moment, Profile  # noqa: E402
from weld_monitor.senses.bead.gauge import BeadGauge  # noqa: E402
from weld_monitor.senses.bead.groove.gauge import GrooveGauge  # noqa: E402
from weld_monitor.senses.bead.sense import BeadSense  # noqa: E402
from weld_monitor.senses.bead.settings import BeadSettings, Joint  # noqa: E402

SIZE = ("width_mm", "height_mm", "area_mm2")
Method = Callable[[np.ndarray, np.ndarray], dict[str, float]]


def gauge(joint: Joint) -> Method:
    measure = BeadGauge(BeadSettings(joint=joint, z_down=False)).measure
    return lambda x, z: asdict(measure(Profile(Header(), x, z)))


def random_bead(rng: np.random.Generator, shape: str = "", **faults: float) -> Section:
    width = rng.uniform(5, 14)
    height = rng.uniform(1, min(4, 0.4 * width))
    return sections.bead(shape or str(rng.choice(SHARP_TOED)), width, height, **faults)


def random_fillet(rng: np.random.Generator) -> Section:
    leg = rng.uniform(4, 10)
    return sections.fillet(leg, leg * rng.uniform(0.8, 1.25), leg * rng.uniform(-0.08, 0.12))


def errors(method: Method, scans: Iterable[tuple], names: Iterable[str]) -> dict[str, float]:
    """95th percentiles. A profile that is not measured counts as an infinite error."""
    results = [(method(x, z), truth) for x, z, truth in scans]
    found = {}
    for name in names:
        measured, true = np.array([(got[name], truth[name]) for got, truth in results]).T
        error = np.nan_to_num(np.abs(measured - true), nan=1e9)
        relative = name == "area_mm2"
        found["area_%" if relative else name] = np.percentile(
            100 * error / true if relative else error, 95
        )
    return found | {"refused": sum(not got.get("valid", True) for got, _ in results)}


def accuracy(profiles: int, rng: np.random.Generator) -> None:
    def scans(make: Callable[[], Section], scanner: Scanner = Scanner()) -> list[tuple]:
        return [(*scanner.scan(s, rng), s.truth) for s in (make() for _ in range(profiles))]

    cases = {shape: scans(partial(random_bead, rng, shape)) for shape in SHAPES}
    cases["sharp-toed"] = [scan for shape in SHARP_TOED for scan in cases[shape]]
    cases["all shapes"] = [scan for shape in SHAPES for scan in cases[shape]]
    any_bead = partial(random_bead, rng)
    cases["spatter in lumps of 8"] = scans(any_bead, Scanner(spatter_points=8))
    cases["24 mm view"] = scans(any_bead, Scanner(points=480))
    cases["no spatter or tilt"] = scans(any_bead, Scanner(spatter_share=0, max_tilt_deg=0))
    methods = {"gauge": gauge("bead"), "paper": paper_profile.measure}
    print_rows(
        [
            {"beads": name, "method": label, **errors(method, case, SIZE)}
            for label, method in methods.items()
            for name, case in cases.items()
            if label == "gauge" or name not in SHAPES
        ],
        False,
    )
    undercut = scans(lambda: random_bead(rng, undercut=rng.uniform(0.1, 0.8)))
    misaligned = scans(lambda: random_bead(rng, misalignment=rng.uniform(-1.5, 1.5)))
    fillets = scans(partial(random_fillet, rng))
    legs = ("left_leg_mm", "right_leg_mm", "throat_mm", "convexity_mm", "area_mm2")
    for name, row in {
        "undercut": errors(gauge("butt"), undercut, ("undercut_mm", *SIZE)),
        "misaligned": errors(gauge("butt"), misaligned, ("misalignment_mm", *SIZE)),
        "fillet": errors(gauge("fillet"), fillets, legs),
    }.items():
        print_rows([{"case": name, **row}], False)


def real(folder: Path) -> None:
    """The heights of a real wall, and how much a length differs between neighbouring slices."""
    wall = BeadGauge(BeadSettings(joint="wall", z_down=True, window_min_mm=0, window_max_mm=25))
    rows: list[dict] = []
    for path in sorted(folder.glob("wall-scan*.csv")):
        beads = [wall.measure(scan.profile) for scan in table_scans(path)]
        heights = [bead.height_mm for bead in beads if bead.valid]
        height = np.median(heights) if heights else None
        rows.append(
            {"scan": path.stem, "profiles": len(beads), "beads": len(heights), "height_mm": height}
        )
    print_rows(rows, False)
    rows = []
    lengths: dict[Joint, tuple] = {"fillet": ("left_leg_mm", "right_leg_mm"), "butt": ("width_mm",)}
    for joint, names in lengths.items():
        profiles = [scan.profile for scan in table_scans(folder / f"{joint}.csv")]
        measure = gauge(joint)
        slices = [measure(profile.x, profile.z) for profile in profiles]
        jumps = np.abs(np.diff([[each[name] for name in names] for each in slices], axis=0))
        rows.append(
            {
                "slices": joint,
                "profiles": len(slices),
                "measured": sum(each["valid"] for each in slices),
                "mean_jump_mm": np.nanmean(jumps),
                "largest": np.nanmax(jumps),
            }
        )
    print_rows(rows, False)


def watching(rate_hz: float) -> Callable[[bytes], object]:
    """From a cloud's bytes to its evidence, at 10 mm/s, with nobody listening on weld/bead."""
    sense, cell = BeadSense(BeadSettings(z_down=False)), CellState(travel_speed_mm_s=10)
    clock = (number / rate_hz for number in count())

    def work(data: bytes) -> object:
        return sense.process(decode(POINT_CLOUD, data), Moment(next(clock), cell, may_skip=True))

    blank = encode(Profile(Header(), np.empty(0), np.empty(0)))[1]
    for _ in range(int(rate_hz)):  # until it knows the rate
        work(blank)
    return work


def speed(rng: np.random.Generator) -> None:
    def profiles(make: Callable, points: int, spacing: float = 0.05) -> list[Profile]:
        scanner = replace(Scanner(), points=round(points / 0.95), spacing_mm=spacing)
        return [Profile(Header(), *scanner.scan(make(rng), rng)) for _ in range(101)]

    settings, beads = BeadSettings(z_down=False), profiles(random_bead, 1280)
    clouds = [encode(replace(bead, z=bead.z + 50))[1] for bead in beads]
    grooves = [random_groove("open V", rng).scan(rng, 0.0, reflections=3) for _ in range(20)]
    measure = BeadGauge(settings).measure
    fillets = BeadGauge(BeadSettings(joint="fillet", z_down=False)).measure
    paper = "The paper's method, 1280 points"
    jobs: dict[str, tuple[Callable, list]] = {
        paper: (lambda p: paper_profile.measure(p.x, p.z), beads),
        "Bead gauge, 1280 points": (measure, beads),
        "Bead gauge, 4096 points": (measure, profiles(random_bead, 4096, 0.012)),
        "Fillet, 1280 points": (fillets, profiles(random_fillet, 1280)),
        "Groove, 1000 points": (
            GrooveGauge(settings).measure,
            [Profile(Header(), x, z) for x, z, _ in grooves],
        ),
        "Decoding a cloud": (partial(decode, POINT_CLOUD), clouds),
        "Cloud to evidence, 50 Hz": (watching(50), clouds),
        "Cloud to evidence, 200 Hz": (watching(200), clouds),
        "Cloud to evidence, 2 kHz": (watching(2000), clouds),
    }
    rounds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(9):
        for name, (job, inputs) in jobs.items():
            start = time.thread_time()
            for each in inputs:
                job(each)
            rounds[name].append(1e6 * (time.thread_time() - start) / len(inputs))
    rows = [{"work": name, "us_a_profile": round(np.median(us))} for name, us in rounds.items()]
    print_rows(rows, False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timing-only", action="store_true")
    parser.add_argument("--profiles", type=int, default=300, help="for each case")
    parser.add_argument("--seed", type=int, default=2024)
    args = parser.parse_args()
    generator = np.random.default_rng(args.seed)
    if not args.timing_only:
        accuracy(args.profiles, generator)
        if data := os.environ.get("WELD_DATA"):
            real(Path(data) / "profiles")
    speed(generator)
