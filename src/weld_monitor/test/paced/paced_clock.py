"""A clock for the node tests that waits for the slowest process.

The monitor rightly distrusts a weld during which it fell behind, so on a busy machine the real
clock would decide the tests' verdicts. This one runs in real time while all processes keep up, and
stands still while one does not. A frozen or killed process is not waited for. The benchmarks, which
measure time, keep the real clock.
"""

# ruff: noqa: PTH123, PTH208 (pathlib is too slow for a hundred looks a second)

import math
import mmap
import os
import threading
import time

FOLDER_VARIABLE = "WELD_TEST_CLOCK"
# How far the clock may run ahead of a process. Sender and receiver together then fall behind by
# fewer frames than the receiver queues.
_LEAD_S = 0.02
_TICK_S = 0.01
# The processes of a test run that was killed need a moving clock to end.
_ABANDONED_S = 60.0
_CEILING, _LOST = 0, 1
_real_monotonic, _real_time_ns, _real_sleep = time.monotonic, time.time_ns, time.sleep
_real_wait = threading.Event.wait


def _shared_numbers(path, count):
    with path.open("a+b") as file:
        file.truncate(8 * count)
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("d")


class Clock:
    """The same in every process: real time less what was lost in waiting, up to a ceiling."""

    def __init__(self, folder):
        self.numbers = _shared_numbers(folder / "clock", 2)
        self._epoch_ns = _real_time_ns() - time.monotonic_ns()

    def monotonic(self):
        ceiling_s, lost_s = self.numbers[_CEILING], self.numbers[_LOST]
        now_s = _real_monotonic() - lost_s
        return now_s if now_s > ceiling_s + _ABANDONED_S else min(now_s, ceiling_s)

    def is_standing(self):
        return self.monotonic() == self.numbers[_CEILING]

    def time_ns(self):
        return self._epoch_ns + round(self.monotonic() * 1e9)

    def sleep(self, seconds):
        until_s = self.monotonic() + seconds
        _real_sleep(seconds)
        while (left_s := until_s - self.monotonic()) > 0:
            _real_sleep(max(left_s, _TICK_S))

    def wait(self, event, timeout):
        if timeout is None:
            return _real_wait(event)
        until_s = self.monotonic() + timeout
        while (left_s := until_s - self.monotonic()) > 0 and not event.is_set():
            _real_wait(event, max(left_s, _TICK_S))
        return event.is_set()

    def install(self, replace=setattr):
        replace(time, "monotonic", self.monotonic)
        replace(time, "time_ns", self.time_ns)
        replace(time, "time", lambda: self.time_ns() / 1e9)
        replace(time, "sleep", self.sleep)
        replace(threading.Event, "wait", lambda event, timeout=None: self.wait(event, timeout))


class Follower:
    """A process that the clock waits for. A bus says when its next pass is due."""

    def __init__(self, folder):
        self.clock = Clock(folder)
        self._due = _shared_numbers(folder / str(os.getpid()), 1)
        self._due[0] = 0.0

    def report_passes(self, bus_class):
        run_pass, spin = bus_class._pass, bus_class.spin

        def reported_pass(bus):
            started_s = time.monotonic()
            run_pass(bus)
            if any(inlet.queue for inlet in bus._inlets):
                return
            self._due[0] = started_s + min(each.period_s for each in bus.components.values())
            if self.clock.is_standing() and self._due[0] > time.monotonic():
                _real_sleep(2 * _TICK_S)  # leaves the processor to the one that is behind

        def reported_spin(bus, should_stop):
            try:
                spin(bus, should_stop)
            finally:
                self._due[0] = 0.0

        bus_class._pass, bus_class.spin = reported_pass, reported_spin


def _state(pid):
    """The kernel's letter for it: R runs, D waits for the disk, S sleeps, T is frozen."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            return file.read(200).rpartition(b") ")[2][:1].decode()
    except OSError:
        return "X"


class Pacer:
    """Moves the clock on, from the test's process. So the clock waits for that one too."""

    def __init__(self, folder):
        self._folder, self.clock = folder, Clock(folder)
        self._dues, self._rested_s = {}, {}
        self._is_running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.clock.numbers[_CEILING] = _real_monotonic()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_running = False
        self._thread.join()
        self.clock.numbers[_CEILING] = math.inf

    def _run(self):
        while self._is_running:
            _real_sleep(_TICK_S)
            self._advance()

    def _advance(self):
        numbers, now_s = self.clock.numbers, self.clock.monotonic()
        for pid in os.listdir(self._folder):
            if pid.isdigit() and pid not in self._dues:
                self._dues[pid], self._rested_s[pid] = _shared_numbers(self._folder / pid, 1), now_s
        slowest_s = min([now_s, *(self._has_reached(pid, now_s) for pid in list(self._dues))])
        numbers[_LOST] = max(numbers[_LOST], _real_monotonic() - numbers[_CEILING])
        numbers[_CEILING] = max(numbers[_CEILING], slowest_s + _LEAD_S)

    def _has_reached(self, pid, now_s):
        due_s = self._dues[pid][0]
        if due_s > now_s:
            self._rested_s[pid] = now_s
            return now_s
        state = _state(pid)
        if due_s and state in ("R", "D", "S"):
            return due_s
        # With no bus at work, as at its start, it is behind for as long as it is busy.
        if state not in ("R", "D"):
            self._rested_s[pid] = now_s
        if state in ("X", "Z"):
            del self._dues[pid]
            (self._folder / pid).unlink()
        return self._rested_s[pid]
