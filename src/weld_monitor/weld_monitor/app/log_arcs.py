"""Replays a log with the electrical sense alone, for `weld electrical`."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from weld_monitor.app.one_sense import alone
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.topics import evidence_topic
from weld_monitor.recordings.log_time_unit import LONGEST_STEP_S
from weld_monitor.recordings.logs import Log
from weld_monitor.recordings.recording import Recording
from weld_monitor.senses.electrical.arc import is_arc_like
from weld_monitor.senses.electrical.plot import Span

SENSE = "electrical"
# Left out of an arc's means, as far as its length allows.
_IGNITION_S, _CRATER_S = 1.5, 0.3
_FINDING_S = 0.18  # the longest that the sense and the supervisor take to find an arc


@dataclass(frozen=True)
class LogArc:
    """One weld as the supervisor judged it. `first` and `last` index the log's rows."""

    first: int
    last: int
    measures: dict[str, float]
    summary: WeldSummary
    findings: list[Span]


def judge_log(recording: Recording, log: Log, recipe: Recipe) -> list[LogArc]:
    # In shadow, a stop does not hold up the welds after it.
    run = RunSettings(RecipeBook(alone(recipe, SENSE)), shadow=True)
    monitor = OfflineMonitor(run, whole_weld=True)
    measured: list[tuple[float, dict[str, float]]] = []
    monitor.listen(evidence_topic(SENSE), lambda one, now_s: measured.append((now_s, one.measures)))
    for now_s, sensor, sample in SensorStreams(recording, monitor.layout):
        monitor.feed(now_s, sensor, sample)
    monitor.finish()

    measured = [(now_s, measures) for now_s, measures in measured if measures]
    measured_s = np.array([now_s for now_s, _ in measured])
    live_rows = _live_rows(log, recipe.electrical.arc_current_a)
    arcs = []
    for start_s, summary in monitor.welds:
        end_s = start_s + summary.duration_s
        first, last = _rows_of(log, live_rows, start_s, end_s)
        burnt_s = log.times_s[last] - start_s
        main_s = (start_s + min(_IGNITION_S, burnt_s / 2), log.times_s[last] - _CRATER_S)
        chosen = measured[slice(*np.searchsorted(measured_s, main_s))]
        chosen = chosen or measured[slice(*np.searchsorted(measured_s, (start_s, end_s + 1e-3)))]
        means = _means([measures for _, measures in chosen])
        arcs.append(LogArc(first, last, means, summary, _findings(summary, start_s)))
    return arcs


def _live_rows(log: Log, arc_current_a: float) -> np.ndarray:
    """The rows that bring a new reading of an arc."""
    unknown = np.full(len(log.times_s), np.nan)
    current_a = np.abs(log.readings.get("current_a", unknown))
    voltage_v = np.abs(log.readings.get("voltage_v", unknown))
    is_new = (np.abs(np.diff(current_a)) > 0) | (np.abs(np.diff(voltage_v)) > 0)
    return np.flatnonzero(np.r_[True, is_new] & is_arc_like(current_a, voltage_v, arc_current_a))


def _rows_of(log: Log, live_rows: np.ndarray, start_s: float, end_s: float) -> tuple[int, int]:
    """With hindsight, an arc began before it was found, and ended when its values last moved."""
    times_s = (start_s - _FINDING_S, start_s, end_s)
    earliest, first, last = np.maximum(np.searchsorted(log.times_s, times_s, "right") - 1, 0)
    # The row before a gap in the log belongs to the arc before it.
    last_before_gap = log.times_s[[earliest, first]] < start_s - LONGEST_STEP_S
    earliest, first = np.minimum(np.add((earliest, first), last_before_gap), last)
    inside = live_rows[slice(*np.searchsorted(live_rows, (earliest, last + 1)))]
    if not len(inside):
        return int(first), int(last)
    return int(min(first, inside[0])), int(max(first, inside[-1]))


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: fmean(row[name] for row in rows if name in row) for name in names}


def _findings(summary: WeldSummary, start_s: float) -> list[Span]:
    """Each from when it was raised, for as long as the torch took over its stretch."""
    seconds_per_mm = summary.duration_s / summary.length_mm if summary.length_mm else 0.0
    return [
        Span(
            finding.cause,
            start_s + min(finding.start_mm * seconds_per_mm, finding.time_s),
            start_s + max(finding.end_mm * seconds_per_mm, finding.time_s),
        )
        for finding in summary.findings
        if not finding.sensor_fault
    ]
