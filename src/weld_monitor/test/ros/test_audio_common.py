"""A driver like audio_capture, over loopback.

No wheel has its messages, so they are built here, and each test runs in a process that sees them.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from weld_monitor.app.graph import loopback_environment
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Sound

rclpy = pytest.importorskip("rclpy")
qos = pytest.importorskip("rclpy.qos")
NAMESPACE = f"audio_{os.getpid()}"
MESSAGES = {
    "AudioData": "uint8[] data",
    "AudioInfo": "uint8 channels\nuint32 sample_rate\nstring sample_format\n"
    "uint32 bitrate\nstring coding_format",
}
CHUNKS = 20


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    from ports import own_domain  # this file is also run by itself, without the helpers

    folder, ours = tmp_path_factory.mktemp("audio"), Path(__file__).parents[3] / "weld_msgs"
    (folder / "msg").mkdir()
    for name in ("CMakeLists.txt", "package.xml"):
        text = (ours / name).read_text()
        (folder / name).write_text(text.replace("weld_msgs", "audio_common_msgs"))
    for name, fields in MESSAGES.items():
        (folder / f"msg/{name}.msg").write_text(fields)
    build = [sys.executable, "-m", "colcon", "build", "--merge-install", "--cmake-args"]
    build += ["-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
    environment = os.environ | loopback_environment(own_domain())
    environment["CMAKE_PREFIX_PATH"] = os.environ["AMENT_PREFIX_PATH"]
    subprocess.run(build, cwd=folder, env=environment, check=True, capture_output=True)

    def run(*words):
        shell = ["bash", "-c", '. install/local_setup.bash && exec "$@"', "-"]
        command = [*shell, sys.executable, __file__, *words]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.stdout, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_a_latched_description_loses_no_sound(run):
    assert run("read", "latched", "wave") == [{"chunks": CHUNKS, "dropped": []}]


def test_a_description_that_is_only_repeated_is_read_too(run):
    assert run("read", "repeated", "wave")[0]["chunks"] >= CHUNKS


@pytest.mark.parametrize(("coding", "is_refused"), [("mp3", True), ("wave", False)])
def test_the_doctor_refuses_what_the_monitor_does(run, coding, is_refused):
    assert ("format:=wave" in json.dumps(run("doctor", "latched", coding))) == is_refused


def drive(action, offer, coding):
    from audio_common_msgs.msg import AudioData, AudioInfo

    from weld_monitor.ros.inlets import TopicInlet

    rclpy.init()
    driver, reader = (rclpy.create_node(name, namespace=NAMESPACE) for name in ("driver", "reader"))
    latched = qos.QoSProfile(depth=1, durability=qos.DurabilityPolicy.TRANSIENT_LOCAL)
    describer = driver.create_publisher(
        AudioInfo, "audio_info", latched if offer == "latched" else 1
    )
    sound = driver.create_publisher(AudioData, "audio", CHUNKS)
    info = AudioInfo(channels=1, sample_rate=16000, sample_format="S16LE", coding_format=coding)
    describer.publish(info)
    if action == "doctor":
        words = ["doctor", "--recipe", "sim", "--namespace", NAMESPACE, "--seconds", "1", "--json"]
        subprocess.run([sys.executable, "-m", "weld_monitor", *words])
        return
    dropped, chunks, sent = [], 0, 0
    inlet = TopicInlet(
        reader,
        Topic("audio", Sound, foreign=True),
        "audio",
        lambda _, error, __: dropped.append(str(error)),
    )
    deadline = time.monotonic() + 60
    while chunks < CHUNKS and time.monotonic() < deadline:
        inlet.match_publishers()
        if offer == "repeated":
            describer.publish(info)
        if sound.get_subscription_count() and (sent < CHUNKS or offer == "repeated"):
            sound.publish(AudioData(data=bytes(640)))
            sent += 1
        inlet.fill()
        while inlet.queue:
            chunks += inlet.decode(inlet.queue.popleft()) is not None
        time.sleep(0.02)
    print(json.dumps({"chunks": chunks, "dropped": dropped}))


if __name__ == "__main__":
    drive(*sys.argv[1:])
