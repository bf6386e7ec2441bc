"""A PLC for links.py: it polls every millisecond, keeps acknowledging, and prints each change."""

import socket
import struct
import sys
import time
from contextlib import suppress
from itertools import count

POLL_S = 0.001
POLLS_A_WRITE = 20
READ = struct.pack(">HHHBBHH", 0, 0, 6, 1, 4, 1, 2)


def write(beat):
    """Registers 100 to 107, with a press of the acknowledge button twice a second."""
    values = beat % 65536, 0, 0, *[0xFFFF] * 4, beat % 20 == 0
    return struct.pack(">HHHBBHHB8H", 0, 0, 23, 1, 16, 100, 8, 16, *values)


def poll(plc):
    seen = {}
    for polls in count():
        if polls % POLLS_A_WRITE == 0:
            plc.sendall(write(polls // POLLS_A_WRITE))
            plc.recv(12, socket.MSG_WAITALL)
        plc.sendall(READ)
        values = struct.unpack(">9xHH", plc.recv(13, socket.MSG_WAITALL))
        for name, value in zip(("Heartbeat", "Permit"), values, strict=True):
            if seen.get(name) != value:
                seen[name] = value
                print(name, value, time.monotonic(), flush=True)
        time.sleep(POLL_S)


while True:
    with (
        suppress(OSError, struct.error),
        socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as plc,
    ):
        poll(plc)
    time.sleep(0.1)
