"""The length of simulated seams by the robot's position, and what merging the signals costs."""

import itertools
import time

import numpy as np

from weld_monitor.samples import Header
from weld_monitor.sensors.cell.merger import PERIOD_S, SignalMerger
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.sensors.cell.source import Heard
from weld_monitor.sim.robot import RobotPath, SimRobot

LENGTH_MM = 100.0
SETTINGS = CellSettings.model_validate(
    {"signals": {"arc": {"topic": "arc"}, "position": {"topic": "pose", "unit": "mm"}}}
)


def weld(path: RobotPath, speed_mm_s: float, rate_hz: int, dwell_s: float) -> tuple[float, float]:
    """The error of the length in percent, and the share of a core that it took."""
    robot, merger, travel_s = SimRobot(500, path), SignalMerger(SETTINGS), LENGTH_MM / speed_mm_s
    times_s = np.arange(0, travel_s + 2 * dwell_s, 1 / rate_hz).tolist()
    moved_s = np.clip(np.subtract(times_s, dwell_s), 0, travel_s).tolist()
    points = [robot.position_mm(speed_mm_s * each, each) for each in moved_s]
    length_mm, due_s, started_s = 0.0, 0.0, time.process_time()
    merger.take(Heard("arc", True), 0.0)
    for now_s, point in zip(times_s, points, strict=True):
        merger.take(Heard("position", point), now_s)
        while due_s < now_s + 1 / rate_hz:
            if state := merger.state(Header(), due_s):
                length_mm += state.travel_speed_mm_s * PERIOD_S
            due_s += PERIOD_S
    return 100 * (length_mm / LENGTH_MM - 1), (time.process_time() - started_s) / times_s[-1]


def main() -> None:
    for weave_mm, weave_hz in ((0, 0), (3, 2), (1.5, 4), (2, 1), (4, 0.6)):
        cases = itertools.product((30, 60, 300), (4, 7, 12), (10, 50, 500), (0.0, 1.0))
        errors, shares = np.transpose(
            [weld(RobotPath(radius, weave_mm, weave_hz), *rest) for radius, *rest in cases]
        )
        print(
            f"±{weave_mm} mm at {weave_hz} Hz: {errors.min():+.1f} to {errors.max():+.1f}% "
            f"in {len(errors)} welds, on at most {shares.max():.1%} of a core"
        )


if __name__ == "__main__":
    main()
