"""A first pass over a good recording: its sensors and its welds."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from weld_monitor.app.chain import Chain
from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.app.teaching.grouping import no_weld_error
from weld_monitor.app.workers import Workers
from weld_monitor.core import topics
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.progress import OnProgress, reported
from weld_monitor.core.teaching import Scout
from weld_monitor.core.traits import ArcPerception, Traits
from weld_monitor.recordings.opening import Opener
from weld_monitor.recordings.recording import Recording
from weld_monitor.recordings.scan_tracks import SCAN_SIGNAL
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.sensors.cell.sensor import CELL

# A recording shows a weld's start and end if it runs this long before and after it.
_IDLE_S = 0.1
# Each recording has this many, so that merged scouts can tell the welds apart.
_WELD_NUMBERS = 1_000_000


class _Scans:
    """From and to when the first scan after each weld ran, by the weld's number."""

    def __init__(self) -> None:
        self.spans_s: dict[int, tuple[float, float]] = {}
        self.is_on = False

    def follow(self, cell: CellState, weld: int, now_s: float) -> None:
        may_go_on = self.is_on or (weld > 0 and weld not in self.spans_s)
        self.is_on = may_go_on and cell.scan and cell.arc != Arc.ON
        if self.is_on:
            self.spans_s[weld] = self.spans_s.get(weld, (now_s, now_s))[0], now_s


def survey_all(
    paths: Sequence[Path],
    start: Recipe,
    mapped: Mapping[str, str],
    opener: Opener,
    workers: Workers,
    on_progress: OnProgress,
) -> tuple[list["Survey"], dict[str, Scout]]:
    """With each sense's scout, which has seen all of the welds."""
    surveys: list[Survey] = []
    scouts: dict[str, Scout] = {}
    running = workers.map(partial(_survey, start, mapped, opener), enumerate(paths))
    for survey, own in reported(running, "finding the welds", len(paths), on_progress):
        surveys.append(survey)
        for name, scout in own.items():
            if scouts.setdefault(name, scout) is not scout:
                scouts[name].merge(scout)
    return surveys, scouts


def _survey(
    start: Recipe, mapped: Mapping[str, str], opener: Opener, numbered: tuple[int, Path]
) -> tuple["Survey", dict[str, Scout]]:
    (number, path), surveyor = numbered, _Surveyor(start)
    return surveyor.survey(path, opener(path), mapped, number * _WELD_NUMBERS), surveyor.scouts


class _Surveyor:
    """Surveys one recording, and shows its welds to the senses' scouts."""

    def __init__(self, start: Recipe) -> None:
        self._start, self._layout = start, Layout.of(start)
        self.scouts: dict[str, Scout] = {}

    def survey(
        self, path: Path, recording: Recording, mapped: Mapping[str, str], welds_before: int
    ) -> "Survey":
        streams = SensorStreams(recording, self._layout, mapped)
        finder = self._arc_finder(recording, streams.names)
        run = RunSettings(RecipeBook(finder), shadow=True)
        monitor = OfflineMonitor(run, 0, recording.holds_whole_weld)
        # By weld: the first and the last command of its main phase, each with its time.
        mains: dict[int, list[tuple[float, WeldCommand]]] = {}
        entries: dict[int, int] = {}

        def on_command(command: WeldCommand, now_s: float) -> None:
            if command.phase != Phase.IDLE:
                entries[command.weld] = command.seam_entry
            if command.phase == Phase.MAIN:
                mains.setdefault(command.weld, [(now_s, command)])[1:] = [(now_s, command)]

        monitor.listen(topics.COMMAND, on_command)
        scouts = {name: self._scouts_of(name) for name in streams.names}
        counts: Counter[str] = Counter()
        now_s, has_speed, is_signalled = 0.0, False, False
        scans = _Scans()
        for now_s, sensor, sample in streams:
            counts[sensor.name] += 1
            monitor.feed(now_s, sensor, sample)
            if sensor is CELL:
                has_speed |= math.isfinite(sample.travel_speed_mm_s)
                is_signalled |= sample.arc != Arc.UNKNOWN
                scans.follow(sample, monitor.command.weld, now_s)
            is_welding = (command := monitor.command).phase in (Phase.IGNITION, Phase.MAIN)
            for chain, scout, traits in scouts[sensor.name]:
                if scans.is_on if traits.scans else is_welding:
                    for item in chain.process(sample, Moment(now_s)):
                        scout.study(welds_before + command.weld, item, command, now_s)
        monitor.finish()
        welds = []
        for began_s, summary in monitor.welds:
            no_main = [(began_s + summary.duration_s, WeldCommand())] * 2
            (start_s, first), (end_s, last) = mains.get(summary.weld, no_main)
            main = start_s, first.position_mm, end_s, last.position_mm
            weld = GoodWeld(path, summary.weld, began_s, summary, *main)
            weld.seam_entry, weld.has_speed = entries.get(summary.weld, 0), has_speed
            weld.scan_s = scans.spans_s.get(summary.weld)
            is_bounded = _IDLE_S <= began_s <= now_s - summary.duration_s - _IDLE_S
            is_named = is_signalled or bool(summary.seam or summary.part or summary.job)
            weld.is_whole = is_bounded or (recording.holds_whole_weld and is_named)
            welds.append(weld)
        if not welds:
            raise no_weld_error(path)
        periods_s = {name: now_s / count for name, count in counts.items()}
        if (
            CELL.name in periods_s
            and recording.streams[streams.names[CELL.name]].format == SCAN_SIGNAL
        ):
            del periods_s[CELL.name]
        is_plain = recording.holds_whole_weld
        return Survey(path, welds, streams.names, periods_s, is_plain, tuple(finder.senses))

    def _scouts_of(self, sensor: str) -> list[tuple[Chain, Scout, Traits]]:
        """Each with the stages that lie between the sensor and its sense."""
        found = []
        for sense in self._layout.users(self._layout.sensors[sensor]):
            if sense.spec.scout:
                settings = self._start.senses[sense.name]
                if sense.name not in self.scouts:
                    self.scouts[sense.name] = sense.spec.scout(settings, self._start.context)
                before = sense.steps[: -len(sense.own_steps)]
                chain = Chain(self._start, before)
                found.append((chain, self.scouts[sense.name], sense.spec.traits(settings)))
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
    arc_senses: tuple[str, ...]  # those that found its welds


def _signals_arc(recording: Recording, cell_stream: str) -> bool:
    first = next(recording.read([cell_stream]), None)
    return first is not None and first.sample.arc != Arc.UNKNOWN
