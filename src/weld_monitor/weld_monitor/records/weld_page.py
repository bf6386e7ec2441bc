"""The report of one weld."""

import itertools
import math
from array import array
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core import pages
from weld_monitor.core.along import band_at
from weld_monitor.records.charts import Axis, Chart, Point, chart, span_of, thinned, title_of
from weld_monitor.records.exhibits import exhibits, frames_of
from weld_monitor.records.record import STEP_S, Record, SenseStep, Step, read_steps
from weld_monitor.records.scan_steps import along_seam

_TEMPLATE = Path(__file__).with_name("weld.html")
_LEADING = ("width_mm", "height_mm", "area_mm2")
_TRIMS = "trims"
# Among the measures of a sense: which of its spectra belongs to the step.
_SPECTRUM = " spectrum"
_MAP_PX = 1000
_CHARACTER_PX = 12
_LEAST_MARK_PX = 6
_SECTIONS = 4
# In rising order of what must stay visible where a long seam is drawn small.
_STATES = ("none", "blanked", "measured", "clear", "unjudged", "suspect", "unwelded")
# A sense with ten results a second may miss a step. That is no gap.
_HOLD_S = 2.5 * STEP_S


def _state(said: SenseStep) -> str:
    if max(said.defects.values(), default=0) >= 0.5:
        return "suspect"
    if said.judged < 0.5:
        return "unjudged"
    return "clear" if said.defects else "measured"


@dataclass
class _Traces:
    """The steps as columns. A sense's state is its measure with no name."""

    time_s: array = field(default_factory=lambda: array("d"))
    position_mm: array = field(default_factory=lambda: array("d"))
    in_main: array = field(default_factory=lambda: array("d"))
    # By sense and measure: step numbers and values, alternating.
    series: dict[tuple[str, str], array] = field(
        default_factory=lambda: defaultdict(lambda: array("d"))
    )
    mel_db: dict[str, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    profiles: dict[str, list[tuple[float, np.ndarray]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, step: Step) -> None:
        values = {(_TRIMS, name): value for name, value in step.trims.items()}
        for sense, said in step.senses.items():
            values |= {(sense, name): value for name, value in said.measures.items()}
            values[sense, ""] = _STATES.index(_state(said))
            if said.mel_db:
                values[sense, _SPECTRUM] = len(self.mel_db[sense])
                self.mel_db[sense].append(np.array(said.mel_db, np.float32))
            if said.profile_mm:
                self.profiles[sense].append((step.position_mm, np.array(said.profile_mm)))
        for key, value in values.items():
            self.series[key].extend((len(self.time_s), value))
        self.time_s.append(step.time_s)
        self.position_mm.append(step.position_mm)
        self.in_main.append(step.phase == "main")

    def column(self, sense: str, name: str) -> np.ndarray:
        """A value for each step, or NaN. A trim that is not listed is zero."""
        numbers, values = np.reshape(self.series[sense, name], (-1, 2)).T
        time_s = np.asarray(self.time_s)
        column = np.full(len(time_s), 0.0 if sense == _TRIMS else math.nan)
        column[numbers.astype(int)] = values
        if sense == _TRIMS:
            return column
        spoke = np.array(self.series[sense, ""][::2], int)
        latest = spoke[np.searchsorted(spoke, np.arange(len(time_s)), "right") - 1]
        age_s = time_s - time_s[latest]
        return np.where((age_s >= 0) & (age_s <= _HOLD_S), column[latest], math.nan)


class _Page:
    """Everything is drawn along the seam, or along time if the torch did not travel."""

    def __init__(self, record: Record, traces: _Traces) -> None:
        self._record, self._traces = record, traces
        self.along_seam = record.length_mm > 0
        self.x_label = "mm along the seam" if self.along_seam else "s"
        self._span = 0.0, record.length_mm or max(record.duration_s, STEP_S)
        self.map_axis = Axis(*self._span, 0, _MAP_PX)
        self._senses = sorted({sense for sense, _ in traces.series} - {_TRIMS})
        self.lane_name_em = 1 + 0.55 * max(map(len, ["findings", *self._senses]))

    def _x(self, sense: str) -> np.ndarray:
        if not self.along_seam:
            return np.asarray(self._traces.time_s)
        return np.asarray(self._traces.position_mm) - self._record.lag_mm.get(sense, 0)

    def _at_each_pixel(self, sense: str, values: np.ndarray, axis: Axis) -> np.ndarray:
        """The highest of the values that fall on each pixel; NaN past the last step."""
        x = self._x(sense)
        edges = np.linspace(axis.low, axis.high, int(axis.end - axis.start) + 1)[:-1]
        # A step tells of the stretch that ends at it.
        return np.fmax.reduceat(np.append(values, math.nan), np.searchsorted(x, edges, "right"))

    def lanes(self) -> dict[str, list[tuple[int, int, str]]]:
        """For each sense, stretches of the seam map as left edge, width and state."""
        in_main = np.asarray(self._traces.in_main, bool)
        lanes: dict[str, list[tuple[int, int, str]]] = {}
        main_from = self._x("")[in_main.argmax()] if in_main.any() else math.inf
        for sense in self._senses:
            states = self._traces.column(sense, "")
            counts = in_main & (self._x(sense) >= main_from)
            states = np.where(counts | np.isnan(states), states, _STATES.index("blanked"))
            pixels = np.nan_to_num(self._at_each_pixel(sense, states, self.map_axis)).astype(int)
            self._lay_map_over(sense, pixels)
            self._lay_findings_over(sense, pixels)
            lanes[sense], left = [], 0
            for state, run in itertools.groupby(pixels.tolist()):
                width = len(list(run))
                lanes[sense].append((left, width, _STATES[state]))
                left += width
        return lanes

    def _lay_map_over(self, sense: str, pixels: np.ndarray) -> None:
        """The traces tell what a sense said, and the supervisor's map whether that counted."""
        for stretch in self._record.seam_map:
            span = (
                (stretch.start_mm, stretch.end_mm)
                if self.along_seam
                else (stretch.start_s, stretch.end_s)
            )
            left, right = (round(self.map_axis(edge)) for edge in span)
            shown = pixels[left:right]
            if stretch.zone == "unwelded":
                shown[:] = _STATES.index("unwelded")
            elif stretch.zone == "main" and sense not in stretch.judged_by:
                shown[shown != _STATES.index("suspect")] = _STATES.index("unjudged")

    def _lay_findings_over(self, sense: str, pixels: np.ndarray) -> None:
        """A stop can follow its cause so soon that no step of the main phase holds it."""
        for finding in self._record.findings if self.along_seam else ():
            if sense in finding.senses and not finding.sensor_fault:
                left, right = sorted(
                    round(self.map_axis(mm)) for mm in (finding.start_mm, finding.end_mm)
                )
                shown = pixels[max(min(left, right - _LEAST_MARK_PX), 0) : right]
                # A sense may have joined the finding for only a part of its stretch.
                if _STATES.index("suspect") not in shown:
                    shown[:] = _STATES.index("suspect")

    def finding_numbers(self) -> dict[float, str]:
        """By their place on the seam map. Those that would overlap are listed together."""
        labels: dict[float, str] = {}
        left = -math.inf
        starts = (self.map_axis(finding.start_mm) for finding in self._record.findings)
        for x, number in sorted(zip(starts, itertools.count(1), strict=False)):
            if x > left + _CHARACTER_PX * (len(labels.get(left, "")) + 1):
                left, labels[x] = x, str(number)
            else:
                labels[left] += f", {number}"
        return labels

    def charts(self) -> dict[str, list[Chart]]:
        charts: dict[str, list[Chart]] = {sense: [] for sense in (*self._senses, _TRIMS)}
        for sense, name in sorted(self._traces.series, key=lambda key: key[1] not in _LEADING):
            if name not in ("", _SPECTRUM):
                x, y = self._x(sense), self._traces.column(sense, name)
                x, y = x[x >= 0], y[x >= 0]
                if np.nan_to_num(y).any() and len(x) > 1:
                    lines = {name: thinned(x, y)}
                    limits = self._record.limits.get(sense, {}).get(name, ())
                    drawn = chart(
                        title_of(name),
                        self.x_label,
                        lines,
                        self._span,
                        limits=limits,
                        moving_limits=self._moving_limits(sense, name),
                    )
                    charts[sense].append(drawn)
        return charts

    def _moving_limits(self, sense: str, measure: str) -> list[list[Point]]:
        rows = self._record.limits_along.get(sense, {}).get(measure)
        if not (rows and self.along_seam):
            return []
        bands = {mm: band_at(rows, mm) for mm in np.linspace(*self._span, 100).tolist()}
        return [[(mm, b.low) for mm, b in bands.items()], [(mm, b.high) for mm, b in bands.items()]]

    def spectrogram(self, sense: str) -> str:
        mel_db = self._traces.mel_db[sense]
        if not mel_db or len({len(bands) for bands in mel_db}) > 1:
            return ""
        from weld_monitor.core.spectrogram import spectrogram_image

        numbers = self._at_each_pixel(sense, self._traces.column(sense, _SPECTRUM), self.map_axis)
        levels = np.array([*mel_db, mel_db[0] * math.nan])[
            np.nan_to_num(numbers, nan=-1).astype(int)
        ]
        return pages.image_uri(spectrogram_image(levels, len(levels)).repeat(3, axis=0))

    def sections(self, sense: str) -> Chart | None:
        """A few profiles, spread along the weld, with the bead pointing up."""
        lag_mm = self._record.lag_mm.get(sense, 0)
        seen = [
            (mm - lag_mm, points) for mm, points in self._traces.profiles[sense] if mm >= lag_mm
        ]
        if not seen:
            return None
        chosen = (seen[i] for i in np.linspace(len(seen) - 1, 0, _SECTIONS).astype(int)[::-1])
        lines: dict[str, list[Point]] = {}
        plate_mm = np.median(seen[0][1][:, 1])
        for mm, points in chosen:
            z = (points[:, 1] - plate_mm) * (-1 if self._record.z_down else 1)
            lines[f"{mm:.0f} mm"] = thinned(points[:, 0], z)
        y_span = span_of(z for line in lines.values() for _, z in line)
        return chart("sections, mm", "mm across the seam", lines, None, y_span)


def _scan_page(record: Record, steps: list[Step]) -> _Page:
    traces = _Traces()
    for step in steps:
        if 0 <= step.position_mm <= record.length_mm:
            traces.add(step)
    # The map has the scan's coverage only by whole stretches.
    return _Page(record.model_copy(update={"seam_map": ()}), traces)


def _decisions(record: Record) -> list[tuple[float, float | None, str, str]]:
    rows: list[tuple[float, float | None, str, str]] = []
    for heard in record.acknowledgements:
        what = "acknowledged" if heard.accepted else "acknowledgement refused"
        who = f"by {heard.by} " if heard.by else ""
        rows.append((heard.time_s, None, what, f"{who}through {heard.source}: {heard.detail}"))
    for command in record.commands:
        trims = ", ".join(
            title_of(name).replace(",", f" {value:+.2f}")
            for name, value in asdict(command.trims).items()
            if value
        )
        what = command.action + ", latched" * command.latched
        why = "; ".join(filter(None, [command.reason, trims and f"trims: {trims}"]))
        rows.append((command.time_s, command.position_mm, what, why))
    return sorted(rows, key=lambda row: row[0])


def render_weld(folder: Path, record: Record, layout: Any = "base.html", **values: Any) -> str:
    """`layout` is the template round it, and `values` are for that."""
    traces, later = _Traces(), []
    scanners = {scan.sense for scan in record.scans}
    for step in read_steps(folder):
        if step.time_s <= record.duration_s + STEP_S:
            step.senses = {name: said for name, said in step.senses.items() if name not in scanners}
            traces.add(step)
        elif not scanners.isdisjoint(step.senses):
            later.append(step)
    page, frames = _Page(record, traces), frames_of(folder, record)
    lanes, charts = page.lanes() if record.duration_s else {}, page.charts()
    sections = {sense: page.sections(sense) for sense in charts}
    for scan in record.scans if page.along_seam else ():
        scanned = _scan_page(record, along_seam(later, scan))
        lanes |= scanned.lanes()
        charts[scan.sense] = scanned.charts().get(scan.sense, [])
        sections[scan.sense] = scanned.sections(scan.sense)
    return pages.render(
        _TEMPLATE,
        record=record,
        page=page,
        lanes=lanes,
        charts=charts,
        sections=sections,
        frames=frames,
        exhibits=exhibits(folder, record, frames),
        decisions=_decisions(record),
        title_of=title_of,
        layout=layout,
        **values,
    )
