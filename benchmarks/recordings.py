"""Times reading plain files as recordings, beside the bare decoder of each.

Usage: python benchmarks/recordings.py [--quick]. All figures are CPU time, from one run.
"""

import argparse
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import av
import numpy as np
import soundfile

from weld_monitor.cli.output import print_rows
from weld_monitor.recordings.logs import read_log
from weld_monitor.recordings.opening import find_recordings, open_recording
from weld_monitor.recordings.profiles import table_scans
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.files import write_files
from weld_monitor.sim.process import SetUp, WeldProcess


def cpu_s(work: Callable[[], Iterable[object]]) -> float:
    began = time.process_time()
    deque(work(), 0)
    return time.process_time() - began


def read_all(path: Path) -> Iterable[object]:
    recording = open_recording(path)
    return recording.read(recording.streams)


def row(what: str, path: Path, seconds: float, bare: Callable[[], Iterable[object]]) -> dict:
    bare_s, ours_s = min(cpu_s(bare), cpu_s(bare)), cpu_s(lambda: read_all(path))
    return {"what": what, "cpu_s": ours_s, "bare_s": bare_s, "times_real_time": seconds / ours_s}


def rows(folder: Path, seconds: float, long_s: int, welds: int) -> Iterator[dict]:
    process = WeldProcess("good", 0, seconds, SetUp.numbered(0))
    write_files(SimulatedCell(process, 0, full_size=True), folder / "weld")
    video, table = folder / "weld/camera.avi", folder / "weld/profiler.csv"
    yield row(
        f"Lossless video, {process.end_s:g} s",
        video,
        process.end_s,
        lambda: av.open(str(video)).decode(video=0),
    )
    yield row(f"Profiles, {process.end_s:g} s", table, process.end_s, lambda: table_scans(table))

    noise = np.random.default_rng(0).normal(0, 0.1, long_s * 44100)
    sound, log = folder / "long.wav", folder / "long.csv"
    soundfile.write(sound, noise, 44100)
    yield row(f"WAV, {long_s} s", sound, long_s, lambda: soundfile.blocks(sound, 44100))
    columns = np.c_[np.arange(long_s * 2400) / 2400, 200 + 50 * noise[: long_s * 2400]]
    np.savetxt(log, columns, "%.5f", ",", header="time,current", comments="")
    yield row(f"2.4 kHz log, {long_s} s", log, long_s, lambda: [read_log(log)])

    for number in range(welds):
        (weld := folder / "batch" / str(number)).mkdir(parents=True)
        for file in (video, table, sound, log):
            (weld / f"{file.stem}_{file.suffix[1:]}{file.suffix}").symlink_to(file)
    found_s = cpu_s(lambda: find_recordings([folder / "batch"]))
    yield {"what": f"Finding {welds} weld folders", "cpu_s": found_s}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    sizes = (1.0, 30, 20) if parser.parse_args().quick else (2.8, 600, 200)
    with tempfile.TemporaryDirectory() as folder:
        print_rows(rows(Path(folder), *sizes), as_json=False)


if __name__ == "__main__":
    main()
