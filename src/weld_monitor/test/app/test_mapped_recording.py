"""cell.signals in replay, teaching and inspection."""

import csv
import json

import foreign_cell
import numpy as np
import pytest
from foreign_cell import ELECTRICAL_ONLY, LIMITS, SIGNALS, write_bag
from ruamel.yaml import YAML

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.sim.robot import RobotPath, SimRobot


@pytest.fixture
def recipe(tmp_path):
    def write(signals=SIGNALS, electrical=LIMITS, **changed):
        content = {"cell": {"signals": signals | changed}, "electrical": electrical}
        (tmp_path / "cell.yaml").write_text(json.dumps(content | ELECTRICAL_ONLY))
        return tmp_path / "cell.yaml"

    return write


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("bags") / "good")


@pytest.fixture
def log(tmp_path):
    rows, rng = ["t,Brenner,Strom,X,Y"], np.random.default_rng(0)
    for now_s in np.arange(0, 7, 0.02):
        state, amps = ("AN", 2000 + rng.normal(0, 9)) if 1 <= now_s < 6 else ("AUS", 0)
        along_m = 0.01 * np.clip(now_s - 1, 0, 5)
        rows.append(f"{now_s:.2f},{state},{amps:.0f},{0.6 * along_m:.5f},{0.8 * along_m:.5f}")
    (tmp_path / "log.csv").write_text("\n".join(rows))
    return tmp_path / "log.csv"


COLUMNS = {
    "arc": {"column": "Brenner", "on_values": ["AN"]},
    "current": {"column": "strom", "unit": "dA"},
    "position": {"column": ["X", "Y"], "unit": "m"},
}


def test_a_weave_on_a_curve_gives_its_length(weld, bag, recipe):
    (row,) = weld("replay", bag, "--recipe", recipe(), "--json").rows
    assert (row["result"], row["part"], row["length_assumed"]) == ("ok", "007", False)
    assert row["length_mm"] == pytest.approx(50, rel=0.02)


def test_the_simulated_weave_is_ok(weld, tmp_path):
    weld("simulate", "curved_weave", "-o", tmp_path / "bag", "--sensors", "cell,profiler")
    content = YAML(typ="safe").load(load_recipe("sim").model_dump_json(exclude_unset=True))
    content |= {"vision": {"enabled": False}, "sound": {"enabled": False}}
    (tmp_path / "sim.yaml").write_text(json.dumps(content))
    (row,) = weld("replay", tmp_path / "bag", "--recipe", tmp_path / "sim.yaml", "--json").rows
    assert (row["result"], row["length_mm"]) == ("ok", pytest.approx(74, rel=0.02))


@pytest.mark.parametrize("frame", ["base_link", "world"])
def test_findings_lie_in_the_robots_frame(weld, recipe, tmp_path, frame):
    bag = write_bag(tmp_path / "bag", amps=lambda welded_s: 150 if welded_s > 3 else 200)
    position = {"frame": "torch_tip"} | ({"relative_to": frame} if frame != "world" else {})
    assert (
        weld("replay", bag, "--recipe", recipe(position=position), "-o", tmp_path / "o").code == 0
    )
    (file,) = (tmp_path / "o").rglob("record.json")
    record = json.loads(file.read_text())
    finding = record["findings"][0]
    x, y, z = SimRobot(0, RobotPath(jitter_mm=0)).position_mm(finding["start_mm"], 0)
    on_seam = (x, y, z) if frame == "base_link" else (1000 - y, x, z)
    assert record["robot_frame"] == frame
    assert np.linalg.norm(np.subtract(finding["start_xyz_mm"], on_seam)) < 3.5  # the weave
    assert f"x, y, z in {frame}" in file.with_name("report.html").read_text()


def test_lengths_are_assumed_with_no_position_and_no_speed(weld, bag, recipe, tmp_path):
    blind = recipe({name: keys for name, keys in SIGNALS.items() if name != "position"})
    (row,) = weld("replay", bag, "--recipe", blind, "--json", "-o", tmp_path / "o").rows
    assert row["length_assumed"]
    pages = list((tmp_path / "o").rglob("*.html"))
    assert len(pages) == 2
    assert all("assumed" in page.read_text() for page in pages)
    (listed,) = csv.DictReader((tmp_path / "o" / "welds.csv").read_text().splitlines())
    assert listed["length_assumed"] == "True"


def test_a_source_that_is_lost_stops_the_weld(weld, recipe, tmp_path, caplog):
    bag = write_bag(tmp_path / "bag", amps=lambda welded_s: 200 if welded_s < 2 else None)
    outcome = weld("replay", bag, "--recipe", recipe(), "--json")
    (row,) = outcome.rows
    assert (row["result"], row["stop_s"]) == ("not_decidable", pytest.approx(3.6, abs=0.2))
    assert "current is silent" in caplog.text


def test_an_echoed_set_point_is_neither_ok_nor_stopped(weld, recipe, tmp_path):
    rows = (f"{step / 20},{50 < step < 150:d},{200 * (50 < step < 150)}" for step in range(200))
    (tmp_path / "echo.csv").write_text("time,arc,current\n" + "\n".join(rows))
    (row,) = weld("replay", tmp_path / "echo.csv", "--recipe", recipe({}), "--json").rows
    assert (row["result"], row["stop_s"]) == ("not_decidable", None)


@pytest.mark.parametrize(
    ("changed", "advice"),
    [
        ({"arc": {"topic": "/cell/is_welding", "field": "on"}}, "no field 'on': use data"),
        ({"arc": {"topic": "/cell/welding"}}, "no topic '/cell/welding': use one of /cell/is_w"),
        ({"current": {"topic": "/welder/readings"}}, "several values: give one of"),
        ({"current": {"topic": "/welder/readings", "field": "data[5]"}}, "its 2 values"),
        ({"position": {"frame": "tool0"}}, "its frames are base_link, flange, torch_tip, world"),
        ({"current": {"topic": "/welder/readings", "unit": "V"}}, "no unit of current: use A"),
        ({"current": {"topic": "/a", "column": "b"}}, "give one source"),
        ({"amps": {"column": "b"}}, "'amps' is no signal: use arc"),
    ],
)
def test_a_wrong_mapping_is_refused_with_what_exists(weld, bag, recipe, changed, advice):
    outcome = weld("replay", bag, "--recipe", recipe(**changed))
    assert (outcome.code, advice in outcome.err) == (2, True), outcome.err


def test_columns_are_mapped_with_their_units(weld, log, recipe):
    (row,) = weld("replay", log, "--recipe", recipe(COLUMNS), "--json").rows
    assert (row["result"], row["length_mm"]) == ("ok", pytest.approx(50, abs=1))
    (arc,) = weld("electrical", log, "--recipe", recipe(COLUMNS), "--json").rows
    assert arc["current_a"] == pytest.approx(200, abs=1)
    outcome = weld("replay", log, "--recipe", recipe(COLUMNS, voltage={"column": "Spannung"}))
    assert outcome.code == 2
    assert "no column 'Spannung': use one of t, Brenner, Strom, X, Y" in outcome.err


def test_a_folder_of_such_logs_is_a_batch(weld, log, recipe, tmp_path):
    (tmp_path / "other.csv").write_text(log.read_text())
    rows = weld("replay", tmp_path, "--recipe", recipe(COLUMNS), "--json", "--workers", 1).rows
    assert [row["result"] for row in rows] == ["ok", "ok"]


def test_a_robots_log_beside_a_power_sources(weld, log, recipe, tmp_path):
    folder, rows = tmp_path / "weld", [line.split(",") for line in log.read_text().splitlines()]
    folder.mkdir()
    for name, columns in (("robot", (0, 1, 3, 4)), ("source", (0, 2))):
        lines = (",".join(row[index] for index in columns) for row in rows)
        (folder / f"{name}.csv").write_text("\n".join(lines))
    (folder / "recording.yaml").touch()
    (row,) = weld("replay", folder, "--recipe", recipe(COLUMNS), "--json").rows
    assert (row["result"], row["length_mm"]) == ("ok", pytest.approx(50, abs=1))


def test_teaching_keeps_the_signals_and_learns_from_them(weld, recipe, tmp_path):
    good = [write_bag(tmp_path / f"good{seed}", seed=seed) for seed in range(4)]
    job = tmp_path / "job.yaml"
    outcome = weld("teach", *good[:3], "--recipe", recipe(electrical={}), "-o", job)
    assert outcome.code == 0, outcome.err
    assert load_recipe(job).cell.signals == load_recipe(recipe()).cell.signals
    weak = write_bag(tmp_path / "weak", amps=lambda _: 150)
    rows = weld("replay", good[3], weak, "--recipe", job, "--json", "--workers", 1).rows
    assert [row["result"] for row in rows] == ["ok", "not_ok"]


def test_inspect_suggests_a_mapping_that_works(weld, bag, recipe):
    rows = weld("inspect", bag, "--json").rows
    suggested = {name: keys for row in rows for name, keys in row["signals"].items()}
    assert suggested.keys() == {"arc", "position", "part"}
    printed = weld("inspect", bag).out.partition("\ncell:")
    assert YAML(typ="safe").load("".join(printed[1:]))["cell"]["signals"] == suggested
    (row,) = weld("replay", bag, "--recipe", recipe(**suggested), "--json").rows
    assert row["length_mm"] == pytest.approx(5 * foreign_cell.SPEED_MM_S, rel=0.02)


@pytest.mark.parametrize(("late_s", "length_mm"), [(0.6, 50), (2.0, 30)])
def test_a_weld_that_is_noticed_a_little_late_keeps_its_length(
    weld, recipe, tmp_path, late_s, length_mm
):
    bag = write_bag(tmp_path / "bag", amps=lambda welded_s: 200 if welded_s > late_s else None)
    no_arc = recipe({name: keys for name, keys in SIGNALS.items() if name != "arc"})
    (row,) = weld("replay", bag, "--recipe", no_arc, "--json").rows
    assert row["length_mm"] == pytest.approx(length_mm, abs=2)


def test_the_real_cell_gives_its_four_welds(weld, real_data):
    rows = weld("replay", real_data / "bags/ur-fronius", "--recipe", "ur_fronius", "--json").rows
    assert [row["length_mm"] for row in rows] == pytest.approx([33, 100, 99, 100], abs=5)
    assert [row["stop_s"] for row in rows] == [None] * 4


def test_the_real_log_gives_its_six_layers(weld, real_data):
    rows = weld("replay", real_data / "power/robot-log.csv", "--recipe", "robot_log", "--json").rows
    assert [row["length_mm"] for row in rows] == pytest.approx([50] * 6, abs=2.5)


def test_it_does_so_without_its_arc_column(weld, real_data, recipe, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text((real_data / "power/robot-log.csv").read_text().replace("ArcOn", "unused"))
    signals = {"position": {"column": ["x", "y", "z"]}}
    rows = weld("replay", log, "--recipe", recipe(signals, {}), "--json").rows
    assert [row["length_mm"] for row in rows] == pytest.approx([50] * 6, abs=2.5)
