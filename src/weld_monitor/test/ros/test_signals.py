"""cell.signals on real nodes, from standard messages."""

import json
import threading
import time

import pytest
from foreign_cell import ELECTRICAL_ONLY, SIGNALS, messages, write_bag

from weld_monitor.messages.codec import encode_fields


def write_recipe(folder, **changed):
    signals = {name: keys | {"timeout_s": 3} for name, keys in (SIGNALS | changed).items()}
    content = {
        "cell": {"signals": signals, "timeout_s": 1.5},
        "electrical": {"min_current_a": 100, "timeout_s": 1.5, "doubt_s": 5, "hold_s": 3},
        "records": {"bags": True},
    }
    (folder / "cell.yaml").write_text(json.dumps(content | ELECTRICAL_ONLY))
    return str(folder / "cell.yaml")


class ForeignCell:
    """Its pose is best effort and its serial number latched, as a driver's may be."""

    def __init__(self, node):
        from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

        from weld_monitor.ros.wire import message_class

        self._node = node
        self._script = [each for each in messages() if not each[1].startswith("/tf")]
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        qos = {"/robot/tcp_pose": qos_profile_sensor_data, "/cell/serial": latched}
        self.publishers = {
            topic: node.create_publisher(message_class(kind), topic, qos.get(topic, 10))
            for topic, kind in {topic: kind for _, topic, kind, _ in self._script}.items()
        }
        self._send(*self._script.pop(0))

    def _send(self, _, topic, kind, fields):
        self.publishers[topic].publish(encode_fields(kind, fields))

    def weld(self):
        started_s = time.monotonic()
        for step in self._script:
            time.sleep(max(started_s + step[0] - time.monotonic(), 0))
            self._send(*step)

    def lose(self, topic):
        self._node.destroy_publisher(self.publishers.pop(topic))


def test_a_foreign_cell_is_watched_recorded_and_missed(live, graph, weld, weld_home, tmp_path):
    from diagnostic_msgs.msg import DiagnosticArray
    from weld_msgs.msg import CellState

    observer, recipe = graph.observe(), write_recipe(tmp_path)
    graph.run(recipe=recipe)
    observer.until(permit=False, cause="starting")
    cell = ForeignCell(observer.node)
    own, done = observer.node.create_publisher(CellState, "weld/cell_state", 10), threading.Event()

    def report_seam():
        while not done.wait(0.02):
            own.publish(CellState(seam="root"))

    controller = threading.Thread(target=report_seam)
    controller.start()
    try:
        observer.until(permit=True)
        cell.weld()
        (summary,) = live.wait_for(lambda: observer.welds, "the weld")
        assert (summary.result, summary.part, summary.seam) == ("ok", "007", "root"), summary.reason
        assert (summary.robot_frame, summary.length_assumed) == ("base_link", False)
        assert summary.length_mm == pytest.approx(50, abs=8)
        reports = observer.listen(DiagnosticArray, "/diagnostics")
        cell.lose("/cell/is_welding")
        observer.until(permit=False, cause="sensor_fault")
        live.wait_for(lambda: "nothing publishes /cell/is_welding" in str(reports), "the reason")
    finally:
        done.set()
        controller.join()
    (bag,) = live.wait_for(lambda: list(weld_home.rglob("metadata.yaml")), "the recorded bag")
    (row,) = weld("replay", bag.parent, "--recipe", recipe, "--json").rows
    assert (row["part"], row["length_mm"]) == ("007", pytest.approx(summary.length_mm, abs=3))


def test_a_bag_is_played_through_its_signals(live, graph, tmp_path):
    observer = graph.observe()
    graph.run(recipe=write_recipe(tmp_path), bag=str(write_bag(tmp_path / "bag")))
    (summary,) = live.wait_for(lambda: observer.welds, "the weld")
    assert (summary.result, summary.length_mm) == ("ok", pytest.approx(50, abs=8))


def test_the_doctor_checks_and_suggests_signals(graph, weld, tmp_path):
    def checks(*options):
        outcome = weld("doctor", "--json", "--seconds", 2, *options)
        return {row["check"]: row for row in map(json.loads, outcome.out.splitlines())}

    cell = ForeignCell(graph.observe().node)
    assert "arc: {topic: /cell/is_welding, field: data}" in checks()["signals"]["remedy"]
    cell.lose("/cell/serial")
    found = checks("--recipe", write_recipe(tmp_path, arc={**SIGNALS["arc"], "field": "on"}))
    statuses = [found[f"signal {name}"]["status"] for name in ("arc", "position", "part")]
    assert (statuses, found["signal arc"]["remedy"]) == (["fail", "ok", "fail"], "use data")
