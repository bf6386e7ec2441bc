"""The probe against real publishers, over loopback."""

import json
import os
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from weld_monitor.messages import codec
from weld_monitor.samples import CellState, Frame, Header

rclpy = pytest.importorskip("rclpy")
qos = pytest.importorskip("rclpy.qos")
weld_msgs = pytest.importorskip("weld_msgs.msg")
sensor_msgs = pytest.importorskip("sensor_msgs.msg")
NAMESPACE = f"probed_{os.getpid()}"
RECIPE = "vision: {timeout_s: 60}\ncell: {timeout_s: 60}\nsound: {required: false}"
pytestmark = pytest.mark.usefixtures("live")


@contextmanager
def publishing(*topics):
    """Each topic is a class, a name, a QoS and a function from a count to a message or None."""
    context, stop = rclpy.Context(), threading.Event()
    rclpy.init(args=[], context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("driver", context=context, namespace=NAMESPACE)
    publishers = [(node.create_publisher(*offer), make) for *offer, make in topics]

    def publish():
        count = 0
        while not stop.wait(0.02):
            count += 1
            for publisher, make in publishers:
                if (message := make(count)) is not None:
                    publisher.publish(message)

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        node.destroy_node()
        context.shutdown()


def test_loss_skew_qos_and_wrong_topics_are_found(weld, tmp_path):
    start_ns = time.time_ns()

    def lossy_frame(count):
        frame = Frame(Header(start_ns + count * 20_000_000), np.zeros((256, 320), np.uint8))
        return codec.encode(frame)[1] if count % 4 else None

    def state_on_tai(count):
        return codec.encode(CellState(Header(time.time_ns() + 37 * 10**9)))[1]

    (tmp_path / "job.yaml").write_text(RECIPE)
    with publishing(
        (sensor_msgs.Image, "image_raw", qos.qos_profile_sensor_data, lossy_frame),
        (weld_msgs.CellState, "weld/cell_state", 10, state_on_tai),
        (sensor_msgs.LaserScan, "profile", 10, lambda count: None),
    ):
        words = ["--recipe", tmp_path / "job.yaml", "--namespace", NAMESPACE, "--seconds", 2]
        outcome = weld("doctor", *words, "--json")
    rows = {row["check"]: row for row in map(json.loads, outcome.out.splitlines())}
    assert outcome.code == 1
    assert rows["monitor"]["detail"] == "not running"
    assert rows["camera loss"]["measures"]["loss"] > 0.2
    assert rows["camera QoS"]["detail"].startswith("best effort, with messages of 82 kB")
    assert rows["cell QoS"]["detail"] == "reliable"
    assert rows["cell clock"]["measures"]["skew_s"] == pytest.approx(-37, abs=1)
    assert "LaserScan" in rows["profiler"]["detail"]
    assert rows["microphone"]["detail"] == "nothing publishes audio"


@pytest.mark.parametrize(("step", "seconds", "code"), [(1, 20, 0), (0, 1.5, 1)])
def test_the_health_check_needs_a_heartbeat_that_moves(weld, step, seconds, code):
    command = weld_msgs.WeldCommand
    with publishing((command, "weld/command", 1, lambda count: command(heartbeat=step * count))):
        outcome = weld("doctor", "--heartbeat", "--namespace", NAMESPACE, "--seconds", seconds)
    assert outcome.code == code


def test_a_bad_namespace_is_one_line(weld):
    outcome = weld("doctor", "--heartbeat", "--namespace", "cell 1")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
