"""What the live page shows of one sense."""

import math
from collections import deque
from typing import Any

import numpy as np

from weld_monitor.core.along import band_at
from weld_monitor.core.decisions import Phase, WeldCommand, WeldSummary
from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.core.settings import SenseSection
from weld_monitor.core.specs import Limits
from weld_monitor.core.text import spoken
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


class Panel:
    """The bus's thread fills it, and the web server's reads it. `view` carries its pictures."""

    def __init__(
        self, name: str, settings: SenseSection, plan: RecordPlan, view: Topic | None
    ) -> None:
        self.name, self.trace, self.view = name, plan.senses[name].trace, view
        self._settings, self._plan = settings, plan
        self._place = 0, 0.0  # the seam's entry in the recipe, and the torch's position
        self.kind = "camera" if view else "trend"
        if self.trace:
            self.kind = "profile" if self.trace.key == "profile_mm" else "spectrogram"
        self.is_held = False  # as it was at the stop
        self._pictures = 0
        self._jpeg = 0, b""
        self.forget(-math.inf)

    def forget(self, now_s: float) -> None:
        """What it heard before a page was last closed is not live."""
        self._opened_s, self._heard_s, self._plotted_s = now_s, -math.inf, -math.inf
        self._newest: Evidence | None = None
        self._shown: Evidence | None = None
        self._sample: Any = None
        self._history: deque[float] = deque(maxlen=_HISTORY)
        self._spectra: deque[list[int]] = deque(maxlen=_SPECTRA)
        self._scan: list[tuple[Evidence, Any]] = []  # of the latest scan, with their outlines
        self._scan_step_mm, self._scanned_picture = _SCAN_STEP_MM, 0
        self.is_held = False

    @property
    def _limits(self) -> Limits:
        """Where limits change along the seam, those of the place that the sense looks at."""
        entry, torch_mm = self._place
        seam, place_mm = self._plan.limits_of(entry), torch_mm - self._plan.lag_mm.get(self.name, 0)
        tables = seam.along.get(self.name, {})
        bands = {measure: band_at(rows, place_mm) for measure, rows in tables.items()}
        return {**seam.fixed.get(self.name, {}), **{m: (b.low, b.high) for m, b in bands.items()}}

    def hear(self, evidence: Evidence, command: WeldCommand, now_s: float) -> None:
        self._newest, self._heard_s = evidence, now_s
        if self.is_held:
            return
        self._shown, self._place = evidence, (command.seam_entry, command.position_mm)
        if SCANNED in evidence.measures:
            self._follow_scan(evidence)
        if self.kind == "trend" and now_s - self._plotted_s >= _HISTORY_STEP_S:
            self._plotted_s = now_s
            self._history.append(evidence.measures.get(self._plotted(evidence), math.nan))

    def _follow_scan(self, evidence: Evidence) -> None:
        """Keeps an even selection, as the scan's stop comes when the laser has left the bead."""
        last_mm = self._scan[-1][0].measures[SCANNED] if self._scan else -math.inf
        moved_mm = evidence.measures[SCANNED] - last_mm
        if moved_mm < 0:
            self._scan, self._scan_step_mm = [], _SCAN_STEP_MM
        elif moved_mm < self._scan_step_mm:
            return
        if self.trace and self._sample is not None and self._pictures != self._scanned_picture:
            self._scanned_picture = self._pictures
            self._scan.append((evidence, self.trace.condense(self._sample)))
        if len(self._scan) == _SCAN_OUTLINES:
            self._scan, self._scan_step_mm = self._scan[::2], 2 * self._scan_step_mm

    def _at_stop(self, weld: WeldSummary | None) -> tuple[Evidence, Any] | None:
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
            key=lambda kept: abs(scan.place_mm(kept[0].measures[SCANNED]) - middle_mm),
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

    def _plotted(self, evidence: Evidence) -> str:
        if self._settings.kind == "electrical":
            return _PLOTTED
        return next(iter(self._limits or evidence.measures), "")

    def _health(self, phase: Phase, now_s: float) -> tuple[str, str]:
        newest = self._newest
        silence_s = max(self._settings.timeout_s, _LEAST_SILENCE_S)
        if newest is None and now_s - self._opened_s < max(_SUBSCRIBING_S, silence_s):
            return "waiting", "Listening"
        if newest is None or now_s - self._heard_s > silence_s:
            is_resting = self._plan.scans(self.name)  # it may send only while it scans
            return ("waiting", "No scan now") if is_resting else ("fault", "Silent")
        if newest.status == Status.BROKEN:
            return "fault", "Broken"
        if phase == Phase.MAIN and newest.suspicion():
            return "doubt", spoken(newest.suspicion()).capitalize()
        if phase == Phase.MAIN and newest.status != Status.OK:
            return "doubt", "Cannot judge"
        return "good", "Working"

    def _gauge(self, measure: str, shown: Evidence | None) -> dict[str, Any]:
        name, unit = name_and_unit(measure)
        low, high = self._limits.get(measure, (None, None))
        value = shown.measures.get(measure) if shown else None
        return {"name": name, "unit": unit, "value": value, "low": low, "high": high}

    def state(self, phase: Phase, now_s: float, weld: WeldSummary | None = None) -> dict[str, Any]:
        health, words = self._health(phase, now_s)
        is_shown = self._sample is not None and (self.is_held or words != "Silent")
        shown, outline = self._at_stop(weld) or (self._shown, None)
        measures = list(self._limits)
        if self.kind == "profile":
            measures = list(dict.fromkeys([*measures, "width_mm", "height_mm"]))
        state = {
            "name": self.name,
            "title": spoken(self.name).capitalize(),
            "kind": self.kind,
            "health": health,
            "words": words,
            "detail": self._newest.detail if self._newest and health != "good" else "",
            "held": self.is_held and shown is not None,
            "picture": self._pictures if is_shown else 0,
        }
        if self.kind == "trend" and shown:
            state["history"] = list(self._history)
            measures = list(dict.fromkeys([self._plotted(shown), *measures]))[:1]
        if self.trace and self.kind == "profile" and is_shown:
            state["profile"] = outline or self.trace.condense(self._sample)
        return state | {"gauges": [self._gauge(measure, shown) for measure in measures[:_GAUGES]]}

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
