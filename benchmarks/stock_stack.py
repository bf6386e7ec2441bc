"""The monitor as a ROS user would first write it: a process a node, and Images between them.

Run as `stock_stack.py NODE MODEL`, where MODEL is one of ours or "resnet18". "floor" is no part
of the stack: it only takes each frame and runs our model once.
"""

import sys
from array import array

import numpy as np
import rclpy
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import Image, PointCloud2
from weld_msgs.msg import AudioChunk, CellState, WeldCommand

NODES = ("camera", "splitter", "classifier", "bead", "audio", "supervisor")
RESNET = "resnet18"


def resnet18():
    """ResNet-18 with random weights and its batch norms folded, as ONNX Runtime would fold them."""
    from onnx import TensorProto, helper, numpy_helper

    rng, nodes, weights = np.random.default_rng(0), [], []

    def op(kind, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def conv(x, before, after, size, stride):
        values = rng.normal(0, (before * size * size) ** -0.5, (after, before, size, size))
        weights.append(numpy_helper.from_array(values.astype(np.float32), f"w{len(weights)}"))
        return op("Conv", x, weights[-1].name, strides=[stride] * 2, pads=[size // 2] * 4)

    x = op("Relu", conv("image", 3, 64, 7, 2))
    x, before = op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for after in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = after // before
        inner = conv(op("Relu", conv(x, before, after, 3, stride)), after, after, 3, 1)
        x = op("Relu", op("Add", inner, conv(x, before, after, 1, 2) if stride > 1 else x))
        before = after
    scores = conv(op("GlobalAveragePool", x), 512, 6, 1, 1)
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, (1, 3, 224, 224))
    output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "resnet18", [image], [output], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def pixels_of(image):
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width)


def image_of(pixels, header):
    (height, width), data = pixels.shape, array("B", pixels.tobytes())
    return Image(header=header, height=height, width=width, step=width, encoding="mono8", data=data)


def score_of(value, header):
    message = PointStamped(header=header)
    message.point.x = float(value)
    return message


def relay(node, kind_in, topic_in, kind_out, topic_out, work):
    publisher = node.create_publisher(kind_out, topic_out, 10)

    def on_message(message):
        if (result := work(message)) is not None:
            publisher.publish(result)

    node.create_subscription(kind_in, topic_in, on_message, 10)


def camera(node, _):
    relay(node, Image, "image_raw", Image, "image", lambda m: image_of(pixels_of(m), m.header))


def splitter(node, _):
    def crop(image):
        return image_of(pixels_of(image)[128:896, 160:1120], image.header)

    relay(node, Image, "image", Image, "region", crop)


def classifier(node, model):
    import cv2
    import onnxruntime

    from weld_monitor.inference.model import load_model

    # One thread: with the default, the idle one spins and the stack's CPU time comes out worse.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if model == RESNET:
        session = onnxruntime.InferenceSession(resnet18().SerializeToString(), options)
    else:
        ours = load_model(model)
        session = onnxruntime.InferenceSession(ours.folder / "model.onnx", options)

    def prepare(pixels):
        if model == RESNET:
            return np.stack([cv2.resize(pixels, (224, 224)).astype(np.float32) / 255] * 3)
        size = ours.card.preprocessing
        return cv2.resize(pixels, (size["width"], size["height"]))[..., None]

    def classify(image):
        batch = prepare(pixels_of(image))[None]
        scores = session.run(None, {session.get_inputs()[0].name: batch})[0]
        return score_of(scores.max(), image.header)

    relay(node, Image, "region", PointStamped, "defect", classify)


def bead(node, _):
    from paper_profile import measure

    def gauge(cloud):
        points = np.frombuffer(cloud.data, np.float32).reshape(-1, cloud.point_step // 4)
        return score_of(
            measure(1000 * points[:, 0], -1000 * points[:, 2])["width_mm"], cloud.header
        )

    relay(node, PointCloud2, "profile", PointStamped, "bead", gauge)


def audio(node, _):
    import librosa

    second, fresh = np.zeros(44100, np.float32), 0

    def features():
        return librosa.power_to_db(librosa.feature.melspectrogram(y=second, sr=44100))

    def listen(chunk):
        nonlocal second, fresh
        samples = np.frombuffer(chunk.samples, np.float32)
        second, fresh = np.concatenate([second[len(samples) :], samples]), fresh + len(samples)
        if fresh < 4410:
            return None
        fresh = 0
        return score_of(features().mean(), chunk.header)

    features()
    relay(node, AudioChunk, "audio", PointStamped, "sound", listen)


def supervisor(node, _):
    latest = {}
    for kind, topic in (
        (PointStamped, "bead"),
        (PointStamped, "sound"),
        (CellState, "weld/cell_state"),
    ):
        node.create_subscription(kind, topic, lambda m: latest.update({type(m): m}), 10)

    def decide(defect):
        return WeldCommand(permit=len(latest) > 1, frame=defect.header)

    relay(node, PointStamped, "defect", WeldCommand, "weld/command", decide)


def floor(node, model):
    from weld_monitor.core.decisions import WeldCommand as Command
    from weld_monitor.inference.engine import open_engine
    from weld_monitor.inference.model import load_model
    from weld_monitor.messages import codec

    model = load_model(model)
    engine, batch = open_engine(model), np.load(model.folder / "reference.npz")["input"][:1]
    publisher = node.create_publisher(WeldCommand, "weld/command", 10)

    def on_frame(data):
        engine.run(batch)
        command = Command(permit=True, frame=codec.decode("sensor_msgs/msg/Image", data).header)
        publisher.publish(bytes(codec.encode(command)[1]))

    node.create_subscription(Image, "image_raw", on_frame, 10, raw=True)


if __name__ == "__main__":
    rclpy.init()
    stock_node = rclpy.create_node(sys.argv[1])
    globals()[sys.argv[1]](stock_node, sys.argv[2])
    print("ready", flush=True)
    rclpy.spin(stock_node)
