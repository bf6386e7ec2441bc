"""The simulated cell as a node: it welds when permitted, applies trims, and stops when told."""

import itertools
import math
from collections.abc import Sequence

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import COMMAND, Topic
from weld_monitor.core.watchdog import Watchdog
from weld_monitor.sim.cell import STEP_S, SimulatedCell
from weld_monitor.sim.programs import process_of
from weld_monitor.sim.scenarios import PART_SCENARIOS, SCENARIOS, TRANSFERS

_HEARTBEAT_TIMEOUT_S = 0.3
_PAUSE_S = 1.0
_LONGEST_CATCH_UP_S = 1.0


class SimCell(Component):
    period_s = STEP_S

    def __init__(
        self,
        bus: Bus,
        sensors: Sequence[Topic],
        scenarios: str,
        seed: int,
        seconds: float,
        full_size: bool,
        transfer: str = "",
    ) -> None:
        """Each sample goes to all of `sensors` that carry its type."""
        super().__init__(bus)
        self._seconds, self._full_size, self._transfer = seconds, full_size, transfer
        if transfer not in ("", *TRANSFERS):
            raise InputError(f"waveform is '{transfer}': choose from {', '.join(TRANSFERS)}")
        names = [name.strip() for name in scenarios.split(",")]
        known = (*SCENARIOS, *PART_SCENARIOS)
        if not set(names) <= set(known):
            raise InputError(f"scenarios is {names}: choose from {', '.join(known)}")
        self._welds = enumerate(itertools.cycle(names), seed)
        self._watchdog = Watchdog(_HEARTBEAT_TIMEOUT_S, follows_rehearsal=True)
        self.inputs[COMMAND] = self._watchdog.hear
        self.outputs = sensors
        self._due_s = -math.inf
        self._next_weld()

    def _next_weld(self) -> None:
        seed, scenario = next(self._welds)
        process = process_of(scenario, seed, self._seconds)
        self._cell = SimulatedCell(process, seed, self._full_size, transfer=self._transfer)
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
                for topic in self.outputs:
                    if topic.carries is type(sample):
                        self.bus.publish(topic, sample, now_s)
            if self._cell.finished:
                self._next_weld()
