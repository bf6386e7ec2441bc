"""Welds in the simulated cell with the monitor in control, offline."""

from collections.abc import Iterator

from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.sim.cell import STEP_S, SimulatedCell

_PATIENCE_S = 5.0


def weld_under_control(
    cell: SimulatedCell, monitor: OfflineMonitor, start_s: float = 0.0
) -> Iterator[float]:
    """Waits for the permit and obeys the commands, yielding the time after each step."""
    started = False
    while not cell.finished and (started or cell.clock_s < _PATIENCE_S):
        now_s, command = start_s + cell.clock_s, monitor.command
        started |= command.permit
        stamp_ns = monitor.bus.header(now_s).stamp_ns
        for sample in cell.step(stamp_ns, command.trims, not command.permit, wait=not started):
            monitor.feed_alike(now_s, sample)
        monitor.advance(now_s)
        yield now_s + STEP_S
