"""A cell that speaks standard messages: a Bool on change, readings only while welding, a pose."""

import math

import numpy as np

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.codec import encode_fields
from weld_monitor.samples import Header
from weld_monitor.sim.robot import RobotPath, SimRobot

SPEED_MM_S = 10.0
SIGNALS = {
    "arc": {"topic": "/cell/is_welding", "field": "data"},
    "position": {"topic": "/robot/tcp_pose", "field": "pose"},
    "current": {"topic": "/welder/readings", "field": "data[0]"},
    "voltage": {"topic": "/welder/readings", "field": "data[1]", "unit": "dV"},
    "part": {"topic": "/cell/serial"},
}
ELECTRICAL_ONLY = {name: {"enabled": False} for name in ("vision", "bead", "sound")}
LIMITS = {"min_current_a": 180, "max_current_a": 220}


def xyz(values):
    return dict(zip("xyz", map(float, values), strict=True))


def link(parent, child, shift, turn_deg=0.0):
    half = math.radians(turn_deg) / 2
    transform = {"translation": xyz(shift), "rotation": {"z": math.sin(half), "w": math.cos(half)}}
    return {"header": Header(0, parent), "child_frame_id": child, "transform": transform}


def messages(seed=0, seconds=5.0, amps=lambda _: 200.0):
    """(time, topic, type, fields) of one weld, which begins at 1 s. `amps` may give None."""
    robot, rng = SimRobot(seed, RobotPath()), np.random.default_rng(seed)
    yield 0.0, "/cell/serial", "std_msgs/msg/String", {"data": "007"}
    mount = [link("world", "base_link", (1, 0, 0), 90), link("flange", "torch_tip", (0.2, 0, 0))]
    yield 0.0, "/tf_static", "tf2_msgs/msg/TFMessage", {"transforms": mount}
    for step in range(round((seconds + 3) * 50)):
        now_s = step / 50
        welded_s = min(max(now_s - 1, 0), seconds)
        point = np.array(robot.position_mm(SPEED_MM_S * welded_s, welded_s)) / 1000
        pose = {"header": Header(0, "base_link"), "pose": {"position": xyz(point)}}
        yield now_s, "/robot/tcp_pose", "geometry_msgs/msg/PoseStamped", pose
        arm = [link("base_link", "flange", point - (0, 0.2, 0), 90)]
        yield now_s, "/tf", "tf2_msgs/msg/TFMessage", {"transforms": arm}
        if step in (50, round((1 + seconds) * 50)):
            yield now_s, "/cell/is_welding", "std_msgs/msg/Bool", {"data": step == 50}
        if 0 < welded_s < seconds and step % 2 and (current_a := amps(welded_s)):
            data = [current_a + rng.normal(0, 1), 230 + rng.normal(0, 1)]
            yield now_s, "/welder/readings", "std_msgs/msg/Float64MultiArray", {"data": data}


def write_bag(folder, **weld):
    with BagWriter(folder) as bag:
        for now_s, topic, type_name, fields in messages(**weld):
            time_ns = 1_800_000_000 * 10**9 + round(now_s * 1e9)
            bag.write(topic, type_name, time_ns, encode_fields(type_name, fields))
    return folder
