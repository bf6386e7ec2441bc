"""Hosts nodes in this process, from start-up to the last message."""

import inspect
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from rclpy.executors import ExternalShutdownException, ShutdownException, SingleThreadedExecutor
from rclpy.node import Node

from weld_monitor.core.bus import Component
from weld_monitor.core.libraries import short_collections
from weld_monitor.ros.live_bus import LiveBus
from weld_monitor.ros.start import start_context

_log = logging.getLogger("weld_monitor")


class _RosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties a severity to each calling line.
        if record.levelno >= logging.WARNING:
            self._logger.warning(self.format(record))
        else:
            self._logger.info(self.format(record))


def _serve(executor: SingleThreadedExecutor) -> None:
    with suppress(ExternalShutdownException, ShutdownException):
        executor.spin()


class Host:
    """Its first node, `name`, exists from the start. Signals are left to the caller."""

    def __init__(self, name: str, arguments: Sequence[str] = ()) -> None:
        self._context = start_context(arguments)
        self._nodes = {name: Node(name, context=self._context)}
        self._log_handler = _RosLog(self._nodes[name])
        self._executor = SingleThreadedExecutor(context=self._context)
        self._services = threading.Thread(target=_serve, args=(self._executor,), daemon=True)
        self.bus = LiveBus(self._nodes[name])

    def __enter__(self) -> "Host":
        _log.addHandler(self._log_handler)
        _log.setLevel(logging.INFO)
        _log.propagate = False
        return self

    def node(self, name: str) -> Node:
        if name not in self._nodes:
            self._nodes[name] = Node(name, context=self._context, enable_rosout=False)
        return self._nodes[name]

    def add(self, name: str, component: Component, node: str = "") -> None:
        """The component's topics belong to the node of its name, or to `node`."""
        self.bus.place(name, component, self.node(node or name))

    def spin(self, should_stop: Callable[[], bool]) -> None:
        for node in self._nodes.values():
            self._executor.add_node(node)
        self.bus.connect()
        # rclpy's first log line has `inspect` look at every module. That must not stall a weld.
        inspect.getmodule(inspect.currentframe())
        self._services.start()
        with short_collections():
            self.bus.spin(should_stop)

    def __exit__(self, *_: object) -> None:
        self.bus.close(time.monotonic())
        self._executor.shutdown()
        if self._services.is_alive():
            self._services.join()
        _log.removeHandler(self._log_handler)
        _log.setLevel(logging.NOTSET)
        _log.propagate = True
        for node in self._nodes.values():
            node.destroy_node()
        self._context.try_shutdown()
