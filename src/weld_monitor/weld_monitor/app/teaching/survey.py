"""A first pass over a good bag: its sensors, its welds, and how far the laser trails the torch."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.replay.sensors import read_sensors
from weld_monitor.app.wiring import Setting
from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import read_samples
from weld_monitor.core import topics
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.pixels import grid
from weld_monitor.samples import Arc, CellState, Frame, Moment, Profile, Sound
from weld_monitor.sensors.camera.stage import Camera

SENSES: dict[type, str] = {
    Frame: "vision",
    Profile: "bead",
    Sound: "sound",
    CellState: "electrical",
}
# The senses notice late that the arc is out, so the end of the main phase is not learnt from.
_TAIL_S = 0.25
_SHORTEST_MAIN_S = 1.0
_FRAME_SPACING_S = 0.5
_FRAMES_A_WELD, _FRAME_SIDE = 20, 256
_BEAD_RUN_MM = 2.0


@dataclass
class GoodWeld:
    """The main phase of one weld, in seconds from its bag's first message."""

    bag: Path
    number: int
    start_s: float
    start_mm: float
    end_s: float = 0.0
    end_mm: float = 0.0
    bead_from_mm: float = math.nan
    frames: list[Frame] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.bag}" + f" (weld {self.number})" * (self.number > 1)

    @property
    def speed_mm_s(self) -> float:
        return (self.end_mm - self.start_mm) / (self.end_s - self.start_s)

    def shows(self, now_s: float, lag_mm: float = 0.0) -> bool:
        """Whether a sensor this far behind the torch is looking at the main phase."""
        return self.start_s + lag_mm / max(self.speed_mm_s, 1e-3) <= now_s <= self.end_s - _TAIL_S


class Survey:
    def __init__(self, path: Path, start: Recipe, mapped: Mapping[str, str]) -> None:
        self.path = path
        self._welds: dict[int, GoodWeld] = {}
        self._command = WeldCommand()
        self._bead_from_mm: dict[int, float] = {}
        self._frame_s = -math.inf
        bag = Bag(path)
        samples = read_sensors(bag, RecipeBook(start), mapped)
        self.topics = samples.topics
        monitor = OfflineMonitor(Setting(RecipeBook(self._arc_finder(bag, start)), True))
        monitor.listen(topics.COMMAND, self._on_command)
        monitor.listen(topics.EVIDENCE["bead"], self._on_bead)
        camera = Camera(start)
        counts: Counter[type] = Counter()
        now_s = 0.0
        for now_s, sample in samples:
            counts[type(sample)] += 1
            monitor.feed(now_s, sample)
            if isinstance(sample, Frame) and self._wants_frame(now_s):
                (frame,) = camera.process(sample, Moment(now_s))
                small = Frame(frame.header, grid(frame.pixels, _FRAME_SIDE).copy())
                self._welds[self._command.weld].frames.append(small)
        self.periods_s = {kind: now_s / count for kind, count in counts.items()}
        self.welds = [w for w in self._welds.values() if w.end_s - w.start_s >= _SHORTEST_MAIN_S]
        for weld in self.welds:
            weld.bead_from_mm = self._bead_from_mm.get(weld.number, math.nan)
        if not self.welds:
            raise InputError(
                f"{path} holds no weld that burns for {_SHORTEST_MAIN_S:g} s after its ignition: "
                "leave it out, or see with 'weld inspect' whether it has the cell's arc signal"
            )

    def _arc_finder(self, bag: Bag, start: Recipe) -> Recipe:
        """The cheapest recipe that finds the welds: the camera is the last resort."""
        cells = read_samples(bag, (CellState,), self.topics)
        signalled = next(cells, (0.0, CellState()))[1].arc != Arc.UNKNOWN
        enabled = {
            "bead": Profile in self.topics,
            "electrical": CellState in self.topics and not signalled,
            "sound": Sound in self.topics and not signalled,
            "vision": Frame in self.topics and not signalled and Sound not in self.topics,
        }
        changes = {
            name: getattr(start, name).model_copy(update={"enabled": on})
            for name, on in enabled.items()
        }
        return start.model_copy(update=changes)

    def _wants_frame(self, now_s: float) -> bool:
        weld = self._welds.get(self._command.weld) if self._command.phase == Phase.MAIN else None
        if not weld or len(weld.frames) >= _FRAMES_A_WELD or now_s < self._frame_s:
            return False
        self._frame_s = now_s + _FRAME_SPACING_S
        return True

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self._command = command
        if command.phase == Phase.MAIN:
            new = GoodWeld(self.path, command.weld, now_s, command.position_mm)
            weld = self._welds.setdefault(command.weld, new)
            weld.end_s, weld.end_mm = now_s, command.position_mm

    def _on_bead(self, evidence: Evidence, now_s: float) -> None:
        """Notes where the first unbroken run of bead begins. A ball of spatter is too short."""
        weld, at_mm = self._command.weld, self._command.position_mm
        if self._command.phase in (Phase.IGNITION, Phase.MAIN):
            if evidence.status == Status.OK:
                self._bead_from_mm.setdefault(weld, at_mm)
            elif at_mm - self._bead_from_mm.get(weld, at_mm) < _BEAD_RUN_MM:
                self._bead_from_mm.pop(weld, None)
