"""Times the codec, bags, recorder and reports on synthetic data, beside their peers.

Usage: python benchmarks/bags.py [--quick]. All figures are CPU time, from one run.
"""

import argparse
import array
import shutil
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from rosbags.rosbag2 import Reader

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import record_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.bags.reader import Bag
from weld_monitor.bags.writer import BagWriter
from weld_monitor.cli.output import print_rows
from weld_monitor.core.decisions import Phase, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.messages.codec import decode, encode
from weld_monitor.records.recorder import Recorder
from weld_monitor.records.report import write_reports
from weld_monitor.samples import CellState, Frame, Header, Profile, Sound

RANDOM = np.random.default_rng(0)
FRAME = Frame(Header(), RANDOM.integers(0, 255, (1024, 1280), np.uint8))
PROFILE = Profile(Header(), np.linspace(-20, 20, 1280), RANDOM.normal(100, 0.1, 1280))
SOUND = Sound(Header(), 44100, np.zeros((882, 1), np.float32))
VALUES = {f"value_{number}_mm": 0.1 for number in range(5)}
EVIDENCE = Evidence(Header(), "bead", Status.OK, "", VALUES, VALUES)
# A fiftieth of a second of the reference load.
LOAD = [FRAME, *[PROFILE] * 4, SOUND, *[CellState()] * 2]
MESSAGES = [(f"/{type(sample).__name__.lower()}", *encode(sample)) for sample in LOAD]

Row = dict[str, object]


def best_s(work: Callable[[], object], number: int = 1, repeat: int = 5) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=repeat)) / number


def row(what: str, unit: str, ours: float, peer: str | None = None, theirs: float = np.nan) -> Row:
    return {"what": what, "ours": ours, "unit": unit, "peer": peer, "peer_over_ours": theirs / ours}


def rclpy_peers() -> dict[str, Callable[[], object]]:
    try:
        from rclpy.serialization import deserialize_message, serialize_message
        from sensor_msgs.msg import Image
    except ImportError:
        return {}
    image = encode(FRAME)[1]

    def encode_frame() -> object:
        message = Image(height=1024, width=1280, encoding="mono8", step=1280)
        message.data = array.array("B", FRAME.pixels.tobytes())
        return serialize_message(message)

    return {
        "decode Frame": lambda: deserialize_message(image, Image),
        "encode Frame": encode_frame,
    }


def codec_rows() -> list[Row]:
    rows, peers = [], rclpy_peers()
    for sample in (FRAME, EVIDENCE):
        message, name = encode(sample), type(sample).__name__
        for what, work in {
            f"decode {name}": lambda message=message: decode(*message),
            f"encode {name}": lambda sample=sample: encode(sample),
        }.items():
            peer = ("rclpy", 1e6 * best_s(peers[what], 20)) if what in peers else ()
            rows.append(row(what, "µs", 1e6 * best_s(work, 100, 10), *peer))
    return rows


def reading_rows(folder: Path, seconds: int) -> list[Row]:
    with BagWriter(folder) as writer:
        for tick in range(50 * seconds):
            for topic, type_name, data in MESSAGES:
                writer.write(topic, type_name, tick * 20_000_000, data)

    def ours() -> int:
        return sum(1 for _ in Bag(folder).messages())

    def with_rosbags() -> int:
        with Reader(folder) as reader:
            return sum(1 for _ in reader.messages())

    def with_mcap() -> int:
        with next(folder.glob("*.mcap")).open("rb") as file:
            return sum(1 for _ in make_reader(file).iter_messages())

    tracemalloc.start()
    ours()
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    what, ours_ms = f"read a {seconds} s bag", 1e3 * best_s(ours, repeat=2)
    peers = {"rosbags": with_rosbags, "mcap": with_mcap}
    rows = [row(what, "ms", ours_ms, n, 1e3 * best_s(peer, repeat=2)) for n, peer in peers.items()]
    shutil.rmtree(folder)
    return [*rows, row(what, "MB at most", peak_mb)]


def recorder_rows(folder: Path, seconds: int, bags: bool) -> list[Row]:
    """One weld at the reference load, in real time."""
    recipe = Recipe.model_validate({"records": {"bags": bags}})
    recorder = Recorder(recipe.records, record_plan(Layout.of(recipe), recipe), folder)
    summary = WeldSummary(Header(), 1, 0, "", "", False, False, "not_decidable", "", 0.0, 0.0)
    items = [replace(EVIDENCE, sense="vision"), *[EVIDENCE] * 6]
    started_s, process_s, calls_s, calls = time.monotonic(), time.process_time(), 0.0, 0
    recorder.observe(summary, 0.0)
    for tick in range(50 * seconds):
        time.sleep(max(started_s + tick / 50 - time.monotonic(), 0))
        now_s, command = tick / 50, WeldCommand(phase=Phase.MAIN, weld=1, position_mm=tick / 5)
        before_s = time.thread_time()
        for message in MESSAGES if bags else ():
            recorder.record(*message, now_s)
        for item in (*items, command):
            recorder.observe(item, now_s)
        calls_s += time.thread_time() - before_s
        calls += len(items) + 1 + bags * len(MESSAGES)
    ending = replace(
        summary, finished=True, result="ok", duration_s=seconds, length_mm=10 * seconds
    )
    recorder.observe(ending, seconds)
    recorder.close()
    what = "record with a bag" if bags else "record"
    assert "warning" not in recorder.describe(), recorder.describe()
    return [
        row(what, "% of a core", 100 * (time.process_time() - process_s) / seconds),
        row(what, "µs a call", 1e6 * calls_s / calls),
    ]


def report_rows(folder: Path, count: int) -> list[Row]:
    [record] = (path.parent for path in folder.rglob("record.json"))
    for number in range(count - 1):
        shutil.copytree(record, folder / str(number))
    first_s, again_s = (best_s(lambda: write_reports(folder), repeat=1) for _ in range(2))
    return [
        row(f"report {count} welds", "ms a weld", 1e3 * first_s / count),
        row("report them again", "ms a weld", 1e3 * again_s / count),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    seconds, welds = (2, 20) if parser.parse_args().quick else (10, 1000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = codec_rows()
        rows += reading_rows(folder / "short", 1) + reading_rows(folder / "long", seconds)
        rows += recorder_rows(folder / "with", seconds, bags=True)
        rows += recorder_rows(folder / "without", seconds, bags=False)
        rows += report_rows(folder / "without", welds)
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    main()
