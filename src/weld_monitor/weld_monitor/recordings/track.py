"""What the readers of plain files have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.recording import Stream

# A stream that ends this close to the end of the others has not been lost.
END_SLACK_S = 1.0
_LONGEST_H = 24
Timed = Iterator[tuple[float, Any]]
Drop = Callable[[str], None]
# Gives the length of the weld's files that have times, or None if there are none.
WeldLength = Callable[[], float | None]


@dataclass(frozen=True)
class Track:
    """One stream of plain files. Its times count from its own start, `offset_s` into the weld.

    `samples` tells its argument of each bad sample, and raises InputError if it cannot go on.
    """

    stream: Stream
    samples: Callable[[Drop], Timed]
    length_s: Callable[[], float]  # a call, as a table must be read to learn it
    offset_s: float = 0.0
    damage: str = ""  # known before reading: the file is cut short
    assumed: Callable[[], str] = str


def check_length(path: Path, length_s: float) -> None:
    if not length_s <= _LONGEST_H * 3600:
        raise InputError(
            f"'{path}' lasts {length_s / 3600:.3g} hours by its times, and {_LONGEST_H} is the "
            "most: correct them, or split it"
        )


def spread(count: int, length_s: float, what: str) -> tuple[float, str]:
    """The rate at which samples with no times cover a weld, and that in words."""
    rate_hz = count / length_s
    return rate_hz, f"no times: {count} {what} spread over {length_s:.1f} s, {rate_hz:.3g} a second"
