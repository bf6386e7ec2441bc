"""Other people's clients and servers, on loopback. .ci/run installs them."""

import json
import os
import queue
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from ports import free_port

HERE = Path(__file__).parent
NODE_MODULES = HERE.parents[2] / "build" / "node" / "node_modules"
PATIENCE_S = 90
_CONVERT_IMAGES = """
import json, sys, types, cv_bridge
bridge = cv_bridge.CvBridge()
print("ready", flush=True)
for fields, wanted in map(json.loads, sys.stdin):
    image = types.SimpleNamespace(**fields | {"data": bytes(fields["data"]), "is_bigendian": 0})
    print(bridge.imgmsg_to_cv2(image, wanted).tolist(), flush=True)
"""


def wait_for(condition, what):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.01)
    return found


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or pytest.skip(f"{name} is not installed; .ci/run installs it")


def mbpoll(port, *options, values=()):
    """The values that one poll reads. Addresses count from 0."""
    command = [program("mbpoll"), "-1", "-0", "-o", "10", "-p", port, *options, "127.0.0.1"]
    done = subprocess.run([*map(str, [*command, *values])], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return [int(line.split()[1]) for line in done.stdout.splitlines() if line.startswith("[")]


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Mosquitto:
    def __init__(self, folder, *settings):
        self.port, self.process, self._listeners = free_port(), None, []
        self._file = folder / "mosquitto.conf"
        # As root it would change to a user who cannot read the folder.
        lines = ["user root", f"listener {self.port} 127.0.0.1", "max_queued_messages 100000"]
        self._file.write_text("\n".join([*lines, *(settings or ["allow_anonymous true"]), ""]))

    def start(self):
        command = [program("mosquitto"), "-c", self._file]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: _accepts(self.port), "the broker")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def listen(self, *options):
        """A growing list of each message's topic and content, as mosquitto_sub hears them."""
        command = [program("mosquitto_sub"), "-h", "127.0.0.1", "-p", str(self.port), "-q", "1"]
        command = ["stdbuf", "-oL", *command, "-d", "-t", "#", "-F", "heard %t %p", *options]
        listener = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self._listeners.append(listener)
        heard, subscribed = [], threading.Event()

        def read():
            for line in listener.stdout:
                if line.startswith("heard "):
                    _, topic, body = line.split(" ", 2)
                    heard.append((topic, json.loads(body)))
                elif line.startswith("Subscribed"):
                    subscribed.set()

        threading.Thread(target=read, daemon=True).start()
        assert subscribed.wait(PATIENCE_S)
        return heard

    def close(self):
        for listener in self._listeners:
            listener.kill()
            listener.wait()
        self.kill()


class NodeOpcUa:
    """npm's node-opcua-client. Each method is one of opcua_client.js."""

    def __init__(self, folder):
        if not (NODE_MODULES / "node-opcua-client").is_dir():
            pytest.skip("node-opcua-client is not in build/node; .ci/run installs it")
        self._process = subprocess.Popen(
            [program("node"), HERE / "opcua_client.js"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"NODE_PATH": str(NODE_MODULES), "XDG_CONFIG_HOME": str(folder)},
        )
        self.changes, self.events, self._answers = [], [], queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        sinks = {"change": self.changes.append, "event": self.events.append}
        for line in self._process.stdout:
            if line.startswith('["'):
                kind, content = json.loads(line)
                sinks.get(kind, self._answers.put)(content)

    def __getattr__(self, method):
        def ask(*arguments):
            print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
            return self._answers.get(timeout=PATIENCE_S)

        return ask

    def close(self):
        self._process.kill()
        self._process.wait()


class CvBridge:
    """That of a sourced ROS, or else Debian's, which loads only in the system's Python."""

    def __init__(self):
        for python, environment in (sys.executable, None), ("/usr/bin/python3", {}):
            if not shutil.which(python):
                continue
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            command = [python, "-c", _CONVERT_IMAGES]
            self._process = subprocess.Popen(command, env=environment, text=True, **pipes)
            if self._process.stdout.readline():
                return
            self.close()
        pytest.skip("cv_bridge is not installed; .ci/run installs it")

    def convert(self, fields, wanted):
        request = [fields | {"data": list(fields["data"])}, wanted]
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self):
        self._process.communicate()
