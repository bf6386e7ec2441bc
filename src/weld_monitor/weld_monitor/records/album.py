"""Chooses a weld's evidence frames."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from weld_monitor.core.decisions import Finding, WeldSummary
from weld_monitor.core.evidence import EvidencePicture
from weld_monitor.records.record import Companion, Picture

_FIRST_ROUTINE_INTERVAL_S = 0.8
_SUSPICION_INTERVAL_S = 1.0
_UNTOUCHED_S = 0.5
_REMEMBERED_SEAMS = 100


def good_frame_before(
    pictures: Iterable[Picture], sense: str, time_s: float, findings: Iterable[Finding]
) -> Picture | None:
    """The last routine frame that is early enough to show the weld without a finding."""
    # A slow or trailing sense finds a defect long after the camera has passed over it.
    starts_mm = (each.start_mm for each in findings if not each.sensor_fault)
    faulty_from_mm = min(starts_mm, default=math.inf)
    earlier = [
        picture
        for picture in pictures
        if (picture.sense, picture.occasion) == (sense, "routine")
        and picture.caption in ("", sense)  # it has nothing to remark
        and picture.time_s < time_s - _UNTOUCHED_S
        and picture.position_mm < faulty_from_mm
    ]
    return earlier[-1] if earlier else None


class Occasion(Enum):
    """In rising order of worth."""

    ROUTINE = 0
    SUSPICION = 1
    FINDING = 2
    STOP = 3


@dataclass
class Album:
    """Holds at most `limit` frames. One for a better occasion displaces one for a lesser."""

    limit: int
    _kept: list[tuple[Occasion, Picture]] = field(default_factory=list)
    taken: int = 0
    _routine_interval_s: float = _FIRST_ROUTINE_INTERVAL_S
    _routine_s: float = -math.inf
    _suspicion_s: float = -math.inf

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(picture for _, picture in self._kept)

    def is_due(self, occasion: Occasion, time_s: float) -> bool:
        if occasion is Occasion.ROUTINE:
            return time_s - self._routine_s >= self._routine_interval_s
        return time_s - self._suspicion_s >= _SUSPICION_INTERVAL_S

    def add(
        self,
        occasion: Occasion,
        time_s: float,
        position_mm: float,
        caption: str,
        sense: str = "",
        companions: tuple[Companion, ...] = (),
    ) -> Picture | None:
        if occasion is Occasion.ROUTINE:
            self._routine_s = time_s
            self._thin_routine_frames()
        elif occasion is Occasion.SUSPICION:
            self._suspicion_s = time_s
        if len(self._kept) >= self.limit:
            least = min(reversed(self._kept), key=lambda kept: kept[0].value, default=None)
            if least is None or least[0].value >= occasion.value:
                return None
            self._kept.remove(least)
        self.taken += 1
        name = f"frame-{self.taken:03d}.jpg"
        picture = Picture(
            file=name,
            time_s=time_s,
            position_mm=position_mm,
            caption=caption,
            sense=sense,
            occasion=occasion.name.lower(),
            companions=companions,
        )
        self._kept.append((occasion, picture))
        return picture

    def _thin_routine_frames(self) -> None:
        """Keeps them to a third of the album, spread over a weld of any length."""
        routine = [kept for kept in self._kept if kept[0] is Occasion.ROUTINE]
        if len(routine) >= max(self.limit // 3, 2):
            self._routine_interval_s *= 2
            for kept in routine[1::2]:
                self._kept.remove(kept)


def cover_of(pictures: Sequence[Picture]) -> str:
    """The file that stands for the weld in a list: of the best occasion, the last."""
    worth = {occasion.name.lower(): occasion.value for occasion in Occasion}
    best = max(reversed(pictures), key=lambda each: worth.get(each.occasion, 0), default=None)
    return best.file if best else ""


class GoodFrames:
    """Frames of the last `ok` weld of each seam, for a weld that is faulty from its start."""

    def __init__(self) -> None:
        self._of_this_weld: dict[str, EvidencePicture] = {}
        self._kept: dict[tuple[int, str], dict[str, EvidencePicture]] = {}

    def offer(self, picture: EvidencePicture) -> None:
        if not (picture.suspect or picture.caption):
            self._of_this_weld.setdefault(picture.sense, picture)

    def end(self, weld: WeldSummary) -> None:
        pictures, self._of_this_weld = self._of_this_weld, {}
        if weld.finished and weld.result == "ok" and pictures:
            self._kept.pop((weld.job, weld.seam), None)
            self._kept[weld.job, weld.seam] = pictures
            if len(self._kept) > _REMEMBERED_SEAMS:
                del self._kept[next(iter(self._kept))]

    def of(self, weld: WeldSummary, sense: str) -> EvidencePicture | None:
        return self._kept.get((weld.job, weld.seam), {}).get(sense)
