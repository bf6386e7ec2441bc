"""One or more logs, as the states that a cell would send."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.logs import ASSUMED_RATE_HZ, LOG_COLUMNS, ColumnChoices, Log, read_log
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.track import END_SLACK_S, Drop, Timed, Track, check_length, spread
from weld_monitor.samples import REPEATED, CellState, Header

CELL_RATE_HZ = 100.0
_FASTEST_CELL_HZ = 210.0
_SLOWEST_CELL_HZ = 20.0
# A row stands for this many usual steps. After that the log has a gap, and the cell is silent.
_STEPS_HELD = 3
_SHORTEST_HOLD_S = 0.1
# Their sign is the polarity, so alternating current would average to nothing.
MAGNITUDES = ("current_a", "voltage_v")


@dataclass(frozen=True)
class LogFile:
    path: Path
    log: Log
    settings: FileSettings
    assumed: str = ""
    chosen: tuple[str, ...] = ()  # the columns that the recipe names

    @classmethod
    def read(cls, path: Path, settings: FileSettings, choices: ColumnChoices) -> "LogFile":
        units = dict(choices.units) | {
            column.name: unit
            for name, unit in settings.units.items()
            for column in LOG_COLUMNS
            if unit and column.name.startswith(name)
        }
        flags = choices.on_values, choices.scan_values
        log = read_log(path, settings.rate_hz, choices.titles, units, *flags)
        file = cls(path, log, settings, chosen=tuple(choices.titles))
        check_length(path, file.length_s)
        return file

    @cached_property
    def step_s(self) -> float:
        """The usual time between rows. Loggers may write in bursts, so the mean is a floor."""
        steps = np.diff(self.log.times_s)
        if not len(steps):
            return 1 / ASSUMED_RATE_HZ
        median_s = float(np.median(steps))
        usual = steps[steps <= max(_STEPS_HELD * median_s, _SHORTEST_HOLD_S)]
        return max(median_s, float(usual.mean()), 1e-9)

    @property
    def length_s(self) -> float:
        return float(self.log.times_s[-1]) + self.step_s

    def spread_over(self, weld_s: float | None) -> "LogFile":
        """Rows with no times are spread over the length of the weld's other files."""
        rows = len(self.log.times_s)
        rate_hz, assumed = spread(rows, weld_s or self.length_s, "rows")
        log = replace(self.log, times_s=np.arange(rows) / rate_hz)
        return replace(self, log=log, assumed=assumed)


def best_sources(files: Sequence[LogFile]) -> dict[str, LogFile]:
    """For each reading, the log that is said to give it, else the one where it changes most."""
    sources = {}
    for name in dict.fromkeys(name for file in files for name in file.log.readings):
        having = [file for file in files if name in file.log.readings]
        chosen = [
            file for file in having if name.startswith((*file.settings.readings, *file.chosen))
        ] or having
        changes = [np.count_nonzero(np.abs(np.diff(f.log.readings[name])) > 0) for f in chosen]
        sources[name] = chosen[int(np.argmax(changes))]
    for file in files:
        for name in file.log.states:
            if name in file.chosen or name not in sources:
                sources[name] = file
    return sources


def cell_track(name: str, sources: dict[str, LogFile]) -> Track:
    files = list({file.path: file for file in sources.values()}.values())
    # The others are read at the times of the fastest log that has the arc's readings.
    leading = [sources[reading] for reading in MAGNITUDES if reading in sources]
    lead = min(leading or files, key=lambda file: file.step_s)
    offset_s = lead.settings.offset_s
    ends_s = [file.settings.offset_s - offset_s + file.length_s for file in files]
    length_s = min(end_s for end_s in ends_s if end_s >= lead.length_s - END_SLACK_S)

    def samples(_: Drop) -> Timed:
        times_s, repeats = _sending_times(lead)
        times_s = times_s[times_s <= length_s]
        merged = Log(times_s, True, {}, {})
        for file in files:
            own = _at(file, times_s + offset_s - file.settings.offset_s)
            merged.readings.update({n: v for n, v in own.readings.items() if sources[n] is file})
            merged.states.update({n: v for n, v in own.states.items() if sources[n] is file})
        for time_s, cell, repeat in zip(times_s.tolist(), merged.cells(), repeats, strict=False):
            yield time_s, replace(cell, header=Header(frame_id=REPEATED)) if repeat else cell

    paths = tuple(file.path for file in files)
    stream = Stream(name, "log", CellState, files=paths)
    return Track(
        stream, samples, lambda: length_s, offset_s, assumed=lambda: _assumed(files, sources)
    )


def _assumed(files: Sequence[LogFile], sources: dict[str, LogFile]) -> str:
    told = []
    for file in files:
        facts = [file.assumed] if file.assumed else []
        if len(files) > 1:
            taken = ", ".join(name for name, source in sources.items() if source is file)
            facts.insert(0, f"{taken} from {file.path.name}")
        if _is_fast(file):
            facts.append(f"{1 / file.step_s:.0f} rows a second, as means at {CELL_RATE_HZ:g} Hz")
        told += facts
    return "; ".join(told)


def _is_fast(file: LogFile) -> bool:
    return file.step_s < 1 / _FASTEST_CELL_HZ


def _hold_s(file: LogFile) -> float:
    return max(_STEPS_HELD * file.step_s, _SHORTEST_HOLD_S)


def _blocks(times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row of each block."""
    numbers = np.floor(times_s * CELL_RATE_HZ + 1e-6)
    firsts = np.flatnonzero(np.diff(numbers, prepend=-math.inf))
    return firsts, np.append(firsts[1:], len(times_s)) - 1


def _sending_times(file: LogFile) -> tuple[np.ndarray, np.ndarray]:
    """When the cell sends its state, and whether that only repeats a slow log's last row."""
    times_s = file.log.times_s
    if _is_fast(file):
        times_s = times_s[_blocks(times_s)[1]]
    if file.step_s <= 1.1 / _SLOWEST_CELL_HZ:
        return times_s, np.zeros(len(times_s), bool)
    held_s = np.minimum(np.diff(times_s, append=file.length_s), _hold_s(file))
    counts = np.maximum(np.round(held_s * _SLOWEST_CELL_HZ), 1).astype(int)
    rows = np.repeat(np.arange(len(times_s)), counts)
    turns = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    return times_s[rows] + turns * (held_s / counts)[rows], turns > 0


def _at(file: LogFile, times_s: np.ndarray) -> Log:
    """The log's latest row, or block of rows, at each time. Stale readings are NaN."""
    log = _block_means(file.log) if _is_fast(file) else file.log
    if np.array_equal(log.times_s, times_s):
        return log
    rows = np.maximum(np.searchsorted(log.times_s, times_s + 1e-9, side="right") - 1, 0)
    stale = np.abs(times_s - log.times_s[rows]) > _hold_s(file)
    readings = {name: np.where(stale, np.nan, one[rows]) for name, one in log.readings.items()}
    states = {name: one[rows] for name, one in log.states.items()}
    if "arc" in states:
        states["arc"][stale] = CellState().arc
    if "scan" in states:
        states["scan"][stale] = False
    return replace(log, times_s=times_s, readings=readings, states=states)


def _block_means(log: Log) -> Log:
    firsts, lasts = _blocks(log.times_s)
    means = {}
    for name, values in log.readings.items():
        known = np.isfinite(values)
        values = np.where(known, np.abs(values) if name in MAGNITUDES else values, 0.0)
        with np.errstate(invalid="ignore", over="ignore"):
            means[name] = np.add.reduceat(values, firsts) / np.add.reduceat(
                known, firsts, dtype=int
            )
        # Rounding must not make a held value move.
        highest = np.maximum.reduceat(values, firsts)
        is_constant = (highest == np.minimum.reduceat(values, firsts)) & known[firsts]
        means[name] = np.where(is_constant, highest, means[name])
    states = {name: values[lasts] for name, values in log.states.items()}
    return replace(log, times_s=log.times_s[lasts], readings=means, states=states)
