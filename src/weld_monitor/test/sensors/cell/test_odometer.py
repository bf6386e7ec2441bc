import numpy as np
import pytest

from weld_monitor.sensors.cell.odometer import Odometer
from weld_monitor.sim.robot import RobotPath, SimRobot


def speeds(position_at, seconds, rate_hz):
    odometer, found = Odometer(), []
    for now_s in np.arange(0, seconds, 1 / rate_hz):
        odometer.hear(position_at(now_s), now_s)
        found.append(odometer.speed_mm_s(now_s))
    return np.array(found)


@pytest.mark.parametrize("rate_hz", [10, 125])
@pytest.mark.parametrize("speed_mm_s", [5, 12])
@pytest.mark.parametrize("halts", [False, True])
@pytest.mark.parametrize("path", [RobotPath(), RobotPath(25, 0), RobotPath(200, 2, 1)], ids=str)
def test_the_integral_is_the_length_of_the_seam(path, halts, speed_mm_s, rate_hz):
    robot, seconds, dwell_s = SimRobot(1, path), 100 / speed_mm_s, 1.0 if halts else 0.0

    def position_at(now_s):
        moved_s = min(max(now_s - dwell_s, 0), seconds)
        return robot.position_mm(moved_s * speed_mm_s, moved_s)

    found = speeds(position_at, seconds + 2 * dwell_s, rate_hz)
    assert found.sum() / rate_hz == pytest.approx(100, rel=0.02)
    settled = found[round(5 * rate_hz) : round(seconds * rate_hz)]
    assert settled == pytest.approx(speed_mm_s, rel=0.15)


def test_a_weave_that_dwells_at_its_sides_is_no_halt():
    def position_at(now_s):
        swings, share = divmod(now_s / 0.5, 1)
        moved = swings + min(share / 0.6, 1)
        return 3 * moved, 6 * abs((moved + 1) % 2 - 1), 0.0

    found = speeds(position_at, 20, 100)
    assert found.sum() / 100 == pytest.approx(120, rel=0.02)
    assert found[600:] == pytest.approx(6, rel=0.15)


def test_a_corner_is_not_cut():
    found = speeds(lambda now_s: (8 * min(now_s, 5), 8 * max(now_s - 5, 0), 0.0), 10, 100)
    assert found.sum() / 100 == pytest.approx(80, abs=1)


@pytest.mark.parametrize("rate_hz", [10, 500])
def test_jitter_is_no_travel(rate_hz):
    rng = np.random.default_rng(0)
    assert speeds(lambda _: tuple(rng.normal(0, 0.1, 3)), 30, rate_hz).sum() / rate_hz < 1


def test_the_move_to_the_next_seam_is_no_travel():
    assert speeds(lambda now_s: (400 * min(now_s, 1), 0.0, 0.0), 2, 100).sum() / 100 < 1
