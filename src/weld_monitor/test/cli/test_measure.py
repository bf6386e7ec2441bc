import csv

import made_sections as sections
import numpy as np
import pytest
from made_sections import Scanner, Section

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages import codec
from weld_monitor.samples import CellState, Header, Profile

BEAD = sections.bead("circular", 7.2, 2.3)
PLATE = Section(np.array([-50, 50]), np.zeros(2), {})
BLOCK = Section(np.array([-50, -10.0001, -10, 10, 10.0001, 50]), np.array([0, 0, 5, 5, 0, 0]), {})


def scans(*parts, scanner=Scanner(points=400)):
    rng = np.random.default_rng(0)
    return [scanner.scan(part, rng) for part in parts]


def write_table(path, profiles, header="profile,time,x,z"):
    rows = [
        (n, n / 10, *point) for n, scan in enumerate(profiles) for point in zip(*scan, strict=True)
    ]
    columns = np.array(rows)[:, -len(header.split(",")) :]
    np.savetxt(path, columns, "%.4f", ",", header=header, comments="")
    return path


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "scan.csv", scans(PLATE, *[BEAD] * 30, PLATE))


@pytest.mark.parametrize("header", ["profile,time,x,z", "time,x,z", "x,z"])
def test_a_row_for_each_profile(weld, tmp_path, header):
    path = write_table(tmp_path / "scan.csv", scans(BEAD, PLATE, BEAD), header)
    bead, plate, _ = weld("measure", path, "--json").rows
    assert (bead["width_mm"], bead["height_mm"]) == pytest.approx((7.2, 2.3), abs=0.08)
    assert (plate["profile"], plate["valid"], plate["width_mm"]) == (1, False, None)


def test_a_bag_is_z_down_and_placed_by_the_cell(weld, tmp_path):
    bag = BagWriter(tmp_path / "bag")
    for count, (x, z) in enumerate(scans(*[BEAD] * 3)):
        for topic, sample in (
            ("/cell_state", CellState(travel_speed_mm_s=5.0)),
            ("/laser", Profile(Header(), x, 100 - z)),
        ):
            type_name, data = codec.encode(sample)
            bag.write(topic, type_name, count * 10**9, data)
    bag.close()
    rows = weld("measure", tmp_path / "bag", "--json").rows
    assert [row["position_mm"] for row in rows] == [0, 5, 10]
    assert rows[0]["standoff_mm"] == pytest.approx(100, abs=0.05)


def test_seam_csv_and_plot(weld, table, tmp_path):
    outputs = "--csv", tmp_path / "beads.csv", "--plot", tmp_path / "seam.png"
    rows = weld(
        "measure",
        table,
        "--seam",
        "--speed",
        10,
        "--thickness",
        6,
        "--joint",
        "butt",
        "--json",
        *outputs,
    ).rows
    assert [(row["finding"], row["start_mm"]) for row in rows[:1]] == [("start", pytest.approx(1))]
    assert {row.get("imperfection"): row.get("level") for row in rows}["excess_weld_metal"] == "D"
    with (tmp_path / "beads.csv").open() as file:
        assert [row["valid"] for row in csv.DictReader(file)].count("True") == 30
    assert (tmp_path / "seam.png").read_bytes().startswith(b"\x89PNG")
    assert "add --force" in weld("measure", table, *outputs).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--seam"], "--step"),
        (["--window", 3, 3], "window"),
        (["--window", "nan", 3], "window"),
        (["--calibration", "none.json"], "weld gauge"),
        (["--plot", "seam.xyz"], ".png"),
        (["--model", "none"], "no model"),
    ],
)
def test_bad_options(weld, table, words, cause):
    outcome = weld("measure", table, *words)
    assert outcome.code == 2
    assert cause in outcome.err


def test_hidden_section_is_estimated_only_within_the_fitted_range(weld, table):
    def estimate(*words):
        return weld(
            "measure", table, "--model", "waam-s235", "--thickness", 10, "--json", *words
        ).rows[1]

    row = estimate("--wire-feed", 10, "--speed", 16.7)
    assert (
        10 < row["penetration_low_mm2"] < row["penetration_mm2"] < row["penetration_high_mm2"] < 16
    )
    for words, reason in (
        (("--wire-feed", 20, "--speed", 16.7), "outside"),
        (("--wire-feed", 5, "--speed", 25), "combination"),
        (("--speed", 16.7), "not known"),
    ):
        row = estimate(*words)
        assert row["penetration_mm2"] is None
        assert reason in row["withheld"]


def test_a_gauge_block_corrects_the_scales(weld, tmp_path, table):
    def distorted(profiles):
        turn = np.exp(1j * np.radians(4))
        points = [(x + 1j * z) * turn for x, z in profiles]
        return [(1.03 * each.real, 0.98 * each.imag) for each in points]

    level, stored = Scanner(max_tilt_deg=0), tmp_path / "laser.json"
    block = write_table(tmp_path / "block.csv", distorted(scans(*[BLOCK] * 15, scanner=level)))
    (row,) = weld("gauge", block, "--width", 20, "--height", 5, "-o", stored, "--json").rows
    assert (row["x_scale"], row["z_scale"]) == pytest.approx((1 / 1.03, 1 / 0.98), abs=0.003)
    assert row["tilt_deg"] == pytest.approx(4, abs=0.05)
    beads = write_table(tmp_path / "bead.csv", distorted(scans(BEAD, scanner=level)))
    (bead,) = weld("measure", beads, "--calibration", stored, "--json").rows
    assert (bead["width_mm"], bead["height_mm"], bead["tilt_deg"]) == pytest.approx(
        (7.2, 2.3, 0), abs=0.06
    )
    assert "check its size" in weld("gauge", block, "--width", 25, "--height", 5).err
    assert "not flat" in weld("gauge", table, "--width", 7.2, "--height", 2.3).err


@pytest.mark.parametrize(("scan", "height"), [(1, None), (2, 2.65), (4, 5.61), (7, 9.90)])
def test_real_walls(weld, real_data, scan, height):
    path = real_data / f"profiles/wall-scan{scan}.csv"
    rows = weld("measure", path, "--joint", "wall", "--z-down", "--window", 0, 25, "--json").rows
    heights = [row["height_mm"] for row in rows if row["valid"]]
    if height is None:
        assert not heights
    else:
        assert 0.5 < len(heights) / len(rows) < 0.62
        assert np.median(heights) == pytest.approx(height, abs=0.15)
        assert max(heights) < height + 1.2


def test_real_joints(weld, real_data):
    def rows(name, joint):
        return weld("measure", real_data / "profiles" / name, "--joint", joint, "--json").rows

    assert sum(9.5 < row["width_mm"] < 14 for row in rows("butt.csv", "butt")) == 30
    fillets = rows("fillet.csv", "fillet")
    assert sum(row["valid"] for row in fillets) >= 27
    assert all(
        2 < row["throat_mm"] < 5 if row["valid"] else "hidden" in row["reason"] for row in fillets
    )
    legs = np.array([[row["left_leg_mm"], row["right_leg_mm"]] for row in fillets], float)
    assert np.nanpercentile(np.abs(np.diff(legs, axis=0)), 95) < 0.88
    assert all("no plate in view" in row["reason"] for row in rows("wall-top.csv", "wall"))
