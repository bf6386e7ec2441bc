"""The seam map, the charts and the spectrogram of one weld's report."""

import itertools
import math

import numpy as np

from weld_monitor.core import pages
from weld_monitor.core.along import band_at
from weld_monitor.records.charts import Axis, Chart, Point, chart, span_of, thinned, title_of
from weld_monitor.records.record import STEP_S, Record
from weld_monitor.records.trace_columns import LaneState, TraceColumns

_SHOWN_FIRST = ("width_mm", "height_mm", "area_mm2")
_TRIMS = "trims"
_MAP_PX = 1000
_CHARACTER_PX = 12
_LEAST_MARK_PX = 6
_SECTIONS = 4


class WeldPlots:
    """Everything is drawn along the seam, or along time if the torch did not travel."""

    def __init__(self, record: Record, traces: TraceColumns) -> None:
        self._record, self._traces = record, traces
        self.along_seam = record.length_mm > 0
        self.x_label = "mm along the seam" if self.along_seam else "s"
        self._span = 0.0, record.length_mm or max(record.duration_s, STEP_S)
        self.map_axis = Axis(*self._span, 0, _MAP_PX)
        self._senses = traces.senses
        self.lane_name_em = 1 + 0.55 * max(map(len, ["findings", *self._senses]))

    def _x(self, sense: str = "") -> np.ndarray:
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
        main_from = self._x()[in_main.argmax()] if in_main.any() else math.inf
        for sense in self._senses:
            states = self._traces.states(sense)
            counts = in_main & (self._x(sense) >= main_from)
            states = np.where(counts | np.isnan(states), states, LaneState.BLANKED)
            pixels = np.nan_to_num(self._at_each_pixel(sense, states, self.map_axis)).astype(int)
            self._lay_map_over(sense, pixels)
            self._lay_findings_over(sense, pixels)
            lanes[sense], left = [], 0
            for state, run in itertools.groupby(pixels.tolist()):
                width = len(list(run))
                lanes[sense].append((left, width, LaneState(state).name.lower()))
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
                shown[:] = LaneState.UNWELDED
            elif stretch.zone == "main" and sense not in stretch.judged_by:
                shown[shown != LaneState.SUSPECT] = LaneState.UNJUDGED

    def _lay_findings_over(self, sense: str, pixels: np.ndarray) -> None:
        """A stop can follow its cause so soon that no step of the main phase holds it."""
        for finding in self._record.findings if self.along_seam else ():
            if sense in finding.senses and not finding.sensor_fault:
                left, right = sorted(
                    round(self.map_axis(mm)) for mm in (finding.start_mm, finding.end_mm)
                )
                shown = pixels[max(min(left, right - _LEAST_MARK_PX), 0) : right]
                # A sense may have joined the finding for only a part of its stretch.
                if LaneState.SUSPECT not in shown:
                    shown[:] = LaneState.SUSPECT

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
        """By sense, and then those of the trims."""
        traces, charts = self._traces, {}
        for sense in self._senses:
            names = sorted(traces.measures[sense], key=lambda name: name not in _SHOWN_FIRST)
            charts[sense] = [
                self._chart(sense, name, traces.measure(sense, name)) for name in names
            ]
        charts[_TRIMS] = [self._chart(_TRIMS, name, traces.trim(name)) for name in traces.trims]
        return {group: list(filter(None, own)) for group, own in charts.items()}

    def _chart(self, sense: str, name: str, y: np.ndarray) -> Chart | None:
        """A measure that is zero all along gets none."""
        x = self._x(sense)
        x, y = x[x >= 0], y[x >= 0]
        if len(x) < 2 or not np.nan_to_num(y).any():
            return None
        return chart(
            title_of(name),
            self.x_label,
            {name: thinned(x, y)},
            self._span,
            limits=self._record.limits.get(sense, {}).get(name, ()),
            moving_limits=self._moving_limits(sense, name),
        )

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

        numbers = self._at_each_pixel(sense, self._traces.spectrum_numbers(sense), self.map_axis)
        levels = np.array(mel_db)[np.nan_to_num(numbers).astype(int)]
        levels[np.isnan(numbers)] = math.nan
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
