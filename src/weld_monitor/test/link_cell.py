"""A bus with one link on it, and a script in place of the supervisor."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import Action, PartSummary, PartWeld, WeldCommand, WeldSummary
from weld_monitor.samples import Header

PERMIT = WeldCommand(permit=True, action=Action.CONTINUE, sender="live")


def weld(number, **fields):
    whole = WeldSummary(
        Header(time.time_ns()), number, 7, "SN-1", "root", False, True, "ok", "", 2, 20
    )
    return replace(whole, **{"sender": "live", **fields})


def part(*numbers, **fields):
    welds = tuple(PartWeld(number, "root", "ok", "", 0) for number in numbers)
    whole = PartSummary(Header(time.time_ns()), "SN-1", 7, False, True, "ok", "", welds, (), ())
    return replace(whole, **{"sender": "live", **fields})


class LinkCell(Bus):
    """Sends each of `commands` 100 times a second."""

    def __init__(self, build, rehearsal=False):
        super().__init__()
        self.rehearsal, self.commands, self.calls, self.states = rehearsal, [], [], []
        self.answer = True, "done"
        self.link = build(self)
        self.add("link", self.link)
        listener = Component(self)
        listener.inputs[topics.CELL_STATE] = lambda state, _: self.states.append(state)
        self.add("listener", listener)
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        heartbeat = 0
        while not self._ended.wait(0.01):
            heartbeat += 1
            with self._lock:
                for command in self.commands:
                    stamped = replace(command, header=Header(time.time_ns()), heartbeat=heartbeat)
                    self.publish(topics.COMMAND, stamped, time.monotonic())
                self.tick(time.monotonic())
        self.close(time.monotonic())

    def call(self, service, caller=None):
        self.calls.append((service, caller))
        future = Future()
        if self.answer:
            future.set_result(self.answer)
        return future

    def give(self, *results):
        with self._lock:
            for result in results:
                topic = topics.PART if isinstance(result, PartSummary) else topics.SUMMARY
                self.publish(topic, result, time.monotonic())

    def end(self):
        self._ended.set()
        self._thread.join()
