"""Carries samples between the components of one process, without copying them."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Event
from typing import Any

from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.text import printable
from weld_monitor.core.topics import CELL_STATE, Topic
from weld_monitor.samples import Header

PERIOD_S = 0.025
Handler = Callable[[Any, float], None]
# Whether a service did what was asked, and a line for people.
Answer = tuple[bool, str]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    """Who asks for a service, and through which link."""

    link: str
    by: str


@dataclass(slots=True)
class Tally:
    """What one component has done with one topic since the start."""

    handled: int = 0
    dropped: int = 0
    busy_s: float = 0.0
    longest_s: float = 0.0
    last_error: str = ""


class Component:
    """The ROS-free part of a node. Handlers take a sample and its arrival time."""

    period_s = PERIOD_S

    def __init__(self, bus: "Bus") -> None:
        self.bus = bus
        self.inputs: dict[Topic, Handler] = {}
        self.outputs: Sequence[Topic] = ()
        # The inputs that wake the process. The others wait for it, which saves many wake-ups.
        self.urgent: Sequence[Topic] = ()
        # The inputs of which it needs only the newest message. The others may be skipped.
        self.needs_only_newest: Collection[Topic] = ()
        self.services: dict[str, Callable[[float], Answer]] = {}
        self.services_with_caller: dict[str, Callable[[Caller, float], Answer]] = {}
        self.calls: Sequence[str] = ()
        # Devices and files, each read by a thread of its own until the event is set.
        self.sources: dict[Topic, Callable[[Event], Iterable[Any]]] = {}
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.finished = False

    def tick(self, now_s: float) -> None:
        """Called after each batch of inputs, and at least every `period_s`."""

    def wants(self, topic: Topic, now_s: float) -> bool:
        """An input that nobody wants just now is not subscribed to, so nothing is sent for it."""
        return True

    def describe(self) -> Mapping[str, str]:
        """Facts for /diagnostics. An "error" or a "warning" among them sets the level."""
        return {}

    def close(self, now_s: float) -> None:
        pass

    def drop(self, topic: Topic, error: Exception, count: int = 1) -> None:
        tally = self.tallies[topic.name]
        tally.dropped += count
        if not tally.last_error:
            trace = None if isinstance(error, InputError) else error
            _log.warning("dropping from %s: %s", topic.name, printable(str(error)), exc_info=trace)
        tally.last_error = str(error) or type(error).__name__


class Bus:
    """Replay uses it as it is; the live nodes' bus also reaches DDS."""

    survives: type[Exception] = InputError
    # Who speaks in this process's commands, and whether its cell is simulated or recorded.
    sender = ""
    rehearsal = False
    # Where the cell's state is heard. A controller or a link always sends it on CELL_STATE.
    cell_topic = CELL_STATE

    def __init__(self, epoch_ns: int = 0) -> None:
        self._epoch_ns = epoch_ns
        self._nested_s = 0.0
        self.components: dict[str, Component] = {}
        self.listeners: dict[str, list[tuple[Component, Handler]]] = defaultdict(list)
        # Takes the bytes of the topics in `recorded`, for a bag.
        self.tap: Callable[[str, str, bytes, float], None] | None = None
        self.recorded: Collection[Topic] = ()

    def add(self, name: str, component: Component) -> None:
        self.components[name] = component
        for topic, handler in component.inputs.items():
            self.listeners[topic.name].append((component, handler))

    def header(self, now_s: float) -> Header:
        """The wall clock, for stamping what is published at `now_s`."""
        return Header(self._epoch_ns + round(now_s * 1e9))

    def is_watched(self, topic: Topic) -> bool:
        """Whether another process subscribes."""
        return False

    def is_published(self, topic: Topic) -> bool:
        """Whether another process has a publisher for it."""
        return False

    def rival(self, now_s: float) -> str:
        """Who else has lately sent commands to this cell, or nothing."""
        return ""

    def call(self, service: str, caller: Caller | None = None) -> Future[Answer]:
        """Asks for one of the services in a component's `calls`. Cancel the future to give up."""
        raise NotImplementedError

    def publish(self, topic: Topic, item: Any, now_s: float) -> None:
        self.deliver(topic, item, now_s)

    def deliver(self, topic: Topic, item: Any, now_s: float) -> None:
        for component, handler in self.listeners[topic.name]:
            outer_s, self._nested_s = self._nested_s, 0.0
            started = time.perf_counter()
            try:
                handler(item, now_s)
            except EngineError:
                raise
            except self.survives as error:
                component.drop(topic, error)
            elapsed_s = time.perf_counter() - started
            tally, own_s = component.tallies[topic.name], elapsed_s - self._nested_s
            tally.handled += 1
            tally.busy_s += own_s
            if own_s > tally.longest_s:
                tally.longest_s = own_s
            self._nested_s = outer_s + elapsed_s

    def tick(self, now_s: float) -> None:
        for component in self.components.values():
            component.tick(now_s)

    def close(self, now_s: float) -> None:
        for component in self.components.values():
            component.close(now_s)
