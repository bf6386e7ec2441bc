"""What every recording offers, whether it is a bag or plain files."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol


@dataclass(frozen=True)
class Stream:
    """One topic of a bag, or what one file was taken for.

    `sample_type` is None for a stream that the monitor does not read, and `note` then says why.
    """

    name: str
    format: str
    sample_type: type | None
    note: str = ""
    files: tuple[Path, ...] = ()
    # Whether its profiles are known to have z as distance. If not, the recipe says what z is.
    z_is_distance: bool = False
    # Whether that rests on the table's own values, as recording.yaml does not state its z.
    z_is_inferred: bool = False
    # The stream that it goes with, as a log's waveform goes with the same log's cell state.
    part_of: str = ""


class TimedSample(NamedTuple):
    time_s: float  # from the recording's start; it never goes back
    stream: str
    sample: Any


class Recording(Protocol):
    """It is read as it is needed, and never written to."""

    path: Path
    start_ns: int  # by the wall clock
    streams: Mapping[str, Stream]
    # Whether no part of its weld is missing, even if it begins and ends with the arc burning.
    # Damage that shows only while reading turns it False, so ask again at the end.
    holds_whole_weld: bool
    # Bad samples by stream, as they are met, and the first cause for each stream.
    dropped: Counter[str]
    reasons: dict[str, str]

    def assumed(self, stream: str) -> str:
        """What its files did not say, such as their rate."""

    def read(self, streams: Collection[str]) -> Iterator[TimedSample]: ...
