"""What a power source reports: weld_msgs/CellState and weld_msgs/WaveformChunk."""

import math
from dataclasses import fields
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr
from weld_monitor.samples import WAVEFORM_RATES_HZ, Arc, CellState, Waveform

CELL_STATE = "weld_msgs/msg/CellState"
WAVEFORM_CHUNK = "weld_msgs/msg/WaveformChunk"
_LONGEST_CHUNK_S = 1.0
_CELL_FIELDS = [field.name for field in fields(CellState)]


def cell_from_message(message: Any) -> CellState:
    values = {name: getattr(message, name) for name in _CELL_FIELDS}
    values["header"], values["arc"] = cdr.header_from(message.header), Arc(message.arc)
    # A publisher that knows no gas flow leaves it at zero.
    if message.gas_flow_l_min == 0 and not message.has_gas_flow:
        values["gas_flow_l_min"] = math.nan
    if not message.has_position:
        values |= dict.fromkeys(("x_mm", "y_mm", "z_mm"), math.nan)
    return CellState(**values)


def waveform_from_chunk(chunk: Any) -> Waveform:
    lowest_hz, highest_hz = WAVEFORM_RATES_HZ
    if not lowest_hz <= chunk.rate_hz <= highest_hz:
        raise InputError(
            f"a waveform has {chunk.rate_hz:g} samples a second: set rate_hz to {lowest_hz} to "
            f"{highest_hz}, and send slower readings as the cell's state"
        )
    counts = {len(chunk.current_a), len(chunk.voltage_v)} - {0}
    if len(counts) != 1:
        raise InputError(
            f"a waveform has {len(chunk.current_a)} currents and {len(chunk.voltage_v)} voltages: "
            "send as many of each, or only one of the two"
        )
    waveform = Waveform(
        cdr.header_from(chunk.header), chunk.rate_hz, chunk.current_a, chunk.voltage_v
    )
    if waveform.duration_s > _LONGEST_CHUNK_S:
        raise InputError(
            f"a chunk of the waveform lasts {waveform.duration_s:.3g} s, and "
            f"{_LONGEST_CHUNK_S:g} s is the most: send one every 10 to 50 ms"
        )
    return waveform
