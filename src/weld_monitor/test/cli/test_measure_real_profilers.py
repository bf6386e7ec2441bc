"""Profiles as real profilers send and save them."""

import numpy as np
import pytest

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages import codec
from weld_monitor.messages.clouds import POINT_CLOUD

X = np.arange(600) * 0.05 - 15
BEAD = 2 * np.maximum(1 - (X / 4) ** 2, 0)


def noisy(z, seed=0):
    return z + np.random.default_rng(seed).normal(0, 0.01, np.shape(z))


def assert_beads(rows, count):
    sizes = [(row["width_mm"], row["height_mm"]) for row in rows]
    assert sizes == [pytest.approx((8, 2), abs=0.06)] * count


def write_clouds(path, x, y, z, unit=0.001, height=1):
    points = np.stack(np.broadcast_arrays(x, y, z), -1).astype("<f4").reshape(-1, 3) * unit
    fields = [{"name": n, "offset": 4 * i, "datatype": 7, "count": 1} for i, n in enumerate("xyz")]
    width = len(points) // height
    cloud = {"height": height, "width": width, "fields": fields, "point_step": 12}
    bag = BagWriter(path)
    data = codec.encode_fields(POINT_CLOUD, cloud | {"data": points.tobytes()})
    bag.write("/profile", POINT_CLOUD, 0, data)
    bag.close()
    return path


@pytest.mark.parametrize("mark", [-32.768, -99.9999, -47.5, 65.535, 0.0])
@pytest.mark.parametrize("lost", [np.abs(X) > 11, (X > 1) & (X < 1.6)])
def test_marked_points_are_lost(weld, tmp_path, mark, lost):
    z = np.where(lost, mark, noisy(BEAD + 3))
    np.savetxt(tmp_path / "a.csv", np.c_[X, z], "%.4f", ",", header="x,z", comments="")
    assert_beads(weld("measure", tmp_path / "a.csv", "--json").rows, 1)


def test_points_at_the_origin_are_lost(weld, tmp_path):
    seen = np.abs(X - 0.5) > 0.3
    bag = write_clouds(tmp_path / "bag", X * seen, 0, noisy(100 - BEAD) * seen)
    assert_beads(weld("measure", bag, "--json").rows, 1)


def test_a_cloud_in_millimetres_needs_its_unit(weld, tmp_path):
    bag = write_clouds(tmp_path / "bag", X, 0, noisy(100 - BEAD), unit=1)
    assert "--unit mm" in weld("measure", bag).err
    assert_beads(weld("measure", bag, "--unit", "mm", "--json").rows, 1)


def test_the_line_may_run_along_y(weld, tmp_path):
    bag = write_clouds(tmp_path / "bag", 7, X, noisy(100 - BEAD))
    assert_beads(weld("measure", bag, "--json").rows, 1)


@pytest.mark.parametrize("height", [1, 3])
def test_a_surface_gives_a_profile_for_each_line(weld, tmp_path, height):
    z = noisy(np.tile(100 - BEAD, (3, 1)))
    bag = write_clouds(tmp_path / "bag", X, np.c_[[0, 0.5, 1]], z, height=height)
    rows = weld("measure", bag, "--json").rows
    assert_beads(rows, 3)
    assert [row["position_mm"] for row in rows] == pytest.approx([0, 0.5, 1])


def matrix_text(corner, leading):
    header = [] if corner is None else [corner + ",".join(f"{x:.2f}" for x in X)]
    rows = [leading.format(n) + ",".join(f"{z:.3f}" for z in noisy(BEAD, n)) for n in range(3)]
    return "\n".join([*header, *rows]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        matrix_text("", ""),
        matrix_text(",", "{},"),
        matrix_text("Frame,Time (ms),", "{0},{0},").replace("\n", ",\r\n"),
        "Info\nCSV Version,Sensor Count\n2,1\nEnd\n\nPart\n" + matrix_text("Y\\X,", "{},") + "End",
        matrix_text("y,", "{},").replace(",", ";").replace(".", ","),
        matrix_text("", "").replace(",", " "),
        f"Scan 7{',' * 600}\n" + matrix_text("y,", "{},") + "," * 600 + "\nTotal" + ",1" * 600,
    ],
    ids=["x", "no corner", "leading columns", "gocator", "decimal commas", "blanks", "spreadsheet"],
)
def test_a_matrix_has_a_row_for_each_profile(weld, tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    rows = weld("measure", tmp_path / "a.csv", "--json").rows
    assert_beads(rows, 3)
    assert rows[0]["offset_mm"] == pytest.approx(0, abs=0.03)


def test_heights_alone_need_a_pitch(weld, tmp_path):
    (tmp_path / "a.csv").write_text(matrix_text(None, ""))
    assert "--pitch" in weld("measure", tmp_path / "a.csv").err
    assert_beads(weld("measure", tmp_path / "a.csv", "--pitch", 0.05, "--json").rows, 3)
    (tmp_path / "recording.yaml").write_text("files: {a.csv: {pitch_mm: 0.05}}")
    assert_beads(weld("measure", tmp_path, "--json").rows, 3)


def test_an_impossible_size_is_not_valid(weld, tmp_path):
    z = noisy(17 * BEAD)
    np.savetxt(tmp_path / "a.csv", np.c_[3 * X, z], "%.4f", ",", header="x,z", comments="")
    (row,) = weld("measure", tmp_path / "a.csv", "--json").rows
    assert not row["valid"] and "size" in row["reason"]


def test_the_gauge_block_settles_the_direction(weld, tmp_path):
    block = write_clouds(tmp_path / "block", X, 0, noisy(np.where(np.abs(X) < 5, 4.0, 0)))
    calibration = tmp_path / "gauge.json"
    (row,) = weld("gauge", block, "--width", 10, "--height", 4, "-o", calibration, "--json").rows
    assert row["z_down"] is False
    sunk = write_clouds(tmp_path / "sunk", X, 0, noisy(-BEAD))
    (row,) = weld("measure", sunk, "--calibration", calibration, "--json").rows
    assert row["underfill_mm"] == pytest.approx(2, abs=0.1) and not row["valid"]


def test_real_gocator_export(weld, real_data):
    rows = weld("measure", real_data / "laser/gocator-export.csv", "--json").rows
    assert (len(rows), rows[0]["position_mm"]) == (428, -63.6)
    rows += weld("measure", real_data / "laser/gocator-export.csv", "--z-down", "--json").rows
    assert not any(row["valid"] for row in rows)


@pytest.mark.parametrize("mark", [999.999, -327.68, 0.0])
@pytest.mark.parametrize("share", [0.1, 0.4])
def test_scattered_marks_are_lost(weld, tmp_path, mark, share):
    z = np.where(np.random.default_rng(1).random(len(X)) < share, mark, noisy(BEAD + 5))
    np.savetxt(tmp_path / "a.csv", np.c_[X, z], "%.3f", ",", header="x,z", comments="")
    assert_beads(weld("measure", tmp_path / "a.csv", "--json").rows, 1)


def test_any_mark_is_lost_in_a_cloud_in_millimetres(weld, tmp_path):
    z = np.where(np.abs(X) > 11, 103.0, noisy(100 - BEAD))
    bag = write_clouds(tmp_path / "bag", X, 0, z, unit=1)
    assert_beads(weld("measure", bag, "--unit", "mm", "--json").rows, 1)


def test_numbered_columns_are_no_x(weld, tmp_path):
    heights = noisy(np.tile(BEAD[::4], (3, 1)))
    np.savetxt(tmp_path / "a.csv", np.vstack([np.arange(150), heights]), "%g", ",")
    assert "numbered 0 to 149" in weld("measure", tmp_path / "a.csv").err
    assert "pitch_mm" in weld("measure", tmp_path).err
    assert_beads(weld("measure", tmp_path / "a.csv", "--pitch", 0.2, "--json").rows, 3)
