"""The process that each scenario runs."""

from weld_monitor.sim.parts import PARTS, PartProcess
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.scenarios import WALL_SCENARIOS
from weld_monitor.sim.wall import WallProcess


def process_of(
    scenario: str, seed: int, seconds: float, setup: SetUp = SetUp(), faint: bool = False
) -> WeldProcess:
    """A part takes as long as its seams do."""
    if scenario in WALL_SCENARIOS:
        return WallProcess(scenario, seed, setup)
    if scenario in PARTS:
        return PartProcess(PARTS[scenario], seed, setup)
    return WeldProcess(scenario, seed, seconds, setup, faint=faint)
