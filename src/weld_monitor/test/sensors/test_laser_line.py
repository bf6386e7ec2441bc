import json

import cv2
import made_sections as sections
import numpy as np
import pytest
from made_laser_frames import LaserCamera

from weld_monitor.bags.writer import BagWriter
from weld_monitor.cli.main import main
from weld_monitor.messages import codec
from weld_monitor.samples import Arc, CellState, Frame, Header
from weld_monitor.sensors.laser_line.stripe import find_line

CAMERA = LaserCamera(width=640, height=512, view_mm=32, line_sigma_px=1.4)
BOARD = "--board", "7x6", "--square", "2"
BEAD = sections.bead("parabolic", 8, 2)


def saved(folder, frames):
    folder.mkdir(exist_ok=True)
    for index, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{index}.png"), frame)
    return sorted(folder.glob("*.png"))


def assert_beads(rows, count):
    assert [row["width_mm"] for row in rows] == pytest.approx([8] * count, abs=0.08)
    assert [row["height_mm"] for row in rows] == pytest.approx([2] * count, abs=0.02)


@pytest.fixture(scope="module")
def boards():
    return CAMERA.calibration_frames(np.random.default_rng(0))


@pytest.fixture(scope="module")
def laser(boards, tmp_path_factory):
    folder = tmp_path_factory.mktemp("laser")
    images = map(str, saved(folder / "boards", boards))
    assert main(["laser", "calibrate", *images, *BOARD, "-o", str(folder / "laser.json")]) == 0
    return folder / "laser.json"


@pytest.mark.parametrize(("peak", "harsh"), [(60, False), (900, False), (200, True)])
@pytest.mark.parametrize("runs_down", [False, True])
def test_the_line_is_found_to_a_fraction_of_a_pixel(peak, harsh, runs_down):
    frame = CAMERA.weld(BEAD, np.random.default_rng(1), peak, harsh)
    points = find_line(frame.T, True)[:, ::-1] if runs_down else find_line(frame, False)
    x = np.linspace(-20, 20, 4000)
    rows = CAMERA.line_rows(x, np.interp(x, BEAD.x, BEAD.z))
    misses = np.abs(points[:, 1] - rows[points[:, 0].astype(int)])
    assert len(points) > 0.8 * CAMERA.width and np.percentile(misses, 90) < 0.3


@pytest.mark.parametrize("noise", [0, 6, 80])
def test_a_frame_without_the_laser_has_no_line(noise):
    frame = np.random.default_rng(0).normal(100, noise, (512, 640)).clip(0, 255).astype(np.uint8)
    assert len(find_line(frame, False)) < 24


def test_boards_and_beads_end_to_end(weld, laser, tmp_path):
    rng = np.random.default_rng(2)
    images = saved(tmp_path, [CAMERA.weld(BEAD, rng, peak) for peak in (150, 700)])
    assert_beads(weld("measure", *images, "--laser", laser, "--json").rows, 2)
    assert laser.with_name("laser-residuals.png").exists()
    assert "--laser" in weld("measure", images[0]).err
    small = saved(tmp_path / "small", [np.zeros((100, 100), np.uint8)])
    assert "640x512" in weld("measure", *small, "--laser", laser).err


def test_a_line_that_runs_down_with_a_camera_info(weld, boards, tmp_path):
    matrix = CAMERA.matrix[[1, 0, 2]][:, [1, 0, 2]].ravel().tolist()
    info = {"width": 512, "height": 640, "k": matrix, "d": CAMERA.distortion.tolist()}
    (tmp_path / "info.yaml").write_text(json.dumps(info) + "\n---\n")
    images, laser = saved(tmp_path / "boards", [b.T for b in boards[:4]]), tmp_path / "laser.json"
    options = "--camera-info", tmp_path / "info.yaml", "-o", laser, "--json"
    assert weld("laser", "calibrate", *images, *BOARD, *options).rows[-1]["left_out_mm"] < 0.03
    bead = saved(tmp_path / "bead", [CAMERA.weld(BEAD, np.random.default_rng(0)).T])
    assert_beads(weld("measure", *bead, "--laser", laser, "--json").rows, 1)


@pytest.mark.parametrize(
    ("poses", "cause"),
    [
        ([((turn, 0, 0), (0, 0, 0)) for turn in (0, 25, 50)], "cannot fix"),
        ([((0, 0, 0), (0, 0, z)) for z in (-3, 0, 3)], "cannot fix the camera"),
        ([((0, 0, 0), (0, 0, 0))], "1 of 1 frames"),
    ],
)
def test_poor_poses_are_refused(weld, tmp_path, poses, cause):
    rng = np.random.default_rng(0)
    images = saved(tmp_path, [CAMERA.board((7, 6), 2, *pose, rng) for pose in poses])
    outcome = weld("laser", "calibrate", *images, *BOARD, "-o", tmp_path / "laser.json")
    assert cause in outcome.err and not (tmp_path / "laser.json").exists()


def test_the_camera_serves_the_bead_sense(weld, laser, tmp_path):
    recipe, rng = tmp_path / "job.yaml", np.random.default_rng(0)
    others = "".join(f"{name}: {{enabled: false}}\n" for name in ("vision", "sound", "electrical"))
    recipe.write_text(
        f"{others}eye: {{kind: laser_line, calibration: {laser}}}\nbead: {{laser: eye}}"
    )
    for result, section in (("ok", BEAD), ("not_ok", sections.Section(BEAD.x, -BEAD.z, {}))):
        bag = BagWriter(tmp_path / result)
        for step in range(70):
            cell = CellState(arc=Arc.ON if 5 <= step < 60 else Arc.OFF, travel_speed_mm_s=10.0)
            samples = {
                "/cell_state": cell,
                "/eye/image_raw": Frame(Header(), CAMERA.weld(section, rng)),
            }
            for topic, sample in samples.items():
                type_name, data = codec.encode(sample)
                bag.write(topic, type_name, step * 50_000_000, data)
        bag.close()
        rows = weld("replay", tmp_path / result, "--recipe", recipe, "--json").rows
        assert rows[0]["result"] == result, rows[0]["reason"]
    assert_beads(weld("measure", tmp_path / "ok", "--recipe", recipe, "--json").rows, 70)
    recipe.write_text("bead: {laser: camera}")
    assert "laser_line" in weld("replay", tmp_path / "ok", "--recipe", recipe).err


def test_real_chessboards(weld, real_data, tmp_path):
    options = "--board", "7x6", "--square", 10, "-o", tmp_path / "laser.json", "--json"
    rows = weld("laser", "calibrate", real_data / "laser/chessboard", *options).rows
    assert len(rows) == 8 and all(row["board"] and row["left_out_mm"] < 1.2 for row in rows)
