"""Ports and ROS domains that no other test run on this machine has."""

import random
import socket
from functools import cache

# Below the ports that the kernel lends to outgoing connections.
_PORTS = range(20000, 32000)
# `weld demo` takes those from 50 on.
_DOMAINS = range(1, 50)
_held = []


def _reserve(kind, numbers):
    """Yields numbers that are then this process's own. An abstract socket goes when it ends."""
    for number in random.SystemRandom().sample(numbers, len(numbers)):
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0weld-tests:{kind}:{number}")
        except OSError:
            claim.close()
        else:
            _held.append(claim)
            yield number


def _is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def free_port():
    return next(filter(_is_free, _reserve("port", _PORTS)))


@cache
def own_domain():
    return next(_reserve("domain", _DOMAINS))
