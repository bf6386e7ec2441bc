"""What people have made of a weld: each review is a file beside the unchanged record."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from weld_monitor.core import paths
from weld_monitor.core.errors import first_fault
from weld_monitor.core.evidence import GOOD
from weld_monitor.records.record import Record, read_steps

# In place of a label, if the last review is damaged. It may have overturned any earlier one.
UNREADABLE = "?"
_FILES = "review-*.json"
# The column by which a label file is known to come from a review, and not from a user's hand.
_MARK = "reviewed_by"
_SHORTEST_LABEL_S = 0.1


class Review(BaseModel):
    """A good weld that was stopped is a false stop."""

    format_version: Literal[1] = 1
    reviewed: datetime = Field(default_factory=lambda: datetime.now(timezone.utc))
    by: str = Field(min_length=1, max_length=100)
    label: str = Field(pattern=r"^\w+$", max_length=64)  # good, or the defect's name
    start_mm: float | None = Field(None, ge=0, allow_inf_nan=False)
    end_mm: float | None = Field(None, ge=0, allow_inf_nan=False)
    note: str = Field("", max_length=2000)


@dataclass(frozen=True)
class Reviews:
    readable: list[Review]  # oldest first
    faults: list[str]  # of the files that cannot be read
    label: str  # of the last one, which stands; UNREADABLE; or empty


def read_reviews(folder: Path) -> Reviews:
    readable, faults, label = [], [], ""
    for path in sorted(folder.glob(_FILES)):
        try:
            readable.append(Review.model_validate_json(path.read_bytes()))
            label = readable[-1].label
        except (ValidationError, OSError) as error:
            fault = first_fault(error) if isinstance(error, ValidationError) else error.strerror
            faults.append(f"{path}: {fault}; restore the file or move it away")
            label = UNREADABLE
    return Reviews(readable, faults, label)


def bag_of(folder: Path, record: Record) -> Path | None:
    """The weld's recording, if it is still there. A live record lies two folders down."""
    if not record.bag or Path(record.bag).is_absolute() or ".." in Path(record.bag).parts:
        return None
    bag = folder.parent.parent / record.bag
    return bag if any(bag.glob("*.mcap")) else None


def add_review(folder: Path, record: Record, review: Review) -> None:
    """Also labels the weld's bag, unless a user's own label file is there."""
    name = f"review-{review.reviewed:%Y%m%dT%H%M%S.%f}Z-{secrets.token_hex(2)}.json"
    paths.write_atomically(folder / name, review.model_dump_json(indent=1).encode())
    if (bag := bag_of(folder, record)) and not has_own_labels(bag):
        from weld_monitor.recordings.labels import LABEL_FILE
        from weld_monitor.recordings.tables import write_csv

        start_s, end_s = span_in_bag(folder, record, review, bag)
        row = {"label": review.label, "start_s": start_s, "end_s": end_s, _MARK: review.by}
        write_csv(bag / LABEL_FILE, [row])


def has_own_labels(bag: Path) -> bool:
    from weld_monitor.recordings.labels import LABEL_FILE

    labels = bag / LABEL_FILE
    return labels.exists() and _MARK.encode() not in labels.read_bytes().partition(b"\n")[0]


def span_in_bag(folder: Path, record: Record, review: Review, bag: Path) -> tuple[float, float]:
    """When the torch passed the reviewed stretch, in s from the start of the bag."""
    from weld_monitor.recordings.opening import open_recording

    steps = [step for step in read_steps(folder) if step.phase != "idle"]
    main_s = [step.time_s for step in steps if step.phase == "main"] or [0.0, record.duration_s]
    start_s, end_s = main_s[0], main_s[-1]
    if review.label != GOOD and review.start_mm is not None and review.end_mm is not None:
        passed = [(0.0, 0.0), *((step.position_mm, step.time_s) for step in steps)]
        passed.append((record.length_mm, record.duration_s))  # the traces may end early
        positions_mm, times_s = np.array(passed).T
        # The torch may stand still, so each place counts from when it was first reached.
        places_mm, firsts = np.unique(np.maximum.accumulate(positions_mm), return_index=True)
        start_s, end_s = np.interp([review.start_mm, review.end_mm], places_mm, times_s[firsts])
    lead_s = record.started.timestamp() - open_recording(bag).start_ns / 1e9
    start_s = max(lead_s + float(start_s), 0.0)
    return round(start_s, 3), round(max(lead_s + float(end_s), start_s + _SHORTEST_LABEL_S), 3)
