"""What the live page shows of one sense."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from weld_monitor.core.along import band_at
from weld_monitor.core.decisions import Phase, WeldCommand, WeldSummary
from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.core.settings import SenseSection
from weld_monitor.core.specs import Limits
from weld_monitor.core.text import spoken, with_spoken
from weld_monitor.core.topics import Topic
from weld_monitor.records.charts import name_and_unit
from weld_monitor.records.plan import RecordPlan
from weld_monitor.samples import Frame

_HISTORY, _HISTORY_STEP_S = 80, 0.1
_SPECTRA = 60
_GAUGES = 3
_SCAN_OUTLINES, _SCAN_STEP_MM = 200, 0.5
_PLOTTED = "current_a"
# The console yields the processor to the senses, so it hears later than the supervisor does.
_LEAST_SILENCE_S = 1.0
_SUBSCRIBING_S = 3.0
_OPENED_LATER = "Open the record for the values at the stop."


@dataclass(frozen=True, slots=True)
class _Reading:
    """One sample's evidence, with the measures that led up to it and the weld's state then."""

    evidence: Evidence
    command: WeldCommand
    heard_s: float
    history: tuple[Mapping[str, float], ...]


class Panel:
    """The bus's thread fills it, and the web server's reads it. `view` carries its pictures."""

    def __init__(
        self, name: str, settings: SenseSection, plan: RecordPlan, view: Topic | None
    ) -> None:
        self.name, self.trace, self.view = name, plan.senses[name].trace, view
        self._settings, self._plan = settings, plan
        self.kind = "camera" if view else "trend"
        if self.trace:
            self.kind = "profile" if self.trace.key == "profile_mm" else "spectrogram"
        self.is_held = False  # as it was at the stop
        self._pictures = 0
        self._jpeg = 0, b""  # with the number of its picture
        self.forget(-math.inf)

    def forget(self, now_s: float) -> None:
        """What it heard before a page was last closed is not live."""
        self._opened_s, self._heard_s, self._plotted_s = now_s, -math.inf, -math.inf
        self._newest: Evidence | None = None
        self._shown: _Reading | None = None
        self._suspect: _Reading | None = None  # the latest that showed a defect
        self._sample: Any = None
        self._history: deque[Mapping[str, float]] = deque(maxlen=_HISTORY - 1)
        self._spectra: deque[list[int]] = deque(maxlen=_SPECTRA)
        self._scan: list[tuple[_Reading, Any]] = []  # of the latest scan, with their outlines
        self._scan_step_mm, self._scanned_picture = _SCAN_STEP_MM, 0
        self.is_held = False

    def _limits(self, reading: _Reading | None) -> Limits:
        """Where limits change along the seam, those of the place that the sense looks at."""
        command = reading.command if reading else WeldCommand()
        seam = self._plan.limits_of(command.seam_entry)
        place_mm = command.position_mm - self._plan.lag_mm.get(self.name, 0)
        tables = seam.along.get(self.name, {})
        bands = {measure: band_at(rows, place_mm) for measure, rows in tables.items()}
        return {**seam.fixed.get(self.name, {}), **{m: (b.low, b.high) for m, b in bands.items()}}

    def hear(self, evidence: Evidence, command: WeldCommand, now_s: float) -> None:
        self._newest, self._heard_s = evidence, now_s
        reading = _Reading(evidence, command, now_s, (*self._history, evidence.measures))
        if self.kind == "trend" and now_s - self._plotted_s >= _HISTORY_STEP_S:
            self._plotted_s = now_s
            self._history.append(evidence.measures)
        if not self.is_held:
            self._shown = reading
            if SCANNED in evidence.measures:
                self._follow_scan(reading)
        if self._suspect and self._suspect.command.weld != command.weld:
            self._suspect = None
        if evidence.suspicion() and command.phase != Phase.IDLE and not self._suspected_at_stop():
            self._suspect = reading

    def _suspected_at_stop(self) -> bool:
        """Or just after it: a slower sense joins a finding once another has stopped the weld."""
        suspect, shown = self._suspect, self._shown
        return bool(self.is_held and suspect and shown and suspect.heard_s >= shown.heard_s)

    def _follow_scan(self, reading: _Reading) -> None:
        """Keeps an even selection, as the scan's stop comes when the laser has left the bead."""
        last_mm = self._scan[-1][0].evidence.measures[SCANNED] if self._scan else -math.inf
        moved_mm = reading.evidence.measures[SCANNED] - last_mm
        if moved_mm < 0:
            self._scan, self._scan_step_mm = [], _SCAN_STEP_MM
        elif moved_mm < self._scan_step_mm:
            return
        if self.trace and self._sample is not None and self._pictures != self._scanned_picture:
            self._scanned_picture = self._pictures
            self._scan.append((reading, self.trace.condense(self._sample)))
        if len(self._scan) == _SCAN_OUTLINES:
            self._scan, self._scan_step_mm = self._scan[::2], 2 * self._scan_step_mm

    def _scan_at_stop(self, weld: WeldSummary | None) -> tuple[_Reading, Any] | None:
        """What the weld's scan showed in the middle of the finding that stopped it."""
        if not (self.is_held and weld):
            return None
        scan = next((each for each in weld.scans if each.sense == self.name), None)
        stop = next((each for each in weld.findings if each.reaction == "stop"), None)
        if not (scan and stop):
            return None
        middle_mm = (stop.start_mm + stop.end_mm) / 2
        return min(
            self._scan,
            key=lambda kept: abs(scan.place_mm(kept[0].evidence.measures[SCANNED]) - middle_mm),
            default=None,
        )

    def take(self, sample: Any, now_s: float) -> None:
        if self.is_held:
            return
        if self.trace and self.kind == "spectrogram":
            if not (bands := self.trace.condense(sample)):
                return
            self._spectra.append(bands)
        self._sample = sample
        self._pictures += 1

    def _measures(self, reading: _Reading | None, limits: Limits) -> list[str]:
        """Those that may have a gauge, the most telling first."""
        measures = list(limits)
        if self.kind == "profile":
            measures += ["width_mm", "height_mm"]
        elif self._settings.kind == "electrical":
            measures.insert(0, _PLOTTED)
        elif self.kind == "trend" and reading:
            measures += reading.evidence.measures
        return list(dict.fromkeys(measures))

    def _is_silent(self, now_s: float) -> bool:
        allowed_s = max(self._settings.timeout_s, _LEAST_SILENCE_S)
        if self._newest is None:
            return now_s - self._opened_s >= max(_SUBSCRIBING_S, allowed_s)
        return now_s - self._heard_s > allowed_s

    def _health(self, phase: Phase, now_s: float) -> tuple[str, str]:
        """Its kind, which sets the colour, and the words for it."""
        newest = self._newest
        if self._is_silent(now_s):
            is_resting = self._plan.scans(self.name)  # it may send only while it scans
            return ("waiting", "No scan now") if is_resting else ("fault", "Silent")
        if newest is None:
            return "waiting", "Listening"
        if newest.status == Status.BROKEN:
            return "fault", "Broken"
        if phase == Phase.MAIN and newest.suspicion():
            return "doubt", spoken(newest.suspicion()).capitalize()
        if phase == Phase.MAIN and newest.status != Status.OK:
            return "doubt", "Cannot judge"
        return "good", "Working"

    def state(
        self,
        phase: Phase,
        now_s: float,
        weld: WeldSummary | None = None,
        found_defect: bool = False,
    ) -> dict[str, Any]:
        """If the sense `found_defect` that stopped the weld, it shows what it measured then."""
        health, words = self._health(phase, now_s)
        is_lost = self._is_silent(now_s) and not self._plan.scans(self.name)
        is_shown = self._sample is not None and (self.is_held or not is_lost)
        scanned, outline = self._scan_at_stop(weld) or (None, None)
        suspect = (scanned or self._suspect) if found_defect else None
        shown = suspect or scanned or self._shown
        limits, values = self._limits(shown), shown.evidence.measures if shown else {}
        measures = self._measures(shown, limits)
        detail = self._newest.detail if self._newest and health != "good" else ""
        if suspect:
            beyond = [each for each in limits if _is_beyond(values.get(each), *limits[each])]
            measures = list(dict.fromkeys([*beyond, *measures]))
            if not beyond:
                detail = detail or _words_of(suspect.evidence)
        elif found_defect and not self.is_held:
            detail = detail or _OPENED_LATER
        state = {
            "name": self.name,
            "title": spoken(self.name).capitalize(),
            "kind": self.kind,
            "health": health,
            "words": words,
            "detail": detail,
            "held": self.is_held and shown is not None,
            "picture": self._pictures if is_shown else 0,
        }
        measures = measures[: 1 if self.kind == "trend" else _GAUGES]
        if self.kind == "trend" and shown and measures:
            state["history"] = [each.get(measures[0], math.nan) for each in shown.history]
        if self.trace and self.kind == "profile" and is_shown:
            state["profile"] = outline or self.trace.condense(self._sample)
        return state | {"gauges": [_gauge(each, values.get(each), limits) for each in measures]}

    def jpeg(self) -> bytes:
        """The newest picture, encoded once however many pages ask for it."""
        from weld_monitor.core.pixels import jpeg

        number = self._pictures
        if self._jpeg[0] != number and (pixels := self._pixels()) is not None:
            self._jpeg = number, jpeg(pixels).tobytes()
        return self._jpeg[1]

    def _pixels(self) -> np.ndarray | None:
        from weld_monitor.core.spectrogram import spectrogram_image

        if spectra := list(self._spectra):
            levels = np.full((_SPECTRA, len(spectra[-1])), np.nan)
            levels[-len(spectra) :] = spectra
            return spectrogram_image(levels).repeat(4, axis=0).repeat(4, axis=1)
        return self._sample.pixels if isinstance(self._sample, Frame) else None


def _gauge(measure: str, value: float | None, limits: Limits) -> dict[str, Any]:
    name, unit = name_and_unit(measure)
    low, high = limits.get(measure, (None, None))
    return {"name": name, "unit": unit, "value": value, "low": low, "high": high}


def _is_beyond(value: float | None, low: float | None, high: float | None) -> bool:
    if value is None:
        return False
    return (low is not None and value < low) or (high is not None and value > high)


def _words_of(evidence: Evidence) -> str:
    defect = evidence.suspicion()
    return with_spoken(evidence.reasons.get(defect, defect), [defect])
