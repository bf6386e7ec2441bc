"""SIMULATED inputs for the commands' benchmark, saved as users' tools save them.

Each function takes the input's size and returns its path. What is there already is used again.
"""

import functools
import os
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import av
import cv2
import numpy as np
import soundfile
from ruamel.yaml import YAML

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import Task, replay
from weld_monitor.core import paths
from weld_monitor.sensors.laser_line.boards import Board, find_view
from weld_monitor.sensors.laser_line.calibrate import calibrate
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.files import write_files
from weld_monitor.sim.microphone import SimMicrophone
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.ring import simulate_part
from weld_monitor.sim.waveform import SimWaveform

sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))
import made_sections as sections
from made_grooves import random_groove
from made_laser_frames import LaserCamera

SEED, SETUP = 5200, SetUp.numbered(0)


def kept(suffix=""):
    """Turns `write(path, *sizes)` into a function of the sizes that returns the path."""

    def decorate(write):
        @functools.wraps(write)
        def path_of(*sizes):
            path = Path("-".join(map(str, (write.__name__, *sizes))) + suffix)
            if not path.exists():
                write(path, *sizes)
            return path

        return path_of

    return decorate


def _truths(seconds, step_s=0.1):
    process = WeldProcess("good", SEED, seconds, SETUP)
    while process.truth.time_s < seconds:
        process.step(step_s)
        yield process.truth


@kept()
def weld_folder(path, seconds, number=0):
    """A video, a sound file, a profile table and a log."""
    seed = SEED + number
    write_files(SimulatedCell(WeldProcess("good", seed, seconds, SETUP), seed), path)


@kept()
def good_welds(path, seconds):
    """Five weld folders, each with sound and a log."""
    for seed in range(SEED, SEED + 5):
        process = WeldProcess("good", seed, seconds, SETUP)
        write_files(SimulatedCell(process, seed, sensors=["microphone", "cell"]), path / str(seed))


@kept(".csv")
def waveform_log(path, seconds):
    source = SimWaveform("short_circuit", SEED)
    current, voltage = np.hstack([source.record(truth, 0.1) for truth in _truths(seconds)])
    rows = zip(range(len(current)), current.tolist(), voltage.tolist(), strict=True)
    with path.open("w") as file:
        file.write("Time [s],Current [A],Voltage [V]\n")
        file.writelines(f"{n / source.rate_hz:.4f},{a:.1f},{v:.2f}\n" for n, a, v in rows)


@kept(".csv")
def shift_log(path, minutes):
    """Ten rows a second with dates and decimal commas. The arc burns for 20 s in every 30."""
    rng, first = np.random.default_rng(SEED), datetime(2027, 3, 1, 6)
    with path.open("w") as file:
        file.write("Timestamp;Current (A);Voltage (V)\n")
        for row in range(600 * minutes):
            current, voltage = rng.normal((210, 23), (3, 0.3)) if 50 <= row % 300 < 250 else (0, 0)
            stamp = (first + timedelta(seconds=row / 10)).isoformat(" ", "milliseconds")
            file.write(f"{stamp};" + f"{current:.1f};{voltage:.2f}\n".replace(".", ","))


@kept(".flac")
def sound_file(path, seconds):
    microphone = SimMicrophone(SEED, SETUP, 48_000)
    chunks = [microphone.record(truth, 4800) for truth in _truths(10)]
    soundfile.write(path, np.concatenate(chunks * (seconds // 10)), 48_000)


@kept(".csv")
def groove_table(path, profiles):
    rng = np.random.default_rng(SEED)
    groove = random_groove("open V", rng)
    with path.open("w") as file:
        file.write("profile,x,z\n")
        for number in range(profiles):
            x, z, _ = groove.scan(rng, tilt_deg=3, reflections=1)
            points = zip(x.tolist(), z.tolist(), strict=True)
            file.writelines(f"{number},{x_mm:.3f},{z_mm:.3f}\n" for x_mm, z_mm in points)


@kept(".avi")
def laser_video(path, frames):
    """Motion JPEG of 1280x1024, which goes round ten beads."""
    rng, camera = np.random.default_rng(SEED), LaserCamera()
    beads = (sections.bead(sections.SHARP_TOED[0], 8 + n / 10, 2) for n in range(10))
    jpegs = [cv2.imencode(".jpg", camera.weld(bead, rng))[1].tobytes() for bead in beads]
    with av.open(str(path), "w") as file:
        stream = file.add_stream("mjpeg", rate=50)
        stream.width, stream.height, stream.pix_fmt = camera.width, camera.height, "yuvj420p"
        for number in range(frames):
            packet = av.Packet(jpegs[number % len(jpegs)])
            packet.stream, packet.pts, packet.dts = stream, number, number
            file.mux(packet)


@functools.cache
def _board_frames():
    return LaserCamera().calibration_frames(np.random.default_rng(SEED))


@kept(".json")
def laser_calibration(path):
    board = Board(7, 6, 3.0)
    views = [find_view(str(n), frame, board) for n, frame in enumerate(_board_frames())]
    path.write_text(calibrate(views, board).rig.model_dump_json())


@kept()
def board_pictures(path, count):
    """Six poses, each time with other noise."""
    path.mkdir()
    rng, poses = np.random.default_rng(SEED), _board_frames()
    for number in range(count):
        pose = poses[number % len(poses)]
        noise = rng.integers(0, 3, pose.shape, np.uint8)
        cv2.imwrite(str(path / f"{number:02d}.bmp"), cv2.add(pose, noise))


@kept()
def ring_pictures(path, count):
    path.mkdir()
    cv2.imwrite(str(path / "0.png"), simulate_part(SEED).pixels)
    for number in range(1, count):
        os.link(path / "0.png", path / f"{number}.png")


@kept(".yaml")
def seams_recipe(path, seams):
    """Each seam has limits of its own on two measures, at 20 places."""
    recipe = YAML(typ="safe").load(paths.RECIPES / "sim.yaml")

    def table(nominal):
        return [[5 * row, nominal - 9, nominal + row % 3, nominal + 9] for row in range(20)]

    recipe["seams"] = [
        {"name": n, "along": {"electrical": {"current_a": table(150 + n), "voltage_v": table(20)}}}
        for n in range(1, seams + 1)
    ]
    YAML(typ="safe").dump(recipe, path)


@kept(".yaml")
def jobs_recipe(path, jobs):
    for job in range(1, jobs + 1):
        shutil.copy(seams_recipe(5), f"job-{job}.yaml")
    YAML().dump({"jobs": {job: f"job-{job}.yaml" for job in range(1, jobs + 1)}}, path)


@kept()
def record(path, seconds):
    outcome = replay(Task(weld_folder(seconds), RecipeBook.load("sim"), records_folder=path))
    assert outcome.welds, outcome.error


def new_recipe():
    """A name that is not taken, since teaching overwrites nothing."""
    return Path(tempfile.mkdtemp(dir="."), "job.yaml")


def unreported_records(count):
    """Copies of one weld's record, made anew, since a report is rendered only once."""
    (original,), folder = record(6).glob("*/record.json"), Path(f"records-{count}")
    shutil.rmtree(folder, ignore_errors=True)
    for number in range(count):
        shutil.copytree(original.parent, folder / str(number), copy_function=os.link)
    return folder
