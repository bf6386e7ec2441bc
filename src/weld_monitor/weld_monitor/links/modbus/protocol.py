"""Answers one request, as the "MODBUS Application Protocol Specification V1.1b3" orders it.

It checks the function, then the quantity, then the address. A refused request changes nothing.
"""

import struct
from collections.abc import Sequence
from typing import Protocol

ILLEGAL_FUNCTION, ILLEGAL_ADDRESS, ILLEGAL_VALUE = 1, 2, 3
_READ_BITS, _READ_REGISTERS = (1, 2), (3, 4)
_WRITE_COIL, _WRITE_REGISTER, _WRITE_COILS, _WRITE_REGISTERS, _WRITE_AND_READ = 5, 6, 15, 16, 23
_WRITES = (_WRITE_COIL, _WRITE_REGISTER, _WRITE_COILS, _WRITE_REGISTERS, _WRITE_AND_READ)
_MOST_BITS_READ, _MOST_BITS_WRITTEN = 2000, 1968
_MOST_READ, _MOST_WRITTEN, _MOST_WRITTEN_WITH_READ = 125, 123, 121
_COIL_LEVELS = {0x0000: False, 0xFF00: True}


class Refusal(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class Device(Protocol):
    """The reads give the whole table. The others may raise a `Refusal`."""

    def bits(self) -> Sequence[bool]: ...
    def registers(self) -> Sequence[int]: ...
    def check_writer(self, peer: str) -> None: ...
    def write_bits(self, address: int, levels: Sequence[bool], peer: str) -> None: ...
    def write_registers(self, address: int, values: Sequence[int], peer: str) -> None: ...


def answer(device: Device, request: bytes, peer: str) -> bytes:
    function, data = request[0], request[1:]
    try:
        return bytes([function]) + _carry_out(device, function, data, peer)
    except Refusal as refusal:
        return bytes([function | 0x80, refusal.code])
    except struct.error:  # its length is not the one that its function implies
        return bytes([function | 0x80, ILLEGAL_VALUE])


def _carry_out(device: Device, function: int, data: bytes, peer: str) -> bytes:
    if function in _READ_BITS:
        return _read_bits(device, *struct.unpack(">HH", data))
    if function in _READ_REGISTERS:
        return _read_registers(device, *struct.unpack(">HH", data))
    if function not in _WRITES:
        raise Refusal(ILLEGAL_FUNCTION)
    device.check_writer(peer)
    address, number = struct.unpack_from(">HH", data)
    if function == _WRITE_AND_READ:
        write_address, count = struct.unpack_from(">HH", data, 4)
        values = _values(data[8:], count, _MOST_WRITTEN_WITH_READ)
        _read_registers(device, address, number)  # a read that fails must not leave a write behind
        device.write_registers(write_address, values, peer)
        return _read_registers(device, address, number)
    if function == _WRITE_REGISTERS:
        device.write_registers(address, _values(data[4:], number, _MOST_WRITTEN), peer)
    elif function == _WRITE_COILS:
        device.write_bits(address, _levels(data[4:], number), peer)
    elif len(data) != 4 or (function == _WRITE_COIL and number not in _COIL_LEVELS):
        raise Refusal(ILLEGAL_VALUE)
    elif function == _WRITE_COIL:
        device.write_bits(address, [_COIL_LEVELS[number]], peer)
    else:
        device.write_registers(address, [number], peer)
    return data[:4]


def _read_bits(device: Device, address: int, count: int) -> bytes:
    levels = _stretch(device.bits(), address, count, _MOST_BITS_READ)
    size = (count + 7) // 8
    packed = sum(level << place for place, level in enumerate(levels))
    return bytes([size]) + packed.to_bytes(size, "little")


def _read_registers(device: Device, address: int, count: int) -> bytes:
    values = _stretch(device.registers(), address, count, _MOST_READ)
    return struct.pack(f">B{count}H", 2 * count, *values)


def _stretch(table: Sequence[int], address: int, count: int, most: int) -> Sequence[int]:
    if not 1 <= count <= most:
        raise Refusal(ILLEGAL_VALUE)
    if address + count > len(table):
        raise Refusal(ILLEGAL_ADDRESS)
    return table[address : address + count]


def _payload(counted: bytes, size: int, count: int, most: int) -> bytes:
    if not 1 <= count <= most or len(counted) != 1 + size or counted[0] != size:
        raise Refusal(ILLEGAL_VALUE)
    return counted[1:]


def _values(counted: bytes, count: int, most: int) -> Sequence[int]:
    return struct.unpack(f">{count}H", _payload(counted, 2 * count, count, most))


def _levels(counted: bytes, count: int) -> Sequence[bool]:
    payload = _payload(counted, (count + 7) // 8, count, _MOST_BITS_WRITTEN)
    packed = int.from_bytes(payload, "little")
    return [bool(packed >> place & 1) for place in range(count)]
