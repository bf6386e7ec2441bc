"""What a sense provides so that `weld teach` can learn it from good welds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.samples import Moment


@dataclass(frozen=True)
class Sensitivity:
    """The smallest of some graded faults that a sense caught, put into welds that it left out."""

    fault: str  # such as "a dark hole"
    smallest: str | None  # such as "0.5% of the frame"; None if it missed even the largest
    largest_tried: str

    def words(self) -> str:
        if self.smallest is None:
            return f"Misses {self.fault}, even of {self.largest_tried}."
        return f"Catches {self.fault} from {self.smallest}."


@dataclass(frozen=True)
class Taught:
    """`settings` overrides keys of the sense's recipe section; files are named relative to it.

    `oddness` has a figure for each weld, judged by the others: above 1, it does not belong.
    An odd weld is left out of what is learnt, unless all are to be kept. `notes` become comments
    in the recipe.
    """

    settings: Mapping[str, Any]
    oddness: Sequence[float] = ()
    notes: Sequence[str] = ()
    sensitivities: Sequence[Sensitivity] = ()
    # For `supervisor.defect_holds_s`: the holds that the sense's limits were set for.
    defect_holds_s: Mapping[str, float] = field(default_factory=dict)
    # Notes that whoever teaches must see.
    warnings: Sequence[str] = ()


class Scout(Protocol):
    """Takes a first look at the good welds, for the settings that the teacher itself needs.

    Each recording has a scout of its own, which may be sent to another process.
    """

    def study(self, weld: int, sample: Any, command: WeldCommand, now_s: float, /) -> None:
        """Takes each sample of each weld, with the command that gives its phase and position."""

    def merge(self, other: Any, /) -> None:
        """Takes what a scout of the same settings has seen of later welds."""

    def conclude(self) -> Taught: ...


class Teacher(Protocol):
    """Built from the starting settings. Its memory grows little with the length of a weld."""

    def study(self, weld: int, sample: Any, moment: Moment, /) -> None:
        """Takes each sample of the main phase of welds 0, 1, 2 and so on, in order."""

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        """Sets thresholds on welds left out in turn, and writes any files into `folder`."""


@runtime_checkable
class StudiesIdle(Protocol):
    """A teacher that also learns how the cell is between welds."""

    def study_idle(self, sample: Any, moment: Moment, /) -> None: ...
