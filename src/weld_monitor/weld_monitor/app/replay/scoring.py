"""Scores replayed welds against labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import ReplayedWeld
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.intervals import binomial_interval
from weld_monitor.recordings.labels import Span

# A stop this little before a fault's labelled start is put down to the label's precision.
_LABEL_SLACK_S = 0.1
_RESAMPLES = 2000


@dataclass
class Score:
    """Faults are the labels that this recipe should stop for; a stop before one began is false."""

    book: RecipeBook
    good: int = 0
    faulty: int = 0
    missed: int = 0
    false_stops: int = 0
    unlabelled: int = 0
    # Of the stops above, those for a sensor fault, which say nothing of the weld.
    faulty_sensor_stops: int = 0
    good_sensor_stops: int = 0
    faulty_ok: int = 0
    good_not_ok: int = 0
    overruns_mm: list[float] = field(default_factory=list)

    def add(self, welds: Sequence[ReplayedWeld], spans: Sequence[Span]) -> None:
        """Takes one recording."""
        for weld in welds:
            faults = self._faults(spans, weld.summary.job)
            onsets = [max(span.start_s, weld.start_s) for span in faults if _overlap(span, weld)]
            if onsets:
                self._add_faulty(weld, min(onsets))
            elif any(_overlap(span, weld) for span in spans):
                self._add_good(weld)
            else:
                self.unlabelled += 1
        unseen = sum(
            not any(_overlap(span, weld) for weld in welds) for span in self._faults(spans, 0)
        )
        self.faulty += unseen
        self.missed += unseen

    def _faults(self, spans: Sequence[Span], job: int) -> list[Span]:
        reaction = self.book.of(job).supervisor.reaction
        return [span for span in spans if span.label != GOOD and reaction(span.label) == "stop"]

    def _add_good(self, weld: ReplayedWeld) -> None:
        self.good += 1
        self.false_stops += weld.stopped
        self.good_sensor_stops += weld.stopped and not weld.caught
        self.good_not_ok += weld.summary.result != "ok"

    def _add_faulty(self, weld: ReplayedWeld, onset_s: float) -> None:
        if weld.stop_s < onset_s - _LABEL_SLACK_S:
            self._add_good(weld)
            return
        self.faulty += 1
        self.missed += not weld.stopped
        self.faulty_sensor_stops += weld.stopped and not weld.caught
        self.faulty_ok += weld.summary.result == "ok"
        if weld.stopped:
            speed_mm_s = weld.summary.stop_mm / max(weld.summary.stop_s, 1e-9)
            self.overruns_mm.append(max(weld.stop_s - onset_s, 0.0) * speed_mm_s)

    def row(self) -> dict[str, Any]:
        """Intervals are 95%: Clopper-Pearson for rates, and a bootstrap for the mean length."""
        overruns = np.array(self.overruns_mm)
        return {
            "faulty": self.faulty,
            "missed": self.missed,
            "missed_percent_interval": _percent_interval(self.missed, self.faulty),
            "detected": self.faulty - self.missed - self.faulty_sensor_stops,
            "faulty_sensor_stops": self.faulty_sensor_stops,
            "faulty_ok": self.faulty_ok,
            "good": self.good,
            "false_stops": self.false_stops,
            "false_stops_per_100": 100 * self.false_stops / self.good if self.good else math.nan,
            "false_stops_per_100_interval": _percent_interval(self.false_stops, self.good),
            "good_sensor_stops": self.good_sensor_stops,
            "good_not_ok": self.good_not_ok,
            "mm_before_stop": overruns.mean() if len(overruns) else math.nan,
            "mm_before_stop_interval": _interval_of_mean(overruns),
            "unlabelled": self.unlabelled,
        }


def _overlap(span: Span, weld: ReplayedWeld) -> bool:
    return span.start_s <= weld.end_s and weld.start_s < span.end_s


def _interval_of_mean(values: np.ndarray) -> list[float] | None:
    if len(values) < 2:
        return None
    rng = np.random.default_rng(0)
    means = [rng.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    return [float(bound) for bound in np.percentile(means, [2.5, 97.5])]


def _percent_interval(count: int, among: int) -> list[float] | None:
    return [100 * bound for bound in binomial_interval(count, among)] if among else None
