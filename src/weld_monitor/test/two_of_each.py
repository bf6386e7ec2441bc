"""A simulated cell with two cameras and two profilers, each of which may see its own fault."""

import heapq

from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.codec import encode
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import WeldProcess

RECIPE = """
vision: {model: sim-vision, timeout_s: 1.5}
root_camera: {kind: camera, topic: root/image_raw}
root_view: {kind: vision, camera: root_camera, model: sim-vision, timeout_s: 1.5}
bead: {lag_mm: 10, timeout_s: 1.5}
cap: {kind: bead, lag_mm: 10, timeout_s: 1.5}
cell: {timeout_s: 1.5}
sound: {enabled: false}
electrical: {enabled: false}
"""
SENSORS = {
    "cell": ("cell", "/cell_1/weld/cell_state"),
    "camera": ("camera", "/cell_1/image_raw"),
    "root_camera": ("camera", "/cell_1/root/image_raw"),
    "profiler": ("profiler", "/cell_1/profile"),
    "cap": ("profiler", "/cell_1/cap/profile"),
}


def write_bag(folder, seed=1, **scenarios):
    """A sensor whose scenario is None is left out."""

    def stream(number, name):
        (kind, topic), scenario = SENSORS[name], scenarios.get(name, "good")
        if scenario:
            cell = SimulatedCell(WeldProcess(scenario, seed, 7), seed + number, sensors=[kind])
            yield from ((now_s, topic, sample) for now_s, sample in cell.open_loop())

    streams = (stream(*each) for each in enumerate(SENSORS))
    with BagWriter(folder) as bag:
        for now_s, topic, sample in heapq.merge(*streams, key=lambda item: item[0]):
            type_name, data = encode(sample)
            bag.write(topic, type_name, 10**18 + round(now_s * 1e9), data)
    return folder
