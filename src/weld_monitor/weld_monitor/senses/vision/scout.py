"""Proposes regions before teaching, if the starting recipe has none.

A classifier that it names gets the region that it was trained for.
"""

from collections import defaultdict

from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.pixels import grid
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import Frame
from weld_monitor.senses.vision.propose import propose_regions
from weld_monitor.senses.vision.settings import WHOLE_TABLE, VisionSettings
from weld_monitor.senses.vision.trained_regions import regions_trained_for

_SPACING_S = 0.5
_FRAMES_A_WELD, _SIDE_PX = 20, 256


class RegionScout:
    def __init__(self, settings: VisionSettings) -> None:
        self._trained_for = {} if settings.regions else regions_trained_for(settings)
        self._is_needed = not (settings.regions or "model" in settings.model_fields_set)
        self._frames: dict[int, list[Frame]] = defaultdict(list)
        self._due_s = 0.0

    def study(self, weld: int, frame: Frame, command: WeldCommand, now_s: float) -> None:
        kept = self._frames[weld]
        is_due = not kept or (len(kept) < _FRAMES_A_WELD and now_s >= self._due_s)
        if self._is_needed and command.phase == Phase.MAIN and is_due:
            self._due_s = now_s + _SPACING_S
            kept.append(Frame(frame.header, grid(frame.pixels, _SIDE_PX)))

    def merge(self, other: "RegionScout") -> None:
        self._frames |= other._frames

    def conclude(self) -> Taught:
        table = self._trained_for
        if self._is_needed:
            frames = (frame for kept in self._frames.values() for frame in kept)
            table = WHOLE_TABLE | propose_regions(frames) | table
        if table.keys() <= WHOLE_TABLE.keys():
            return Taught({})
        regions = {name: box.model_dump(exclude_defaults=True) for name, box in table.items()}
        note = "The regions are fractions of the frame. Check them with 'weld preview'."
        return Taught({"regions": regions}, notes=[note])
