"""Walls that are scanned after each layer: simulated and real, from teach-in to the report."""

import shutil

import pytest
import soundfile

from weld_monitor.app.closed_loop import weld_under_control
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.core.paths import RECIPES
from weld_monitor.records.record import read_record
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.wall import LAYER_MM, WallProcess

SENSORS = "--sensors", "profiler,cell"
MARKED = "files:\n  scan.csv: {scan: true}\n"


def test_a_bad_layer_is_the_simulated_cells_last(tmp_path):
    monitor = OfflineMonitor(RunSettings(RecipeBook.load("sim_wall"), records_folder=tmp_path))
    cell = SimulatedCell(WallProcess("wall_dip", 1), 1, sensors=("profiler", "cell"))
    list(weld_under_control(cell, monitor))
    monitor.finish()
    records = [read_record(each.parent) for each in sorted(tmp_path.rglob("record.json"))]
    assert [each.result for each in records] == ["ok", "ok", "not_ok"]
    assert [each.scans[0].direction for each in records] == ["forward", "backward", "forward"]
    assert records[1].measures["layer_height_mm"] == pytest.approx(LAYER_MM, abs=0.1)
    assert records[1].means["bead"]["height_mm"] == pytest.approx(3.4, abs=0.2)
    assert records[2].findings[0].cause == "uneven_layer" and records[2].commands[-1].latched
    assert [part.result for part in monitor.parts.values()] == ["not_ok"]


def test_teach_in_finds_the_scan_and_learns_the_layer_height(weld, tmp_path, caplog):
    weld("simulate", "wall", "-o", tmp_path / "good", "--files", *SENSORS)
    weld("simulate", "wall_low_layer", "-o", tmp_path / "low", "--seed", "5", *SENSORS)
    start, job = tmp_path / "start.yaml", tmp_path / "job.yaml"
    start.write_text("bead: {joint: wall}\nelectrical: {enabled: false}")
    outcome = weld("teach", tmp_path / "good", "--recipe", start, "-o", job, "--json")
    assert job.exists() and "is not ok" not in caplog.text, outcome.err
    bead = load_recipe(job).bead
    assert bead.scan and bead.humping_percent == 30
    assert bead.layer_height_mm == pytest.approx(LAYER_MM, abs=0.1)
    rows = weld("replay", tmp_path / "low", "--recipe", job, "--json", "-o", tmp_path / "out").rows
    assert [row["findings"] for row in rows] == [[], [], ["layer_height"], []]
    report = next((tmp_path / "out").rglob("report.html")).read_text()
    assert "Scanned by bead" in report and "sections, mm" in report


def real_layer(real_data, folder, number, scan):
    """The rows of the robot's log about one layer, and a scan."""
    title, *rows = (real_data / "power" / "robot-log.csv").read_text().splitlines()
    arcs = [row.split(",")[5] for row in rows]
    edges = [index for index in range(1, len(rows)) if arcs[index] != arcs[index - 1]]
    folder.mkdir(parents=True)
    own = rows[edges[2 * number - 2] - 20 : edges[2 * number - 1] + 10]
    (folder / "log.csv").write_text("\n".join([title, *own]))
    shutil.copyfile(real_data / "profiles" / f"wall-scan{scan}.csv", folder / "scan.csv")
    (folder / "recording.yaml").write_text(MARKED)


def real_start(folder):
    wall = "bead: {joint: wall, window_min_mm: 0, window_max_mm: 25, scan_speed_mm_s: 33}"
    text = (RECIPES / "robot_log.yaml").read_text().replace("bead: {enabled: false}", wall)
    (folder / "start.yaml").write_text(text)
    return folder / "start.yaml"


def test_real_scans_vouch_for_their_layers(weld, real_data, tmp_path, caplog):
    for number in 1, 3, 6:
        real_layer(real_data, tmp_path / "good" / str(number), number, scan=number + 1)
    real_layer(real_data, tmp_path / "bare", 1, scan=1)
    job = tmp_path / "job.yaml"
    weld("teach", tmp_path / "good", "--recipe", real_start(tmp_path), "-o", job)
    # Layers 1, 3 and 6 are not evenly apart.
    assert "a low layer will pass" in caplog.text
    assert load_recipe(job).bead.humping_percent < 50
    bare, *good = weld(
        "replay", tmp_path / "bare", tmp_path / "good", "--recipe", job, "--json"
    ).rows
    assert bare["result"] == "not_decidable" and "found no bead" in bare["reason"]
    assert [row["result"] for row in good] == ["ok"] * 3
    assert [row["scanned_mm"] for row in good] == pytest.approx([51.5] * 3, abs=1.5)


def test_a_real_wall_may_outgrow_the_layers_that_were_taught(weld, real_data, tmp_path):
    for name, number in (("a", 1), ("b", 3), ("c", 3)):
        real_layer(real_data, tmp_path / "good" / name, number, scan=number + 1)
    real_layer(real_data, tmp_path / "high", 6, scan=7)
    job = tmp_path / "job.yaml"
    weld("teach", tmp_path / "good", "--recipe", real_start(tmp_path), "-o", job)
    assert load_recipe(job).bead.highest_taught_mm == pytest.approx(5.6, abs=0.2)
    (row,) = weld("replay", tmp_path / "high", "--recipe", job, "--json").rows
    assert "bead_drift" not in row["findings"] and row["scanned_mm"] > 45


def test_a_real_cell_that_adapts_its_wire_feed_is_taught(weld, real_data, tmp_path):
    log = real_data / "power" / "robot-log.csv"
    rows = weld("teach", log, "--recipe", "robot_log", "-o", tmp_path / "job.yaml", "--json").rows
    assert [row["result"] for row in rows if "result" in row] == ["ok"] * 6


@pytest.mark.parametrize("sensors", ["cell", "microphone"])
def test_a_scan_follows_files_that_end_with_the_arc_burning(weld, tmp_path, sensors):
    folder = tmp_path / "weld"
    weld(
        "simulate",
        "good",
        "-o",
        folder,
        "--files",
        "--seconds",
        "5",
        "--sensors",
        f"{sensors},profiler",
    )
    (folder / "profiler.csv").rename(folder / "scan.csv")
    (folder / "recording.yaml").write_text(MARKED)
    if sensors == "cell":
        (folder / "cell.csv").write_text(
            "\n".join((folder / "cell.csv").read_text().split("\n")[:468])
        )
    else:
        sound, rate_hz = soundfile.read(folder / "microphone.wav")
        soundfile.write(folder / "microphone.wav", sound[: round(4.68 * rate_hz)], rate_hz)
    recipe = tmp_path / "job.yaml"
    unused = "sound" if sensors == "cell" else "electrical"
    off = "".join(f"{name}: {{enabled: false}}\n" for name in ("vision", unused))
    recipe.write_text(off + "bead: {scan: true, z_down: true}")
    (row,) = weld("replay", folder, "--recipe", recipe, "--json").rows
    assert row["result"] == "ok" and row["scanned_mm"] == pytest.approx(44, abs=1), row
