"""Keeps the address space in step with the session, in both directions."""

import asyncio
import secrets
from collections import deque
from collections.abc import Mapping
from datetime import datetime, timezone
from operator import attrgetter
from typing import Any

from asyncua import Server, ua
from asyncua.common.event_objects import BaseEvent

from weld_monitor.core.bus import Answer
from weld_monitor.core.decisions import Verdict, WeldCommand
from weld_monitor.core.plant_results import Result
from weld_monitor.core.session import Button, ControllerSession
from weld_monitor.core.watchdog import is_stand_in
from weld_monitor.links.opcua import model
from weld_monitor.links.opcua.nodes import Nodes, variant
from weld_monitor.samples import Arc

LONGEST_TEXT = 256
_CHECK_S = 0.01
# A connection's requests take turns, so a long call would hold up its heartbeat.
_INSPECTION_WAIT_S = 0.1
_STALE = object()
_SEVERITIES = {Verdict.OK: 100, Verdict.NOT_DECIDABLE: 500, Verdict.NOT_OK: 700}


class Mirror:
    """All but `notify` and `results` belong to the server's thread."""

    def __init__(self, session: ControllerSession, server: Server, nodes: Nodes) -> None:
        self.results: deque[Result] = deque(maxlen=1024)
        self._session, self._server, self._nodes = session, server, nodes
        self._loop, self._news = asyncio.get_running_loop(), asyncio.Event()
        self._command: WeldCommand | None = None
        self._shown: dict[str, Any] = {}
        self._inputs = {name: model.blank(each.kind) for name, each in model.INPUTS.items()}
        self._input_names = {nodes.id(name): name for name in model.INPUTS}
        self._method_names = {nodes.id(name): name for name in model.METHODS}

    def notify(self) -> None:
        self._loop.call_soon_threadsafe(self._news.set)

    async def run(self) -> None:
        while True:
            self._news.clear()
            await self.refresh()
            while self.results:
                await self._announce(self.results.popleft())
            timer = self._loop.call_later(_CHECK_S, self._news.set)
            await self._news.wait()
            timer.cancel()

    async def refresh(self) -> None:
        command = self._session.command()
        if command is self._command:
            return
        self._command, now = command, datetime.now(timezone.utc)
        is_stale = is_stand_in(command)
        variables = list((model.ORDERS | model.FACTS).items())
        # A stop goes out first. A permit goes out last, after Rehearsal and Shadow.
        if command.permit:
            variables.append(variables.pop(0))
        for name, variable in variables:
            is_unknown = is_stale and name in model.FACTS
            value = _STALE if is_unknown else attrgetter(variable.field)(command)
            if name not in self._shown or self._shown[name] != value:
                self._shown[name] = value
                await self._show(name, variable.kind, value, now)

    async def _show(self, name: str, kind: str, value: Any, now: datetime) -> None:
        if value is _STALE:
            content, status = ua.Variant(), ua.StatusCodes.BadNoCommunication
        else:
            content, status = variant(kind, value), ua.StatusCodes.Good
        shown = ua.DataValue(
            content, ua.StatusCode(status), SourceTimestamp=now, ServerTimestamp=now
        )
        await self._server.write_attribute_value(self._nodes.id(name), shown)

    async def _announce(self, result: Result) -> None:
        kind, fields = model.to_event(result, self._session.bus.rehearsal)
        verdict = fields["ResultEvaluation"]
        what = f"weld {fields['Weld']}" if "Weld" in fields else f"part {result.part}".strip()
        prefix = "rehearsal: " if fields["IsSimulated"] else ""
        event = BaseEvent(
            self._nodes.id(model.ROOT), f"{prefix}{what} is {result.result}", _SEVERITIES[verdict]
        )
        event.EventId, event.EventType = secrets.token_bytes(16), self._nodes.id(kind)
        event.SourceName = model.ROOT
        event.Time, event.ReceiveTime = fields["CreationTime"], datetime.now(timezone.utc)
        for name, value in fields.items():
            typed = variant(model.EVENT_FIELDS[kind][name], value)
            event.add_property(name, typed.Value, typed.VariantType)
        # asyncua does not pass an event up to the Server object, where most clients listen.
        for emitter in self._nodes.id(model.ROOT), ua.NodeId(ua.ObjectIds.Server):
            event.emitting_node = emitter
            await self._server.iserver.subscription_service.trigger_event(event)

    def fault_of(self, write: ua.WriteValue) -> int:
        """The status that refuses a write, or 0."""
        name = self._input_names.get(write.NodeId)
        if name is None or write.AttributeId != ua.AttributeIds.Value:
            return ua.StatusCodes.BadNotWritable
        given, status, kind = write.Value.Value, write.Value.StatusCode, model.INPUTS[name].kind
        if write.IndexRange or (status and not status.is_good()):
            return ua.StatusCodes.BadWriteNotSupported
        wanted = variant(kind, model.blank(kind)).VariantType
        if given is None or given.VariantType != wanted or isinstance(given.Value, list):
            return ua.StatusCodes.BadTypeMismatch
        if kind == "ArcEnum" and given.Value not in list(Arc):
            return ua.StatusCodes.BadOutOfRange
        if kind == "String" and len(given.Value or "") > LONGEST_TEXT:
            return ua.StatusCodes.BadOutOfRange
        return ua.StatusCodes.Good

    def take(self, writes: list[ua.WriteValue], by: str, buttons: Mapping[str, Button]) -> None:
        """The writes of one request count together."""
        written = {self._input_names[write.NodeId]: write.Value.Value.Value for write in writes}
        # OPC UA has a null text as well as an empty one.
        self._inputs |= {name: "" if value is None else value for name, value in written.items()}
        self._session.report(self._inputs[model.HEARTBEAT], model.to_cell_state(self._inputs))
        if buttons[model.ACKNOWLEDGE].is_pressed(written.get(model.ACKNOWLEDGE)):
            self._session.acknowledge(by)
        if buttons[model.INSPECT].is_pressed(written.get(model.INSPECT)):
            self._session.inspect()

    async def call(self, request: ua.CallMethodRequest, by: str) -> ua.CallMethodResult:
        name = self._method_names.get(request.MethodId)
        if name is None or request.ObjectId != self._nodes.id(model.ROOT):
            return ua.CallMethodResult(ua.StatusCode(ua.StatusCodes.BadMethodInvalid))
        if request.InputArguments:
            return ua.CallMethodResult(ua.StatusCode(ua.StatusCodes.BadTooManyArguments))
        if name == "Acknowledge":
            return _outcome(await asyncio.wrap_future(self._session.acknowledge(by)))
        answer = asyncio.wrap_future(self._session.inspect())
        await asyncio.wait([answer], timeout=_INSPECTION_WAIT_S)
        if answer.done():
            return _outcome(answer.result())
        under_way = True, "asked for; the verdict follows in LastVerdict"
        return _outcome(under_way, ua.StatusCodes.GoodCompletesAsynchronously)


def _outcome(answer: Answer, status: int = ua.StatusCodes.Good) -> ua.CallMethodResult:
    outputs = [variant("Boolean", answer[0]), variant("String", answer[1])]
    return ua.CallMethodResult(ua.StatusCode(status), OutputArguments=outputs)
