"""Tells an MES of each weld, part and stop, and of the monitor's state."""

import logging
import math
import socket
import sqlite3
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from weld_monitor.core import paths, topics
from weld_monitor.core.bus import PERIOD_S, Bus
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.plant_results import ResultGate
from weld_monitor.core.session import ControllerSession
from weld_monitor.core.specs import LinkPlace
from weld_monitor.core.text import printable
from weld_monitor.core.watchdog import is_stand_in
from weld_monitor.links.mqtt import payloads
from weld_monitor.links.mqtt.broker import Broker
from weld_monitor.links.mqtt.outbox import MOST_WAITING, Outbox
from weld_monitor.links.mqtt.payloads import Letter
from weld_monitor.links.mqtt.settings import MqttSettings

RETRY_S = 5.0
# Nothing welds by this link, so a short silence need not show in the state.
_TIMEOUT_S = 1.0
_MOST_UNANSWERED = 20
_MOST_UNSAVED = 10_000
_log = logging.getLogger(__name__)


class MqttLink(ControllerSession):
    period_s = PERIOD_S

    def __init__(self, bus: Bus, settings: MqttSettings, place: LinkPlace) -> None:
        super().__init__(bus, "mqtt", _TIMEOUT_S)
        self.urgent = self.calls = ()
        self._topic = settings.topic or f"weld-monitor/{socket.gethostname()}/{place.cell}"
        folder = paths.home() / "outboxes"
        if bus.rehearsal:
            self._topic, folder = f"rehearsal/{self._topic}", folder / "rehearsals"
        self._file = folder / f"{quote(place.cell, '')}-{place.section}.sqlite"
        offline = payloads.state(None, bus.rehearsal)
        self._broker = Broker(settings, place.section, self._topic, offline)
        self._gate = ResultGate()
        for topic in topics.SUMMARY, topics.PART:
            self.inputs[replace(topic, flow=topics.Flow.BACKLOG)] = self._gate.offer
        self._outbox: Outbox | None = None
        self._unsaved: deque[Letter] = deque(maxlen=_MOST_UNSAVED)
        self._unanswered: dict[int, str] = {}
        self._delivered: list[str] = []
        self._sender: str | None = None
        self._shown = 0, ""
        self._disk_retry_s = self._send_retry_s = -math.inf
        self._disk_trouble = self._refusal = self._logged = ""
        self._has_started = False

    def tick(self, now_s: float) -> None:
        if not self._has_started:
            self._has_started = True
            self._broker.start()
        command = self.command()
        for result in self._gate.release(command, now_s):
            self._unsaved += payloads.letters(result, self.bus.rehearsal)
        self._take_answers(now_s)
        if now_s >= self._disk_retry_s:
            self._keep(command, now_s)
        if self._broker.is_connected:
            self._show(command)
            if now_s >= self._send_retry_s:
                self._send()
        if (trouble := self._trouble()) != self._logged:
            self._logged = trouble
            _log.warning("%s", printable(trouble or "results reach the MQTT broker again"))

    def _take_answers(self, now_s: float) -> None:
        while self._broker.answers:
            number, refusal = self._broker.answers.popleft()
            if (letter_id := self._unanswered.pop(number, None)) is None:
                continue  # a state
            self._refusal = refusal
            if refusal:
                self._send_retry_s = now_s + RETRY_S
            else:
                self._delivered.append(letter_id)

    def _keep(self, command: WeldCommand, now_s: float) -> None:
        try:
            self._outbox = outbox = self._outbox or Outbox(self._file)
            if self._unsaved:
                outbox.put(self._unsaved)
                self._unsaved.clear()
            if self._delivered:
                outbox.mark_sent(self._delivered)
                self._delivered.clear()
            if not is_stand_in(command) and command.sender != self._sender:
                outbox.release_drafts(command.sender)
                self._sender = command.sender
            self._disk_trouble = ""
        except (OSError, sqlite3.Error) as error:
            self._disk_retry_s = now_s + RETRY_S
            self._disk_trouble = (
                f"results cannot be kept in {self._file} ({error}), and wait in memory: free "
                "some space, or move that file away if it is damaged"
            )

    def _send(self) -> None:
        if self._disk_trouble or not (self._outbox and self._outbox.waiting):
            return
        if len(self._unanswered) < _MOST_UNANSWERED:
            under_way = set(self._unanswered.values())
            for letter in self._outbox.oldest(_MOST_UNANSWERED):
                if letter.id not in under_way:
                    self._unanswered[self._broker.send(letter.kind, letter.body)] = letter.id

    def _show(self, command: WeldCommand) -> None:
        shown = self._broker.connections, payloads.state(command, self.bus.rehearsal)
        if shown != self._shown:
            self._shown = shown
            self._broker.show_state(shown[1])

    def _trouble(self) -> str:
        if self._disk_trouble:
            return self._disk_trouble
        if self._outbox and self._outbox.waiting >= MOST_WAITING:
            return f"{MOST_WAITING} results wait, and the oldest give way: restore the broker"
        if self._refusal and not self._broker.trouble:
            return f"the broker says '{self._refusal}' to results: let it accept {self._topic}/#"
        return self._broker.trouble

    def describe(self) -> Mapping[str, str]:
        facts = {"broker": self._broker.address, "topic": self._topic}
        if self._outbox:
            facts |= {"waiting": str(self._outbox.waiting), "lost": str(self._outbox.lost)}
        if trouble := self._trouble():
            facts["error" if self._disk_trouble else "warning"] = trouble
        return facts

    def close(self, now_s: float) -> None:
        if not self._has_started:
            return
        self._disk_retry_s = -math.inf
        self.tick(now_s)
        self._broker.close()
        self._take_answers(now_s)
        self._keep(self.command(), now_s)
        if self._outbox:
            self._outbox.close()
