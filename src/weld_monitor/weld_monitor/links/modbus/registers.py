"""The Modbus map, which docs/modbus.md describes."""

import math
import struct
import zlib
from collections.abc import Sequence

from weld_monitor.core.decisions import Action, Phase, Verdict, WeldCommand
from weld_monitor.samples import Arc, CellState

MAP_VERSION = 1
CAUSE_REGISTERS, PART_REGISTERS, SEAM_REGISTERS = 16, 32, 16
# The registers and coils that a controller writes count from here.
WRITABLE_AT = 100
HEARTBEAT, ARC, JOB, CURRENT, VOLTAGE, FEED, SPEED, ACKNOWLEDGE, INSPECT, PART, _, SEAM = range(12)
PART_TEXT = SEAM + 1
SEAM_TEXT = PART_TEXT + PART_REGISTERS
GAS_FLOW = SEAM_TEXT + SEAM_REGISTERS
SCAN = GAS_FLOW + 1
WRITABLE_REGISTERS = SCAN + 1
# Each coil stands for a register, and for these values of it when off and on.
COILS = (
    (HEARTBEAT, 0, 1),
    (ARC, Arc.OFF, Arc.ON),
    (ACKNOWLEDGE, 0, 1),
    (INSPECT, 0, 1),
    (SCAN, 0, 1),
)
NO_READING = 0xFFFF
_LOWEST_SIGNED = 0x8000
_BLINK_NS = 100_000_000


def blank_inputs() -> list[int]:
    inputs = [0] * WRITABLE_REGISTERS
    for at in CURRENT, VOLTAGE, FEED, SPEED, GAS_FLOW:
        inputs[at] = NO_READING
    return inputs


def from_command(command: WeldCommand, controller_heartbeat: int) -> list[int]:
    """Registers 0 to 99."""
    values = [
        MAP_VERSION,
        command.heartbeat,
        command.permit,
        command.action,
        command.latched,
        command.shadow,
        command.phase,
        command.weld,
        command.verdict,
        _clamped(command.position_mm, 0, 0xFFFF),
        *(_clamped(100 * trim, -0x7FFF, 0x7FFF) for trim in command.trims.values()),
        command.job,
        controller_heartbeat,
        command.rehearsal,
        command.last_weld,
        command.last_verdict,
        *_from_text(command.cause.encode("ascii", "replace"), CAUSE_REGISTERS),
        command.last_part_verdict,
        command.part_verdicts,
        *divmod(zlib.crc32(command.sender.encode()), 0x10000),
        *_from_text(command.last_part.encode(), PART_REGISTERS),
    ]
    return [int(value) & 0xFFFF for value in values] + [0] * (WRITABLE_AT - len(values))


def bits_from_command(command: WeldCommand) -> list[bool]:
    """Bits 0 to 99."""
    verdicts = Verdict.OK, Verdict.NOT_OK, Verdict.NOT_DECIDABLE
    bits = [
        command.permit,
        # The counter's lowest bit could look the same at every poll.
        command.header.stamp_ns // _BLINK_NS % 2 == 1,
        command.latched,
        command.shadow,
        command.rehearsal,
        command.action == Action.ADJUST,
        command.phase != Phase.IDLE,
        *(command.last_verdict == verdict for verdict in verdicts),
        *(command.last_part_verdict == verdict for verdict in verdicts),
    ]
    return bits + [False] * (WRITABLE_AT - len(bits))


def to_cell_state(inputs: Sequence[int]) -> CellState:
    number = inputs[PART] << 16 | inputs[PART + 1]
    return CellState(
        arc=Arc(inputs[ARC]),
        job=inputs[JOB],
        part=_to_text(inputs[PART_TEXT:SEAM_TEXT]) or str(number or ""),
        seam=_to_text(inputs[SEAM_TEXT:GAS_FLOW]) or str(inputs[SEAM] or ""),
        current_a=0.1 * _signed(inputs[CURRENT]),
        voltage_v=0.01 * _signed(inputs[VOLTAGE]),
        wire_feed_m_min=0.01 * _signed(inputs[FEED]),
        travel_speed_mm_s=0.01 * _signed(inputs[SPEED]),
        gas_flow_l_min=0.01 * _signed(inputs[GAS_FLOW]),
        scan=bool(inputs[SCAN]),
    )


def _clamped(value: float, low: int, high: int) -> int:
    return round(min(max(value, low), high)) if math.isfinite(value) else 0


def _signed(value: int) -> float:
    if value in (NO_READING, _LOWEST_SIGNED):
        return math.nan
    return value - 0x10000 if value > _LOWEST_SIGNED else value


def _from_text(text: bytes, registers: int) -> Sequence[int]:
    return struct.unpack(f">{registers}H", text[: 2 * registers].ljust(2 * registers, b"\0"))


def _to_text(values: Sequence[int]) -> str:
    """Bytes that are no UTF-8 are spelt out, so that two serial numbers never become one."""
    text = struct.pack(f">{len(values)}H", *values).partition(b"\0")[0]
    return text.decode(errors="backslashreplace").strip()
