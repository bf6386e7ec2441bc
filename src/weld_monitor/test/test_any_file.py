"""Each kind of file, damaged at random, gives its reader's result or a one-line error."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest
import soundfile
from bad_input import MOST_BYTES, MOST_IMAGE_BYTES, damaged, outcome, read_whole
from made_bags import open_humble_db3, write_mcap, write_ros1
from made_files import picture, tone, write_log, write_profiles, write_sound, write_video
from mcap.writer import CompressionType, IndexType

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.bags.reader import Bag
from weld_monitor.core import paths
from weld_monitor.inference.array_files import load_arrays, save_arrays
from weld_monitor.inference.model import CARD_FILE, GRAPH_FILE, load_model
from weld_monitor.recordings.description import read_description
from weld_monitor.recordings.images import read_frames
from weld_monitor.recordings.labels import read_spans
from weld_monitor.recordings.logs import read_log
from weld_monitor.recordings.reading import read_scans
from weld_monitor.recordings.sound import read_sound
from weld_monitor.records.record import RECORD_FILE, TRACES_FILE, read_record, read_steps
from weld_monitor.senses.bead.calibration import load_calibration
from weld_monitor.senses.bead.iso5817 import load_limits
from weld_monitor.sensors.laser_line.rig import load_rig
from weld_monitor.supervisor.latch_file import LatchFile

STORED = Path(__file__).parent / "release_0_1_0" / "stored"
RECORD = STORED / "records" / "2027-01-02" / "20270102T083059Z_weld0002_sim-1001"
RECIPE = """procedure: {travel_speed_mm_s: 10}
top: {kind: bead, lag_mm: 10}
cell:
  signals: {arc: {topic: /on, field: data}}
seams:
  - {name: a, along: {electrical: {current_a: [[0, 180, 195, 212]]}}}
"""
SEEDS = range(60)
TEXT = [
    piece.encode()
    for piece in (
        *("\n", "\r", "\t", " ", ",", ";", ":", '"', "'", "#", "-", ".", "[", "]", "{", "}"),
        *("? ", "&a ", "*a", "!!set ", "<<: ", "\\", "\0", "\ufeff", "é", "null", "[]", "{}"),
        *("nan", ".nan", "inf", "1e999", "1e-320", "-1", "0", "9" * 30, "2024-13-45", "x" * 300),
    )
]


def copy_of(source):
    return lambda path: shutil.copy(source, path)


def text(content):
    return lambda path: path.write_text(content)


def mcap(**options):
    return lambda path: write_mcap(path, range(1, 30), 20, chunk_size=300, **options)


def sqlite_bag(path):
    database = open_humble_db3(path, range(1, 30))
    database.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM")
    database.close()


def ros1_bag(path):
    write_ros1(path, [("/a", time_ns, b"\2\0\0\0ab") for time_ns in range(1, 10)])


def image(path):
    cv2.imwrite(str(path), picture()[:8, :8])


def image_stack(path):
    cv2.imwritemulti(str(path), [picture(number)[:8, :8] for number in range(3)])


def unfinished_wav(path):
    soundfile.write(path, tone(0.05), 8000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = bytes(4)
    path.write_bytes(content)


def matrix(path):
    rows = [["Frame", *np.arange(30) / 2], *([number] + [1.5] * 30 for number in range(3))]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))


def description(path):
    (path.parent / "log.csv").touch()
    path.write_text("files:\n  log.csv: {offset_s: 1.5, readings: [current], units: {time: ms}}\n")


def labels(path):
    write_sound(path.parent / "a.wav", 0.01)
    path.write_text("bag,label,start_s,end_s\na.wav,good,0,1.5\na.wav,porosity,2,\n")


def card(path):
    (path.parent / GRAPH_FILE).touch()
    shutil.copy(paths.MODELS / "sim-vision" / CARD_FILE, path)


def rig(path):
    lens = {"width": 64, "height": 48, "fx": 50.0, "fy": 50.0, "cx": 32.0, "cy": 24.0}
    plane = {"normal": [0, 0.6, 0.8], "distance_mm": 100.0, "line_runs": "across"}
    path.write_text(json.dumps({"camera": lens, **plane}))


def messages(path):
    return Bag(path).messages()


@dataclass
class Arrays:
    values: np.ndarray


def stored_arrays(path):
    return load_arrays(Arrays, path, 1)


def in_folder(read):
    return lambda path: read(path.parent)


# Each file's name, what writes a sound one, and what reads it.
BINARY_FILES = {
    "plain.mcap": (mcap(), messages),
    "zstd.mcap": (mcap(compression=CompressionType.ZSTD), messages),
    "lz4.mcap": (mcap(compression=CompressionType.LZ4, enable_crcs=False), messages),
    "no_index.mcap": (mcap(index_types=IndexType.NONE, enable_crcs=False), messages),
    "no_chunks.mcap": (mcap(use_chunking=False), messages),
    "humble.db3": (sqlite_bag, messages),
    "ros1.bag": (ros1_bag, messages),
    "whole.wav": (lambda path: write_sound(path, 0.05), read_sound),
    "unfinished.wav": (unfinished_wav, read_sound),
    "sound.flac": (lambda path: write_sound(path, 0.05), read_sound),
    "video.mkv": (lambda path: write_video(path, 0.1), read_frames),
    "video.mp4": (lambda path: write_video(path, 0.1, codec="mpeg4"), read_frames),
    **{f"image.{suffix}": (image, read_frames) for suffix in ("png", "jpg", "bmp", "pgm", "tif")},
    "stack.tif": (image_stack, read_frames),
    "look.npz": (lambda path: save_arrays(Arrays(np.arange(9.0)), path, 1), stored_arrays),
    TRACES_FILE: (copy_of(RECORD / TRACES_FILE), in_folder(read_steps)),
}
TEXT_FILES = {
    "log.csv": (lambda path: write_log(path, 0.1), read_log),
    "dated.csv": (text("t;I\n2024-01-02 10:00:00,5;200\n2024-01-02 10:00:00,6;201\n"), read_log),
    "points.csv": (lambda path: write_profiles(path, count=2), read_scans),
    "matrix.csv": (matrix, read_scans),
    "labels.csv": (labels, read_spans),
    "recording.yaml": (description, read_description),
    "recipe.yaml": (text(RECIPE), RecipeBook.load),
    "limits.yaml": (copy_of(paths.CONFIG / "iso5817.yaml"), lambda path: load_limits(str(path))),
    "gauge.json": (copy_of(STORED / "laser.json"), load_calibration),
    "rig.json": (rig, load_rig),
    CARD_FILE: (card, in_folder(load_model)),
    RECORD_FILE: (copy_of(RECORD / RECORD_FILE), in_folder(read_record)),
    "latch.json": (copy_of(STORED / "latch.json"), lambda path: LatchFile(path).restored),
}


@pytest.mark.filterwarnings("ignore::UserWarning:PIL.TiffImagePlugin")
@pytest.mark.parametrize("name", [*BINARY_FILES, *TEXT_FILES])
def test_a_damaged_file_gives_a_result_or_one_line(tmp_path, name):
    write, read = (BINARY_FILES | TEXT_FILES)[name]
    path = tmp_path / name
    write(path)
    read_whole(read, path)  # the libraries that it imports are outside the limits
    assert outcome(read, path)
    content, pieces = path.read_bytes(), TEXT if name in TEXT_FILES else ()
    most_bytes = MOST_IMAGE_BYTES if read is read_frames else MOST_BYTES
    for seed in SEEDS:
        path.write_bytes(damaged(content, seed, pieces))
        outcome(read, path, most_bytes=most_bytes)
