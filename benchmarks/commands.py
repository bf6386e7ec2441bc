"""Times each `weld` command, start-up included, on small and large SIMULATED inputs.

CPU time is the child's and its workers', so it holds on a busy machine; wall time does not.
Start-up doubles if the packages have no compiled bytecode and Python may not write any.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import soundfile

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.bags.writer import BagWriter
from weld_monitor.cli.output import print_rows
from weld_monitor.messages.codec import encode, encode_fields
from weld_monitor.messages.images import IMAGE
from weld_monitor.samples import Frame
from weld_monitor.sim.bag import START_NS, write_bag
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.microphone import SimMicrophone
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.profiler import SimProfiler
from weld_monitor.sim.ring import SIZE, simulate_part

SEED, SETUP = 4100, SetUp.numbered(0)
VGA, FIVE_MP = (640, 480), (2448, 2048)
SECONDS = "s of data"


@dataclass(frozen=True)
class Case:
    input: str
    words: list
    items: float = 1
    unit: str = "run"


def truths(count, step_s):
    """A good weld, from when its arc has settled."""
    process = WeldProcess("good", SEED, count * step_s + 4, SETUP)
    while process.truth.time_s < 2:
        process.step(0.02)
    for _ in range(count):
        process.step(step_s)
        yield process.truth


def deepened(pixels):
    """12 bits in 16, as most cameras give them."""
    return pixels.astype(np.uint16) << 4


def copies(copy, original, count):
    """`count` names for one file or bag, in a folder of their own."""
    folder = Path(f"{count}x{original.stem}")
    folder.mkdir()
    for number in range(count):
        copy(original, folder / f"{number}{original.suffix}")
    return folder


def pictures(name, pixels, count):
    cv2.imwrite(f"{name}.png", pixels)
    return copies(os.link, Path(f"{name}.png"), count)


def simulated(name, seconds, seed=SEED, full_size=False):
    """Unless an earlier case has made it."""
    if not Path(name).exists():
        process = WeldProcess("good", seed, seconds, SETUP)
        write_bag(SimulatedCell(process, seed, full_size), Path(name))
    return Path(name)


def bayer_bag(seconds, rate_hz):
    """Every sensor, with each of the camera's frames enlarged into a grey mosaic."""
    topics = {each.topic.carries: each.topic for each in Layout.of(Recipe()).every_sensor}
    due_s = 0.0
    cell = SimulatedCell(WeldProcess("good", SEED, seconds, SETUP), SEED)
    width, height = FIVE_MP
    image = {"width": width, "height": height, "step": 2 * width, "encoding": "bayer_rggb16"}
    with BagWriter("bayer") as bag:
        for now_s, sample in cell.open_loop(START_NS):
            if not isinstance(sample, Frame):
                type_name, data = encode(sample)
            elif now_s >= due_s:
                due_s += 1 / rate_hz
                pixels = deepened(cv2.resize(sample.pixels, FIVE_MP)).tobytes()
                fields = {"header": sample.header, "data": pixels, **image}
                type_name, data = IMAGE, encode_fields(IMAGE, fields)
            else:
                continue
            topic = f"/{topics[type(sample)].name}"
            bag.write(topic, type_name, START_NS + round(now_s * 1e9), data)
    return bag.folder


def help_cases(_):
    yield Case("", ["--help"])


def classify_cases(_):
    for name, size, count in (("VGA", VGA, 100), ("5 MP", FIVE_MP, 10)):
        pixels = SimCamera(SEED, SETUP, size).render(next(truths(1, 0.02)))
        for bits, frame in ((8, pixels), (16, deepened(pixels))):
            folder = pictures(f"{name} {bits}", frame, count)
            yield Case(f"{name}, {bits}-bit PNG", ["classify", folder], count, "frame")


def measure_cases(_):
    for points, count in ((320, 500), (4096, 100)):
        profiler = SimProfiler(SEED, SETUP, points)
        scans = (profiler.scan(truth) for truth in truths(count, 0.02))
        rows = [np.column_stack([np.full(len(x), n), x, z]) for n, (x, z) in enumerate(scans)]
        table = f"{points}.csv"
        np.savetxt(table, np.vstack(rows), "%d,%.4f,%.4f", header="profile,x,z", comments="")
        yield Case(f"{points} points, CSV", ["measure", table, "--z-down"], count, "profile")


def listen_cases(_):
    for rate_hz in (16_000, 192_000):
        microphone, file = SimMicrophone(SEED, SETUP, rate_hz), f"{rate_hz}.wav"
        chunks = [microphone.record(truth, rate_hz // 10) for truth in truths(300, 0.1)]
        soundfile.write(file, np.concatenate(chunks), rate_hz)
        words = ["listen", file, "--model", "sim-sound"]
        yield Case(f"{rate_hz // 1000} kHz WAV", words, 30, SECONDS)


def ring_cases(_):
    for name, size, count in (("640x512", SIZE, 20), ("5 MP", FIVE_MP, 4)):
        folder = pictures(f"ring {name}", simulate_part(SEED, size=size).pixels, count)
        yield Case(f"{name} PNG", ["ring", folder], count, "part")


def simulate_cases(_):
    words = ["simulate", "good", "--seed", SEED, "-o"]
    yield Case("small", [*words, "small"], 8, SECONDS)
    yield Case("reference load", [*words, "reference", "--full-size"], 8, SECONDS)


def inspect_cases(_):
    yield Case("small", ["inspect", simulated("small", 8)], 8, SECONDS)
    yield Case("reference load", ["inspect", simulated("reference", 8, full_size=True)], 8, SECONDS)


def batch(count):
    def link(bag, name):
        shutil.copytree(bag, name, copy_function=os.link)

    return copies(link, simulated("tiny", 2), count)


def replay_cases(full):
    words = ["replay", "--recipe", "sim"]
    yield Case("small", [*words, simulated("small", 8)], 8, SECONDS)
    yield Case("reference load", [*words, simulated("reference", 8, full_size=True)], 8, SECONDS)
    yield Case("reference load", [*words, simulated("long", 30, full_size=True)], 30, SECONDS)
    yield Case("5 MP 16-bit Bayer at 10 fps", [*words, bayer_bag(4, 10)], 4, SECONDS)
    for count in (1, 30, 1000) if full else (1, 30):
        yield Case("bags of 2 s", [*words, batch(count)], count, "bag")


def report_cases(_):
    weld(["replay", "--recipe", "sim", simulated("small", 8), "-o", "replayed"])
    (record,) = Path("replayed").rglob("record.json")
    (record.parent / "report.html").unlink()
    for count in (1, 50):
        folder = copies(shutil.copytree, record.parent, count)
        yield Case("records of 8 s", ["report", folder], count, "weld")


def teach_cases(_):
    bags = [simulated(f"good{number}", 5, SEED + number) for number in range(5)]
    yield Case("small bags of 5 s", ["teach", *bags, "-o", "taught.yaml"], len(bags), "bag")


COMMANDS = {
    "help": help_cases,
    "classify": classify_cases,
    "measure": measure_cases,
    "listen": listen_cases,
    "ring": ring_cases,
    "simulate": simulate_cases,
    "inspect": inspect_cases,
    "replay": replay_cases,
    "report": report_cases,
    "teach": teach_cases,
}


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def weld(words):
    """The wall and CPU seconds of one command."""
    command = [Path(sys.executable).with_name("weld"), *map(str, words)]
    before_s, started_s = children_cpu_s(), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    wall_s = time.perf_counter() - started_s
    if done.returncode:
        sys.exit(f"{done.args} failed: {done.stderr}")
    return wall_s, children_cpu_s() - before_s


def row(case):
    wall_s, cpu_s = weld(case.words)
    return {
        "command": case.words[0],
        "input": case.input,
        "items": case.items,
        "unit": case.unit,
        "wall_s": wall_s,
        "cpu_s": cpu_s,
        "cpu_ms_each": 1000 * cpu_s / case.items,
        "times_real_time": case.items / wall_s if case.unit == SECONDS else None,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--full", action="store_true", help="also replay 1000 bags")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the inputs")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WELD_HOME"] = scratch
        if args.keep:
            args.keep.mkdir(parents=True)
        os.chdir(args.keep or scratch)
        chosen = (cases for name, cases in COMMANDS.items() if name in args.only)
        print_rows((row(case) for cases in chosen for case in cases(args.full)), args.json)


if __name__ == "__main__":
    main()
