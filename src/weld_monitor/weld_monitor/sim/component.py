"""The simulated cell as a node: it welds when permitted, applies trims, and stops when told."""

import itertools
import math

from weld_monitor.app.wiring import Setting
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import COMMAND, sensor_topics
from weld_monitor.core.watchdog import Watchdog
from weld_monitor.sim.cell import STEP_S, SimulatedCell
from weld_monitor.sim.process import WeldProcess
from weld_monitor.sim.scenarios import SCENARIOS

_HEARTBEAT_TIMEOUT_S = 0.3
_PAUSE_S = 1.0
_LONGEST_CATCH_UP_S = 1.0


class SimCell(Component):
    period_s = STEP_S

    def __init__(self, bus: Bus, setting: Setting) -> None:
        super().__init__(bus)
        self._given = setting.parameters
        scenarios = [name.strip() for name in self._given["scenarios"].split(",")]
        if not set(scenarios) <= set(SCENARIOS):
            raise InputError(f"scenarios is {scenarios}: choose from {', '.join(SCENARIOS)}")
        self._welds = enumerate(itertools.cycle(scenarios), self._given["seed"])
        self._topics = sensor_topics(setting.book.base)
        self._watchdog = Watchdog(_HEARTBEAT_TIMEOUT_S)
        self.inputs[COMMAND] = self._watchdog.hear
        self.outputs = list(self._topics.values())
        self._due_s = -math.inf
        self._next_weld()

    def _next_weld(self) -> None:
        seed, scenario = next(self._welds)
        process = WeldProcess(scenario, seed, self._given["seconds"])
        self._cell = SimulatedCell(process, seed, self._given["full_size"])
        self._permitted_s = 0.0

    def tick(self, now_s: float) -> None:
        if now_s - self._due_s > _LONGEST_CATCH_UP_S:
            self._due_s = now_s
        clock_offset_ns = self.bus.header(now_s).stamp_ns - round(now_s * 1e9)
        command = self._watchdog.command(now_s)
        while self._due_s <= now_s:
            self._due_s += STEP_S
            waiting = self._permitted_s < _PAUSE_S
            if waiting:
                self._permitted_s = self._permitted_s + STEP_S if command.permit else 0.0
            stamp_ns = clock_offset_ns + round((self._due_s - STEP_S) * 1e9)
            for sample in self._cell.step(stamp_ns, command.trims, not command.permit, waiting):
                self.bus.publish(self._topics[type(sample)], sample, now_s)
            if self._cell.finished:
                self._next_weld()
