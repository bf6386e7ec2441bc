"""Plain files, through every command that takes a bag."""

import shutil

import cv2
import numpy as np
import pytest
from made_files import write_table

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.streams import SensorStreams
from weld_monitor.cli.main import main
from weld_monitor.core.errors import InputError
from weld_monitor.recordings import video
from weld_monitor.recordings.images import read_frames
from weld_monitor.recordings.opening import open_recording
from weld_monitor.samples import Profile

SCENARIOS = ("burn_through", "camera_loss", "good", "humping")
SIM = ("--recipe", "sim", "--json", "--workers", 1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    for scenario in SCENARIOS:
        simulate = ["simulate", scenario, "--seed", "2001", "--seconds", "5", "-o"]
        assert main([*simulate, str(folder / "bags" / scenario)]) == 0
        assert main([*simulate, str(folder / "files" / scenario), "--files"]) == 0
    return folder


def recipe_of(folder, sense):
    others = {"vision", "bead", "sound", "electrical"} - {sense.partition(":")[0]}
    lines = [sense, *(f"{other}: {{enabled: false}}" for other in others)]
    (folder / "recipe.yaml").write_text("\n".join(lines))
    return "--recipe", folder / "recipe.yaml", "--json"


def test_files_get_the_verdict_and_the_stop_of_their_bag(weld, saved):
    from_bags, from_files = (weld("replay", saved / form, *SIM).rows for form in ("bags", "files"))
    assert [row["result"] for row in from_bags] == ["not_ok", "not_decidable", "ok", "not_ok"]
    for bag, files in zip(from_bags, from_files, strict=True):
        same = ("result", "findings", "part", "seam", "job", "dropped")
        assert [files[key] for key in same] == [bag[key] for key in same]
        assert files["stop_s"] == (bag["stop_s"] and pytest.approx(bag["stop_s"], abs=0.1))


def test_a_batch_of_weld_folders_is_scored_by_their_labels(weld, saved):
    folders = saved / "files/good", saved / "files/burn_through"
    [score] = weld("replay", *folders, *SIM, "--score").rows
    assert [score[key] for key in ("good", "false_stops", "faulty", "missed")] == [1, 0, 1, 0]


def test_a_table_is_not_turned_over_by_a_recipe_whose_profiler_sends_height(saved):
    def middle_over_edge_mm(z_down):
        layout = Layout.of(load_recipe("sim", {"bead.z_down": z_down}))
        streams = SensorStreams(open_recording(saved / "files/good"), layout)
        z = next(s.z for t, _, s in streams if isinstance(s, Profile) and t > 4)
        return np.median(z[len(z) // 2 - 10 : len(z) // 2 + 10]) - np.median([z[:10], z[-10:]])

    assert middle_over_edge_mm(z_down=False) == -middle_over_edge_mm(z_down=True) > 0.5


def test_a_few_stills_are_a_weld_and_no_frozen_camera(weld, saved, tmp_path):
    (tmp_path / "stills").mkdir()
    for number, frame in enumerate(list(read_frames(saved / "files/good"))[100:190:30]):
        cv2.imwrite(str(tmp_path / f"stills/{number}.png"), frame.pixels)
    recipe = recipe_of(tmp_path, "vision: {model: sim-vision}")
    assert [row["result"] for row in weld("replay", tmp_path / "stills", *recipe).rows] == ["ok"]


@pytest.mark.parametrize("rate_hz", [1, 2, 10])
def test_a_slow_log_is_one_good_weld(weld, tmp_path, rate_hz):
    rows = np.arange(12 * rate_hz)
    current = np.where((rows >= 2 * rate_hz) & (rows < 10 * rate_hz), 200 + rows % 3, 0)
    log = write_table(tmp_path / "log.csv", time=rows / rate_hz, current=current)
    recipe = recipe_of(tmp_path, "electrical: {enabled: true, min_current_a: 180}")
    assert [row["result"] for row in weld("replay", log, *recipe).rows] == ["ok"]


def test_a_video_that_fails_in_mid_weld_is_not_ok(weld, saved, tmp_path, monkeypatch):
    def fails(path):
        yield from list(whole(path))[:150]
        raise InputError("damaged")

    whole = video.file_frames
    monkeypatch.setattr(video, "file_frames", fails)
    recipe = recipe_of(tmp_path, "vision: {model: sim-vision}")
    [row] = weld("replay", saved / "files/good/camera.avi", *recipe).rows
    assert (row["result"], row["dropped"]) == ("not_decidable", 1)


@pytest.mark.parametrize(
    ("command", "key"), [("measure", "width_mm"), ("listen", "level_db"), ("classify", "label")]
)
def test_one_sensor_reads_alike_from_files_and_bag(weld, saved, command, key):
    options = ["--model", "sim-vision"] if command == "classify" else []
    from_bag, from_files = (
        [row[key] for row in weld(command, saved / form / "good", "--json", *options).rows]
        for form in ("bags", "files")
    )
    assert len(from_bag) >= 49
    assert from_files == pytest.approx(from_bag, abs=0.05)


def test_preview_takes_the_camera_of_a_weld_folder(weld, saved, tmp_path):
    folder = shutil.copytree(saved / "files/good", tmp_path / "weld")
    cv2.imwrite(str(folder / "a photo.png"), np.zeros((64, 64), np.uint8))
    rows = weld("preview", folder, "--frame", 0, "-o", tmp_path / "a.png", "--recipe", "sim")
    assert rows.code == 0
    weld("preview", saved / "bags/good", "--frame", 0, "-o", tmp_path / "b.png", "--recipe", "sim")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
