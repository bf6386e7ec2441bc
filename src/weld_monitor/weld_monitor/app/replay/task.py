"""Replays one recording."""

import math
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.core.decisions import PartSummary, WeldSummary
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress


@dataclass(frozen=True)
class Task:
    """All that a worker needs. On a cluster, the paths must be the same on every machine."""

    path: Path
    book: RecipeBook
    topics: Mapping[str, str] = field(default_factory=dict)
    records_folder: Path | None = None  # its own: whatever an earlier try left there is removed
    show_progress: bool = False


@dataclass(frozen=True)
class ReplayedWeld:
    """Times count from the recording's start."""

    start_s: float
    summary: WeldSummary

    @property
    def end_s(self) -> float:
        return self.start_s + self.summary.duration_s

    @property
    def stop_s(self) -> float:
        return self.start_s + self.summary.stop_s

    @property
    def stopped(self) -> bool:
        return math.isfinite(self.summary.stop_s)

    @property
    def caught(self) -> bool:
        """Whether its stop was for a defect, and not for a sensor or the monitor itself."""
        stops = (each for each in self.summary.findings if each.reaction == "stop")
        first = next(stops, None)
        return first is not None and not first.sensor_fault


@dataclass(frozen=True)
class Outcome:
    welds: tuple[ReplayedWeld, ...] = ()
    dropped: int = 0
    error: str = ""
    obstacle: str = ""  # why the permit was withheld at the end
    parts: tuple[PartSummary, ...] = ()


def replay(task: Task, attach: Callable[[OfflineMonitor], object] | None = None) -> Outcome:
    """A bad recording gives an outcome with its error, so that a batch goes on.

    `attach` gets the monitor before its first sample.
    """
    try:
        return _replay(task, attach)
    except (InputError, OSError) as error:
        return Outcome(error=str(error))
    except Exception as error:
        return Outcome(error=f"{task.path} could not be replayed ({error!r}); please report this")


def _replay(task: Task, attach: Callable[[OfflineMonitor], object] | None) -> Outcome:
    recording = open_mapped(task.book.base.cell, task.path)
    if task.records_folder:
        shutil.rmtree(task.records_folder, ignore_errors=True)
    run = RunSettings(task.book, records_folder=task.records_folder)
    streams = SensorStreams(recording, Layout(task.book), task.topics)
    monitor = OfflineMonitor(run, recording.start_ns, recording.holds_whole_weld)
    if attach:
        attach(monitor)
    for now_s, sensor, sample in (
        progress(streams, task.path.name) if task.show_progress else streams
    ):
        monitor.feed(now_s, sensor, sample)
    obstacle = monitor.command.reason
    monitor.finish(cut_short=not recording.holds_whole_weld)
    tallies = (
        t for component in monitor.bus.components.values() for t in component.tallies.values()
    )
    dropped = sum(recording.dropped.values()) + sum(tally.dropped for tally in tallies)
    welds = tuple(ReplayedWeld(*weld) for weld in monitor.welds)
    return Outcome(welds, dropped, obstacle=obstacle, parts=tuple(monitor.parts.values()))
