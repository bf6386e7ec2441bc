"""Connects the supervisor to its topics, and paces its decisions."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from weld_monitor.core import topics
from weld_monitor.core.bus import PERIOD_S, Answer, Bus, Caller, Component
from weld_monitor.core.decisions import Acknowledgement, Phase, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.text import printable
from weld_monitor.core.topics import Playback, Topic
from weld_monitor.supervisor.causes import STARTING, Cause
from weld_monitor.supervisor.kept_list import KeptList
from weld_monitor.supervisor.latch_file import LatchFile
from weld_monitor.supervisor.machine import Supervisor
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.walls import WallTop

# The senses may take this long to load before their silence is worth a line in the log.
_QUIET_START_S = 2.0
_UNNAMED = Caller(topics.ACKNOWLEDGE_SERVICE, "")
_LONGEST_NAME = 100
_log = logging.getLogger(__name__)


class SupervisorComponent(Component):
    # It catches up with its other inputs between frames, so that a frame's evidence waits for none.
    period_s = PERIOD_S / 2

    def __init__(
        self,
        bus: Bus,
        plans: JobTable[Plan],
        urgent: Sequence[Topic],
        shadow: bool,
        rehearsal: bool,
        latch_path: Path | None,
    ) -> None:
        """Evidence on an `urgent` topic is decided on at once."""
        super().__init__(bus)
        self._latch_file = LatchFile(latch_path) if latch_path and not shadow else None
        latch = self._latch_file.restored if self._latch_file else None
        self._serials = self._walls = None
        if latch_path:
            self._serials = KeptList(Path(f"{latch_path}.parts"), "serials", str)
            self._walls = KeptList(Path(f"{latch_path}.walls"), "walls", WallTop.from_row)
        earlier_parts = self._serials.restored if self._serials else ()
        self.supervisor = Supervisor(plans, shadow, latch, earlier_parts)
        if self._walls and self._walls.restored:
            self.supervisor.walls.restore(self._walls.restored)
        self.supervisor.commands.sender = bus.sender
        self.supervisor.commands.rehearsal = bus.rehearsal
        self._is_cut_short = False
        self.urgent = urgent
        self.inputs[bus.cell_topic] = self.supervisor.on_cell
        for sense in (name for plan in plans.in_use() for name in (*plan.senses, *plan.scanners)):
            topic = topics.evidence_topic(sense)
            self.inputs[topic] = self._on_urgent if topic in urgent else self.supervisor.on_evidence
        if rehearsal:
            self.inputs[topics.PLAYBACK] = self._on_playback
        self.services[topics.ACKNOWLEDGE_SERVICE] = partial(self._acknowledge, _UNNAMED)
        self.services_with_caller[topics.ACKNOWLEDGE_AS_SERVICE] = self._acknowledge
        self.outputs = (
            topics.COMMAND,
            topics.SUMMARY,
            topics.LATEST_SUMMARY,
            topics.PART,
            topics.ACKNOWLEDGEMENTS,
        )
        self._due_s = self._decided_s = -math.inf
        self._first_s = math.inf
        self._logged = ""
        self.command = WeldCommand()

    def _on_urgent(self, evidence: Evidence, now_s: float) -> None:
        self.supervisor.on_evidence(evidence, now_s)
        self._due_s = now_s

    def _on_playback(self, playback: Playback, now_s: float) -> None:
        if playback.holds_whole_weld:
            self.supervisor.expect_whole_weld()
        if playback.ended:
            # Damage that cuts a recording short may show only while it is played.
            header, is_whole = self.bus.header(now_s), playback.holds_whole_weld
            self._announce(*self.supervisor.shut_down(header, is_whole), now_s)

    def _acknowledge(self, caller: Caller, now_s: float) -> Answer:
        accepted, detail = self.supervisor.acknowledge(now_s)
        link, by = (printable(name[:_LONGEST_NAME]) for name in (caller.link, caller.by))
        attempt = Acknowledgement(
            self.bus.header(now_s), link, accepted, detail, self.command.weld, by
        )
        self.bus.publish(topics.ACKNOWLEDGEMENTS, attempt, now_s)
        self._due_s = now_s
        self.tick(now_s)
        return accepted, detail

    def tick(self, now_s: float) -> None:
        rival = self.bus.rival(now_s)
        if now_s >= self._due_s:
            # A little early, so that a wake-up after exactly one period is never passed over.
            self._due_s = now_s + 0.9 * PERIOD_S
            self.supervisor.withheld = self._reason_to_withhold(rival, now_s)
            self._announce(*self.supervisor.decide(now_s, self.bus.header(now_s)), now_s)

    def _reason_to_withhold(self, rival: str, now_s: float) -> Cause | None:
        if rival:
            return Cause("two_senders", f"commands also come from {rival}; end that")
        if self._latch_file is None:
            return None
        self._keep_state(now_s)  # so that not even the first command grants what cannot be kept
        return self._latch_file.fault

    def _keep_state(self, now_s: float) -> None:
        if self._latch_file:
            is_welding = self._is_cut_short or self.command.phase != Phase.IDLE
            self._latch_file.save(self.supervisor.latch, is_welding, now_s)

    def close(self, now_s: float) -> None:
        self._is_cut_short = self.command.phase in (Phase.IGNITION, Phase.MAIN)
        self._announce(*self.supervisor.shut_down(self.bus.header(now_s)), now_s)

    def _announce(
        self, summaries: Sequence[WeldSummary], command: WeldCommand, now_s: float
    ) -> None:
        self.command, self._decided_s = command, now_s
        self.bus.publish(topics.COMMAND, command, now_s)
        for summary in summaries:
            for topic in (topics.SUMMARY, topics.LATEST_SUMMARY):
                self.bus.publish(topic, replace(summary, sender=command.sender), now_s)
            if summary.finished:
                _log.info("weld %d: %s %s", summary.weld, summary.result, printable(summary.reason))
        for part in self.supervisor.parts.take_summaries():
            self.bus.publish(topics.PART, replace(part, sender=command.sender), now_s)
        if self._serials and self._walls:
            self._serials.save(self.supervisor.parts.serials)
            self._walls.save(self.supervisor.walls.tops)
        self._keep_state(now_s)
        self._log_change(now_s)

    def _log_change(self, now_s: float) -> None:
        command = self.command
        self._first_s = min(self._first_s, now_s)
        if now_s - self._first_s < _QUIET_START_S and command.cause in (STARTING, "no_recipe"):
            return
        state = f"permit {command.cause}" if command.permit else f"no permit: {command.reason}"
        if state != self._logged:
            self._logged = state
            _log.info("%s", printable(f"permit {command.reason}" if command.permit else state))

    def describe(self) -> Mapping[str, str]:
        facts = {"action": self.command.action.name.lower(), "recipe": self.supervisor.plan.name}
        if faults := self.supervisor.sensor_faults(self._decided_s):
            facts["error"] = faults
        return facts | ({"warning": self.command.reason} if self.command.cause else {})
