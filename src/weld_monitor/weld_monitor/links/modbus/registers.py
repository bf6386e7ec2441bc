"""The Modbus register map, which docs/controller.md describes."""

import math
from collections.abc import Sequence
from dataclasses import astuple

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.samples import Arc, CellState

MAP_VERSION = 1
CAUSE_AT, CAUSE_REGISTERS = 20, 16
WRITABLE_AT = 100
HEARTBEAT, ARC, JOB, CURRENT, VOLTAGE, FEED, SPEED, ACKNOWLEDGE, INSPECT, PART, _, SEAM = range(12)
WRITABLE_REGISTERS = SEAM + 1
NO_READING = 0xFFFF


def blank_inputs() -> list[int]:
    inputs = [0] * WRITABLE_REGISTERS
    inputs[CURRENT : SPEED + 1] = [NO_READING] * 4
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
        min(round(command.position_mm), 0xFFFF),
        *(round(100 * trim) for trim in astuple(command.trims)),
        command.job,
        controller_heartbeat,
        command.rehearsal,
        command.last_weld,
        command.last_verdict,
    ]
    cause = command.cause.encode("ascii", "replace")[: 2 * CAUSE_REGISTERS] + b"\0"
    values += [0] * (CAUSE_AT - len(values))
    values += [high << 8 | low for high, low in zip(cause[::2], cause[1::2], strict=False)]
    return [int(value) & 0xFFFF for value in values] + [0] * (WRITABLE_AT - len(values))


def to_cell_state(inputs: Sequence[int]) -> CellState:
    def reading(index: int, unit: float) -> float:
        return math.nan if inputs[index] == NO_READING else inputs[index] * unit

    part = inputs[PART] << 16 | inputs[PART + 1]
    return CellState(
        arc=Arc(inputs[ARC]),
        job=inputs[JOB],
        part=str(part or ""),
        seam=str(inputs[SEAM] or ""),
        current_a=reading(CURRENT, 0.1),
        voltage_v=reading(VOLTAGE, 0.01),
        wire_feed_m_min=reading(FEED, 0.01),
        travel_speed_mm_s=reading(SPEED, 0.01),
    )
