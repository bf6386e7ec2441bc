"""Lets a recorder that was restarted in mid-weld go on with that weld's record."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from weld_monitor.core.errors import InputError
from weld_monitor.records.record import Record, read_record

GAP = "the recorder was restarted during the weld"


class Begun(NamedTuple):
    folder: Path
    record: Record


def _newest_first(root: Path, day: date, weld: int) -> Iterator[Path]:
    for each in (day, day - timedelta(days=1)):
        yield from sorted(root.glob(f"{each:%Y-%m-%d}/*Z_weld{weld:04d}*"), reverse=True)


def find_begun(root: Path, day: date, sender: str, weld: int) -> Begun | None:
    for folder in _newest_first(root, day, weld):
        with suppress(OSError, InputError):
            record = read_record(folder)
            if (record.sender, record.weld) == (sender, weld):
                return Begun(folder, record)
    return None


def next_frame_name(name: str, begun: Record) -> str:
    """Counts on from the frames that the record already has."""
    taken = max((_number(picture.file) for picture in begun.frames), default=0)
    return f"frame-{taken + _number(name):03d}.jpg"


def _number(name: str) -> int:
    return int(name.removeprefix("frame-").removesuffix(".jpg"))


def joined(begun: Record, rest: Record) -> Record:
    return rest.model_copy(
        update={
            "started": begun.started,
            "recipe": begun.recipe,
            "models": begun.models,
            "commands": begun.commands + rest.commands,
            "frames": begun.frames + rest.frames,
            "bag": begun.bag or rest.bag,
            "gaps": tuple(dict.fromkeys((*begun.gaps, GAP, *rest.gaps))),
        }
    )
