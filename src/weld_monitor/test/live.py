"""Real nodes in their own processes, and a plain rclpy node that plays the cell controller."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from ports import own_domain
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from ruamel.yaml import YAML
from std_srvs.srv import Trigger
from weld_msgs.msg import WeldCommand, WeldSummary

from weld_monitor.app.graph import (
    Options,
    dds_profile,
    loopback_environment,
    processes,
    ros_arguments,
)
from weld_monitor.app.launcher import Runner
from weld_monitor.core import paths

ROOT = Path(__file__).parents[3]
PATIENCE_S = 90


def isolated(home):
    environment = loopback_environment(own_domain())
    profile = str(dds_profile(environment))
    return environment | {
        "FASTRTPS_DEFAULT_PROFILES_FILE": profile,
        "WELD_HOME": str(home),
        "ROS_LOG_DIR": str(home),
    }


def write_recipe(folder, base="sim", **sections):
    """A recipe whose timeouts a busy test machine can meet."""
    content = YAML(typ="safe").load(paths.RECIPES / f"{base}.yaml") if base else {}
    for name in ("vision", "bead", "sound", "electrical", "cell", "ring"):
        content.setdefault(name, {})["timeout_s"] = 1.5
    for name, keys in sections.items():
        content.setdefault(name, {}).update(keys)
    YAML().dump(content, folder / "recipe.yaml")
    return str(folder / "recipe.yaml")


def wait_for(condition, what, poll_s=0.02):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(poll_s)
    return found


class Observer:
    def __init__(self, context, executor, namespace):
        self.node = rclpy.create_node("observer", context=context, namespace=namespace)
        self.commands, self.welds, self.diagnostics = [], [], {}
        latest = QoSProfile(depth=500, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.listen(WeldCommand, "weld/command", self.commands, latest)
        self.node.create_subscription(WeldSummary, "weld/summary", self._on_summary, 10)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 20)
        executor.add_node(self.node)

    def listen(self, kind, topic, into=None, qos=10):
        heard = [] if into is None else into
        self.node.create_subscription(kind, topic, lambda message: heard.append(message), qos)
        return heard

    def _on_summary(self, summary):
        if summary.finished:
            self.welds.append(summary)

    def _on_diagnostics(self, array):
        for status in array.status:
            self.diagnostics[status.name] = {pair.key: pair.value for pair in status.values}

    def until(self, **fields):
        """The next command with these values."""
        first = len(self.commands)

        def match():
            fresh = self.commands[max(first - 1, 0) :]
            return next((c for c in fresh if all(getattr(c, k) == fields[k] for k in fields)), None)

        try:
            return wait_for(match, fields)
        except AssertionError as error:
            raise AssertionError(f"{error}; the last was {self.commands[-1:]}") from None

    def more(self, count):
        """The next commands. Counting them stands in for waiting, at any speed."""
        first = len(self.commands)
        wait_for(lambda: len(self.commands) >= first + count, f"{count} commands")
        return self.commands[first : first + count]

    def call(self, service, kind=Trigger, **fields):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(PATIENCE_S)
        # A request is lost if it goes to a server that has died, or that has not yet met us.
        for _ in range(PATIENCE_S // 3):
            answered, answer = threading.Event(), client.call_async(kind.Request(**fields))
            answer.add_done_callback(lambda _, event=answered: event.set())
            if answered.wait(3):
                return answer.result()
        raise AssertionError(f"{service} does not answer")


class Graph(ExitStack):
    """Set `isolated` in the environment first."""

    def __init__(self):
        super().__init__()
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._spinning = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        self.callback(self._shut_down)

    def _spin(self):
        while self._spinning:
            self._executor.spin_once(0.05)

    def _shut_down(self):
        self._spinning = False
        self._thread.join()
        for node in self._executor.get_nodes():
            node.destroy_node()
        self._executor.shutdown()
        self.context.shutdown()

    def observe(self, namespace="/"):
        return Observer(self.context, self._executor, namespace)

    def run(self, **options):
        return self.enter_context(Runner(processes(Options(**options))))

    def keep(self, program):
        self.callback(program.close)
        return program


class Program:
    """Keeps each line that it prints with its time. Closing ends it politely."""

    def __init__(self, command, environment=None):
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
        )
        self.lines = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append((time.monotonic(), line.strip()))

    @property
    def text(self):
        return "\n".join(line for _, line in self.lines)

    def says(self, words):
        try:
            wait_for(lambda: words in self.text, words)
        except AssertionError as error:
            raise AssertionError(f"{error}; it said {self.text}") from None

    def exit_code(self):
        """Waits until it, and each child that shares its output, has ended."""
        try:
            wait_for(lambda: not self._reader.is_alive(), "its end")
        except AssertionError as error:
            raise AssertionError(f"{error}; it said {self.text}") from None
        return self.process.wait()

    def close(self):
        self.process.terminate()
        self.process.wait()


def weld_run(*arguments, prefix=(), environment=None):
    return Program([*prefix, sys.executable, "-m", "weld_monitor", "run", *arguments], environment)


def node(executable, prefix=(), environment=None, **parameters):
    """As `ros2 run` starts it."""
    command = [sys.executable, "-m", "weld_monitor.ros.main", executable, "--ros-args"]
    return Program([*prefix, *command, *ros_arguments("", parameters)], environment)


class ExampleController(Program):
    def __init__(self, prefix=(), follow_rehearsal=True, environment=None):
        command = [*prefix, sys.executable, ROOT / "examples" / "controller.py"]
        if follow_rehearsal:
            command.append("--follow-rehearsal")
        super().__init__(command, environment)

    def until(self, word):
        wait_for(lambda: self.lines and self.lines[-1][1].startswith(word), (word, self.lines))
        return self.lines[-1]


@contextmanager
def linked_hosts():
    """Two network namespaces with a cable between them, and no way out. Yields their prefixes."""
    names = [f"weld{os.getpid()}{end}" for end in "ab"]

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True, capture_output=True)

    with ExitStack() as undo:
        for name in names:
            ip(f"netns add {name}")
            undo.callback(ip, f"netns delete {name}")
        ip(f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}")
        for host, name in enumerate(names, 1):
            ip(f"-n {name} address add 192.0.2.{host}/24 dev cable")
            ip(f"-n {name} link set lo up")
            ip(f"-n {name} link set cable up")
            ip(f"-n {name} route add 224.0.0.0/4 dev cable")
        yield [("ip", "netns", "exec", name) for name in names]
