"""Replays one recording."""

import math
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.camera_process import (
    CameraProcess,
    CameraProcessDied,
    can_judge_frames_apart,
)
from weld_monitor.app.replay.offline import Arrival, OfflineMonitor, dropped_messages
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.core.decisions import PartSummary, WeldSummary
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress
from weld_monitor.core.topics import Flow

# A bag whose clock stands still must not fill the memory.
_MOST_FRAMES_AT_ONCE = 16


@dataclass(frozen=True)
class Task:
    """All that a worker needs. On a cluster, the paths must be the same on every machine."""

    path: Path
    book: RecipeBook
    topics: Mapping[str, str] = field(default_factory=dict)
    records_folder: Path | None = None  # its own: whatever an earlier try left there is removed
    show_progress: bool = False
    has_second_core: bool = False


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
    except CameraProcessDied:
        return replay(replace(task, has_second_core=False), attach)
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
    with ExitStack() as stack:
        cameras = None
        if task.has_second_core and can_judge_frames_apart(run, recording, streams):
            cameras = stack.enter_context(closing(CameraProcess(run, recording, streams)))
        elsewhere = cameras.nodes if cameras else ()
        monitor = OfflineMonitor(
            run, recording.start_ns, recording.holds_whole_weld, without=elsewhere
        )
        if attach:
            attach(monitor)
        arrivals = cameras.arrivals(monitor) if cameras else _with_frames_last(streams)
        for arrival in progress(arrivals, task.path.name) if task.show_progress else arrivals:
            monitor.receive(*arrival)
    obstacle = monitor.command.reason
    monitor.finish(cut_short=not recording.holds_whole_weld)
    dropped = dropped_messages(recording, monitor.bus) + (cameras.dropped if cameras else 0)
    welds = tuple(ReplayedWeld(*weld) for weld in monitor.welds)
    return Outcome(welds, dropped, obstacle=obstacle, parts=tuple(monitor.parts.values()))


def _with_frames_last(streams: SensorStreams) -> Iterator[Arrival]:
    """Among the samples of one moment. So one core gives the same result as two."""
    frames: list[Arrival] = []
    for now_s, sensor, sample in streams:
        if frames and (now_s > frames[0][0] or len(frames) == _MOST_FRAMES_AT_ONCE):
            yield from frames
            frames = []
        arrival = now_s, sensor, [(sensor.topic, sample)]
        if sensor.topic.flow == Flow.FRAMES:
            frames.append(arrival)
        else:
            yield arrival
    yield from frames
