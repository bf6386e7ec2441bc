"""The recipe's `cell` section."""

import re
from typing import Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from weld_monitor.core.credentials import Login
from weld_monitor.core.settings import Resource, Section
from weld_monitor.core.topics import CELL_STATE
from weld_monitor.sensors.cell.quantities import FLAGS, SIGNAL_NAMES, SignalName, unit_factor

TRANSFORMS_TOPIC = "/tf"
_TOPIC_NAME = r"^(/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*)?$"
# A position may name a field, column or node for each of x, y and z.
Names = str | list[str]
_ADDRESS = re.compile(r"opc\.tcp://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?(/[^@\s]*)?")


def _check_address(address: str) -> None:
    """For a whole section's validator, whose message does not repeat a password in the value."""
    if not _ADDRESS.fullmatch(address):
        raise ValueError(
            "give an address like opc.tcp://192.168.0.2:4840; a login goes in cell.opcua_servers"
        )


class OpcUaServer(Login):
    """How to reach a server that `cell.signals` names, if it needs more than its address."""

    address: str
    """As in the signals' `opcua`."""
    certificate: Resource = ""
    """The server's certificate, in DER or PEM form. With it, the connection is encrypted."""
    allow_plain_login: bool = False
    """Whether to log in without encryption, so that others on the network may get the password."""
    timeout_s: float = Field(0.5, gt=0, le=60)
    """The longest silence of the server, unless three of its keep-alive periods are longer."""

    @model_validator(mode="after")
    def _keeps_its_password(self) -> "OpcUaServer":
        _check_address(self.address)
        if self.user and not (self.certificate or self.allow_plain_login):
            raise ValueError("a login needs the server's certificate, or allow_plain_login: true")
        return self


class Signal(Section):
    """Where one part of the cell's state comes from."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    topic: str = Field("", max_length=240)
    """A ROS topic of any type."""
    field: Names = ""
    """The field of its messages, such as pose.position or values[2]."""
    frame: str = ""
    """For the position: the torch's frame in /tf."""
    relative_to: str = ""
    """The frame that the position counts from. In /tf it defaults to the root of the tree."""
    column: Names = ""
    """The title of a log's column."""
    opcua: str = ""
    """The address of an OPC UA server."""
    node: Names = ""
    """The id of one of its variables."""
    unit: str = ""
    """The source's unit, if it is not the usual one."""
    on_values: list[bool | int | str] = Field([], max_length=100)
    """For arc and scan: the values that mean on, if those are not true and 1."""
    sent: Literal["steadily", "on_change", "while_welding"] | None = None
    """When the source sends. Without it, that is learnt from how the messages come."""
    timeout_s: float | None = Field(None, gt=0, le=60)
    """The longest silence of a source that should be sending."""

    @property
    def parts(self) -> list[str]:
        """Its fields, columns or nodes."""
        names = self.field or self.column or self.node
        return [names] if isinstance(names, str) else names

    @property
    def source_topic(self) -> str:
        return self.topic or (TRANSFORMS_TOPIC if self.frame else "")

    @field_validator("topic")
    @classmethod
    def _is_topic_name(cls, topic: str) -> str:
        if not re.fullmatch(_TOPIC_NAME, topic):
            raise ValueError("give a topic's name, such as /welder/current")
        if topic == CELL_STATE.name:
            raise ValueError("that topic is read anyway: leave this signal out")
        return topic

    @model_validator(mode="after")
    def _has_one_source(self) -> "Signal":
        sources = [self.source_topic, self.column, self.opcua]
        if sum(map(bool, sources)) != 1:
            raise ValueError("give one source: topic and field, frame, column, or opcua and node")
        if bool(self.opcua) != bool(self.node):
            raise ValueError("opcua and node go together: give the server's address and a node id")
        if self.opcua:
            _check_address(self.opcua)
        if self.field and (self.frame or not self.topic):
            raise ValueError("a field goes with a topic and no frame: keep one source")
        return self


class CellSettings(Section):
    """The cell controller's state messages."""

    required: bool = False
    """Whether to withhold the permit until the first one. Losing them is always a fault."""
    timeout_s: float = Field(0.3, gt=0, le=60)
    """The longest silence that is not a fault."""
    signals: dict[SignalName, Signal] = {}
    """The source of each signal that does not come in weld/cell_state or a log's usual column."""
    opcua_servers: list[OpcUaServer] = Field([], max_length=16)
    """The login and certificate of each OPC UA server that needs them."""

    @model_validator(mode="after")
    def _servers_are_used(self) -> "CellSettings":
        used = {signal.opcua for signal in self.signals.values()}
        for server in self.opcua_servers:
            if server.address not in used:
                raise ValueError(f"no signal comes from {server.address}: spell it as they do")
        return self

    @property
    def live_signals(self) -> dict[SignalName, Signal]:
        """Those that come from a topic or a server."""
        return {name: signal for name, signal in self.signals.items() if not signal.column}

    @field_validator("signals", mode="before")
    @classmethod
    def _in_lower_case(cls, signals: object) -> object:
        if not isinstance(signals, dict):
            return signals
        named = {str(name).lower(): signal for name, signal in signals.items()}
        for name in named.keys() - set(SIGNAL_NAMES):
            raise ValueError(f"'{name[:40]}' is no signal: use {', '.join(SIGNAL_NAMES)}")
        return named

    @field_validator("signals")
    @classmethod
    def _suit_their_signals(cls, signals: dict[SignalName, Signal]) -> dict[SignalName, Signal]:
        for name, signal in signals.items():
            unit_factor(name, signal.unit)
            most = 3 if name == "position" else 1
            if len(signal.parts) > most:
                raise ValueError(f"{name} lists {len(signal.parts)} names: give at most {most}")
            if name != "position" and (signal.frame or signal.relative_to):
                raise ValueError(f"{name} has a frame, which only position takes: give a field")
            if name not in FLAGS and signal.on_values:
                raise ValueError(f"{name} has on_values, which only arc and scan take: remove them")
        return signals
