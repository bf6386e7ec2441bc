"""A part's record on disk: one JSON file, which names the records of its welds."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from weld_monitor.core import paths
from weld_monitor.core.decisions import PartSummary, WeldSummary
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.records.record import file_label, utc
from weld_monitor.records.store import WeldFolder

PARTS_FOLDER = "parts"
PART_SUFFIX = ".part.json"
_REMEMBERED = 10_000


class RecordedWeld(BaseModel):
    weld: int
    seam: str
    result: Literal["ok", "not_ok", "not_decidable"]
    reason: str
    repairs: int
    record: str | None  # its folder, relative to the one that holds `parts`


class PartRecord(BaseModel):
    """Until `finished`, the result is `not_decidable`."""

    format_version: Literal[1] = 1
    updated: datetime
    part: str
    job: int
    shadow: bool
    finished: bool
    result: Literal["ok", "not_ok", "not_decidable"]
    reason: str
    welds: tuple[RecordedWeld, ...]
    missing: tuple[str, ...]
    repeated: tuple[str, ...]


class PartStore:
    """Writes a part's file anew with each of its summaries. It runs on the records' worker."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._files: dict[tuple[str, int], Path] = {}  # by sender and first weld
        self._welds: dict[tuple[str, int], Path] = {}
        self._latest: PartSummary | None = None

    def note_weld(self, weld: WeldSummary, folder: WeldFolder) -> None:
        if folder.path:
            _remember(self._welds, (weld.sender, weld.weld), folder.path.relative_to(self._root))
        # Live, a part's summary may overtake that of its weld.
        latest = self._latest
        if latest and (latest.sender, latest.welds[-1].weld) == (weld.sender, weld.weld):
            self.save(latest)

    def save(self, summary: PartSummary) -> None:
        self._latest = summary
        updated, first = utc(summary.header.stamp_ns), summary.welds[0].weld
        key = summary.sender, first
        if key not in self._files:
            name = f"{updated:%Y%m%dT%H%M%S}Z_weld{first:04d}_{file_label(summary.part)}"
            _remember(self._files, key, Path(PARTS_FOLDER, name.rstrip("_") + PART_SUFFIX))
        values = asdict(summary)
        for weld in values["welds"]:
            folder = self._welds.get((summary.sender, weld["weld"]))
            weld["record"] = folder.as_posix() if folder else None
        content = PartRecord(**values, updated=updated).model_dump_json(indent=1).encode()
        paths.write_atomically(self._root / self._files[key], content)


def _remember(known: dict[tuple[str, int], Path], key: tuple[str, int], path: Path) -> None:
    known[key] = path
    if len(known) > _REMEMBERED:
        del known[next(iter(known))]


def part_files(root: Path) -> list[Path]:
    """At any depth, oldest first within each folder of records."""
    return sorted(root.glob(f"**/{PARTS_FOLDER}/*{PART_SUFFIX}"))


def read_part(path: Path) -> PartRecord:
    try:
        return PartRecord.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{path}: {first_fault(error)}; restore the file or move it away"
        ) from None
