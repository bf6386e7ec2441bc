"""A first pass over a good recording: its sensors and its welds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from weld_monitor.app.chain import Chain
from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.core import topics
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.teaching import Scout
from weld_monitor.core.traits import ArcPerception
from weld_monitor.recordings.opening import Opener, open_recording
from weld_monitor.recordings.recording import Recording
from weld_monitor.samples import Arc, Moment
from weld_monitor.sensors.cell.sensor import CELL

# The senses notice late that the arc is out, so the end of the main phase is not learnt from.
_TAIL_S = 0.25
_SHORTEST_MAIN_S = 1.0
# Ignition and afterglow, on either side of the main phase.
_ENDS_S = 0.75


@dataclass
class GoodWeld:
    """The main phase of one weld, in seconds from its recording's start."""

    path: Path
    number: int
    start_s: float
    start_mm: float
    end_s: float = 0.0
    end_mm: float = 0.0

    @property
    def name(self) -> str:
        return f"{self.path} (weld {self.number})" if self.number > 1 else str(self.path)

    @property
    def speed_mm_s(self) -> float:
        return (self.end_mm - self.start_mm) / (self.end_s - self.start_s)

    def is_near(self, now_s: float) -> bool:
        return self.start_s - _ENDS_S <= now_s <= self.end_s + _ENDS_S

    def shows(self, now_s: float, lag_mm: float = 0.0) -> bool:
        """Whether a sensor this far behind the torch is looking at the main phase."""
        return self.start_s + lag_mm / max(self.speed_mm_s, 1e-3) <= now_s <= self.end_s - _TAIL_S


class Surveyor:
    """Surveys recordings in turn, and shows their welds to the senses' scouts."""

    def __init__(
        self, start: Recipe, mapped: Mapping[str, str], opener: Opener = open_recording
    ) -> None:
        self._start, self._mapped, self._open = start, mapped, opener
        self._layout = Layout.of(start)
        self._welds_before = 0
        self.scouts: dict[str, Scout] = {}

    def survey(self, path: Path) -> "Survey":
        recording = self._open(path)
        streams = SensorStreams(recording, self._layout, self._mapped)
        book = RecipeBook(self._arc_finder(recording, streams.names))
        monitor = OfflineMonitor(RunSettings(book, shadow=True), 0, recording.holds_whole_weld)
        welds: dict[int, GoodWeld] = {}

        def on_command(command: WeldCommand, now_s: float) -> None:
            if command.phase == Phase.MAIN:
                new = GoodWeld(path, command.weld, now_s, command.position_mm)
                weld = welds.setdefault(command.weld, new)
                weld.end_s, weld.end_mm = now_s, command.position_mm

        monitor.listen(topics.COMMAND, on_command)
        scouts = {name: self._scouts_of(name) for name in streams.names}
        counts: Counter[str] = Counter()
        now_s = 0.0
        for now_s, sensor, sample in streams:
            counts[sensor.name] += 1
            monitor.feed(now_s, sensor, sample)
            if (command := monitor.command).phase in (Phase.IGNITION, Phase.MAIN):
                for chain, scout in scouts[sensor.name]:
                    for item in chain.process(sample, Moment(now_s)):
                        scout.study(self._welds_before + command.weld, item, command, now_s)
        self._welds_before += monitor.command.weld
        kept = [weld for weld in welds.values() if weld.end_s - weld.start_s >= _SHORTEST_MAIN_S]
        if not kept:
            raise InputError(
                f"{path} holds no weld that burns for {_SHORTEST_MAIN_S:g} s after its ignition: "
                "leave it out, or see with 'weld inspect' whether it has the cell's arc signal"
            )
        periods_s = {name: now_s / count for name, count in counts.items()}
        return Survey(path, kept, streams.names, periods_s, recording.holds_whole_weld)

    def _scouts_of(self, sensor: str) -> list[tuple[Chain, Scout]]:
        """Each with the stages that lie between the sensor and its sense."""
        found = []
        for sense in self._layout.users(self._layout.sensors[sensor]):
            if sense.spec.scout:
                if sense.name not in self.scouts:
                    settings = self._start.senses[sense.name]
                    self.scouts[sense.name] = sense.spec.scout(settings, self._start.context)
                before = sense.steps[: -len(sense.own_steps)]
                found.append((Chain(self._start, before), self.scouts[sense.name]))
        return found

    def _arc_finder(self, recording: Recording, streams: Mapping[str, str]) -> Recipe:
        """The cheapest recipe that finds the welds. A camera is slow, and a bead is no arc."""
        perception = {
            sense.name: sense.spec.traits(self._start.senses[sense.name]).arc
            for name in streams
            for sense in self._layout.users(self._layout.sensors[name])
            if not sense.trigger
        }
        present = set(perception.values())
        if CELL.name in streams and _signals_arc(recording, streams[CELL.name]):
            wanted = set()
        elif ArcPerception.HEARS in present:
            wanted = {ArcPerception.HEARS, ArcPerception.MEASURES}
        else:
            wanted = present - {ArcPerception.NONE} or present
        recipe = self._start
        for name in self._start.senses:
            recipe = recipe.changed(name, enabled=perception.get(name) in wanted)
        return recipe


@dataclass(frozen=True)
class Survey:
    """`streams` and `periods_s` are by sensor, for those that the recording has."""

    path: Path
    welds: list[GoodWeld]
    streams: Mapping[str, str]
    periods_s: Mapping[str, float]
    is_plain_files: bool


def _signals_arc(recording: Recording, cell_stream: str) -> bool:
    first = next(recording.read([cell_stream]), None)
    return first is not None and first.sample.arc != Arc.UNKNOWN
