"""Hosts nodes in this process, from start-up to the last message."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import rclpy
from rclpy.executors import ExternalShutdownException, ShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from weld_monitor.app.graph import dds_profile
from weld_monitor.app.wiring import Setting
from weld_monitor.core.bus import Bus, Component
from weld_monitor.ros.live_bus import LiveBus
from weld_monitor.ros.parameters import read_setting

Builders = Mapping[str, Callable[[Bus, Setting], Component]]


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


@contextmanager
def hosted(builders: Builders, arguments: Sequence[str] = ()) -> Iterator[LiveBus]:
    """A connected bus with a node for each builder. Signals are left to the caller."""
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(dds_profile()))
    context = rclpy.Context()
    rclpy.init(
        args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO
    )
    nodes = {
        name: Node(name, context=context, enable_rosout=not index)
        for index, name in enumerate(builders)
    }
    log, handler = logging.getLogger("weld_monitor"), _RosLog(next(iter(nodes.values())))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    executor = SingleThreadedExecutor(context=context)
    services = threading.Thread(target=_serve, args=(executor,), daemon=True)
    bus = LiveBus(nodes)
    try:
        setting = read_setting(nodes)
        for name, build in builders.items():
            bus.add(name, build(bus, setting))
            executor.add_node(nodes[name])
        bus.connect()
        services.start()
        yield bus
    finally:
        bus.close(time.monotonic())
        executor.shutdown()
        if services.is_alive():
            services.join()
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True
        for node in nodes.values():
            node.destroy_node()
        context.try_shutdown()
