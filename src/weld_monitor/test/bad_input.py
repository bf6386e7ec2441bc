"""What every reader owes to any input: a result or a one-line error, in bounded time and memory."""

import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import MAX_PIXELS

# For inputs of some kilobytes. Work is counted in calls, which no machine's speed changes.
MOST_CALLS = 2_000_000
MOST_BYTES = 100_000_000
# A compressed picture may claim any size up to the limit.
MOST_IMAGE_BYTES = 8 * MAX_PIXELS
# What turns a length, a count or an offset into an extreme one.
_EXTREMES = [b"\0" * 4, b"\xff" * 4, b"\xff" * 8, b"\xff\xff\xff\x7f", b"\0\0\0\x40", b"\x40\0\0\0"]


class OverLimit(BaseException):
    """Not an Exception, which a reader might turn into its own error."""


def _peak_bytes():
    """The kernel's count, which includes what libraries take in C."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


@contextmanager
def limits(most_bytes):
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # the peak starts afresh
    calls, before_bytes = 0, _peak_bytes()

    def count(*_):
        nonlocal calls
        calls += 1
        if calls > MOST_CALLS:
            raise OverLimit(f"over {MOST_CALLS:,} calls and returns")

    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
    assert _peak_bytes() - before_bytes < most_bytes


def read_whole(read, *arguments):
    result = read(*arguments)
    return list(result) if isinstance(result, Iterator) else result


def outcome(read, *arguments, most_bytes=MOST_BYTES):
    """What `read` gives, or None after a one-line error."""
    with limits(most_bytes):
        try:
            return read_whole(read, *arguments)
        except InputError as error:
            assert str(error) and "\n" not in str(error)
            return None


def damaged(content, seed, pieces=()):
    """`content` with a few stretches overwritten or, given `pieces`, replaced by one of them."""
    rng = random.Random(seed)

    def place():
        # Headers and indexes lie at the ends.
        near = rng.randint(0, min(len(content), 200))
        return rng.choice([near, len(content) - near, rng.randint(0, len(content))])

    for _ in range(rng.randint(1, 3)):
        at, new = place(), rng.choice([rng.randbytes(2), *(pieces or _EXTREMES)])
        taken = rng.randint(0, 8) if pieces else len(new)
        content = content[:at] + new + content[at + taken :]
    return content[: place()] if rng.random() < 0.2 else content
