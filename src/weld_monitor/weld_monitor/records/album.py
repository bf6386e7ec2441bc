"""Chooses a weld's evidence frames."""

import math
from dataclasses import dataclass, field
from enum import Enum

from weld_monitor.records.record import Picture

_FIRST_ROUTINE_INTERVAL_S = 0.8
_SUSPICION_INTERVAL_S = 1.0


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
        self, occasion: Occasion, time_s: float, position_mm: float, caption: str, sense: str = ""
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
