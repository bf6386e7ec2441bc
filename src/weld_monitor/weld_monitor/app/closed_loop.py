"""Welds in the simulated cell with the monitor in control, offline."""

from collections.abc import Iterator

from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.sim.cell import STEP_S, SimulatedCell
from weld_monitor.sim.joint import WanderingJoint

_PATIENCE_S = 5.0
_JOINT_STEP_S, _JOINT_START_S, _JOINT_END_S = 0.04, 0.5, 3.0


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


def follow_joint(
    joint: WanderingJoint, monitor: OfflineMonitor, leading: str, trailing: str = ""
) -> Iterator[float]:
    """Feeds the profilers of these names, and yields the time after each step of welding."""
    sensors, now_s, idle_s = monitor.layout.sensors, 0.0, 0.0
    while idle_s < _JOINT_END_S:
        command = monitor.command
        is_due = now_s > _JOINT_START_S and joint.position_mm < joint.length_mm
        is_welding = is_due and command.permit
        cell, ahead = joint.step(_JOINT_STEP_S, command.trims, is_welding)
        monitor.feed_alike(now_s, cell)
        monitor.feed(now_s, sensors[leading], ahead)
        if trailing:
            monitor.feed(now_s, sensors[trailing], joint.behind())
        monitor.advance(now_s)
        now_s, idle_s = now_s + _JOINT_STEP_S, 0.0 if is_welding else idle_s + _JOINT_STEP_S
        if is_welding:
            yield now_s
