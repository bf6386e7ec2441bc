"""Single nodes, fed by a publisher that stands for someone else's driver."""

from array import array

import cv2
import numpy as np
import pytest

from weld_monitor.app.graph import Process, ros_arguments
from weld_monitor.app.launcher import Runner

PIXELS = np.arange(48 * 64, dtype=np.uint8).reshape(48, 64)


def start(graph, executable, **parameters):
    return graph.enter_context(Runner([Process(executable, ros_arguments("", parameters))]))


@pytest.mark.parametrize("compressed", [False, True])
def test_the_camera_hears_a_best_effort_driver_and_outlives_bad_frames(live, graph, compressed):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import CompressedImage, Image

    if compressed:
        kind, topic, data = CompressedImage, "lens/compressed", cv2.imencode(".png", PIXELS)[1]
        fields = {"format": "png"}
    else:
        kind, topic, data = Image, "lens", PIXELS
        fields = {"height": 48, "width": 64, "step": 64, "encoding": "mono8"}
    whole, cut = (kind(data=array("B", data.tobytes()[:end]), **fields) for end in (None, 40))
    observer = graph.observe()
    frames = observer.listen(Image, "weld/image")
    driver = observer.node.create_publisher(kind, topic, qos_profile_sensor_data)
    start(graph, "camera", **{"camera.topic": "lens"})

    def dropped():
        driver.publish(cut)
        return int(observer.diagnostics.get("/camera", {}).get("lens dropped", 0))

    live.wait_for(dropped, "a counted drop")
    assert not frames
    live.wait_for(lambda: driver.publish(whole) or frames, "a frame")
    assert frames[0].data.tobytes() == PIXELS.tobytes()


def test_parameters_are_described_and_come_from_the_recipe(graph):
    from rcl_interfaces.srv import DescribeParameters, GetParameters

    start(graph, "bead_geometry", recipe="sim")
    observer, names = graph.observe(), ["bead.lag_mm"]
    (value,) = observer.call("bead_geometry/get_parameters", GetParameters, names=names).values
    described = observer.call("bead_geometry/describe_parameters", DescribeParameters, names=names)
    assert value.double_value == 10
    assert "behind the torch" in described.descriptors[0].description


def test_rviz_gets_every_topic_of_its_config(live, graph, tmp_path):
    from ruamel.yaml import YAML
    from sensor_msgs.msg import Image
    from visualization_msgs.msg import MarkerArray

    from weld_monitor.core import paths

    kinds = {"rviz_default_plugins/Image": Image, "rviz_default_plugins/MarkerArray": MarkerArray}
    displays = YAML().load(paths.RVIZ_CONFIG)["Visualization Manager"]["Displays"]
    observer = graph.observe()
    heard = [
        observer.listen(kinds[d["Class"]], d["Topic"]["Value"]) for d in displays if d["Enabled"]
    ]
    graph.run(sim=True, scenarios="burn_through", recipe=live.write_recipe(tmp_path))
    live.wait_for(lambda: all(heard), "every view")
    observer.until(latched=True)

    def shows_the_stop():
        return any("STOP\nburn_through" in marker.text for marker in heard[0][-1].markers)

    live.wait_for(shows_the_stop, "the status marker")
    assert [view[-1].encoding for view in heard[1:]] == ["bgr8"] * 3
