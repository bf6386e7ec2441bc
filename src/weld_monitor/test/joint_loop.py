"""Welds a wandering joint with the monitor in control."""

STEP_S, START_S, END_S = 0.04, 0.5, 3.0


def follow_joint(joint, monitor, leading, trailing=""):
    """Feeds the profilers of these names, and yields the time after each step of welding."""
    sensors, now_s, idle_s = monitor.layout.sensors, 0.0, 0.0
    while idle_s < END_S:
        command = monitor.command
        is_due = now_s > START_S and joint.position_mm < joint.length_mm
        is_welding = is_due and command.permit
        cell, ahead = joint.step(STEP_S, command.trims, is_welding)
        monitor.feed_alike(now_s, cell)
        monitor.feed(now_s, sensors[leading], ahead)
        if trailing:
            monitor.feed(now_s, sensors[trailing], joint.behind())
        monitor.advance(now_s)
        now_s, idle_s = now_s + STEP_S, 0.0 if is_welding else idle_s + STEP_S
        if is_welding:
            yield now_s
