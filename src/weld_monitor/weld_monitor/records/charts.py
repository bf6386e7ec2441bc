"""The geometry of the reports' charts. Templates draw it as SVG, which is quick and prints well."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Point = tuple[float, float]
LEFT, TOP = 46, 8
MAX_POINTS = 400
_UNITS = {
    "kj_mm": "kJ/mm",
    "mm_s": "mm/s",
    "m_min": "m/min",
    "l_min": "l/min",
    "mm2": "mm²",
    "mm": "mm",
    "deg": "°",
    "percent": "%",
    "hz": "Hz",
    "db": "dB",
    "px": "px",
    "a": "A",
    "v": "V",
    "w": "W",
}


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def percent(self, pixel: float) -> float:
        return round(100 * (pixel - self.start) / (self.end - self.start), 2)

    def ticks(self, spacing_px: float, least_step: float = 0) -> list[tuple[float, str]]:
        """Positions and labels, at multiples of 1, 2 or 5 about `spacing_px` apart."""
        rough = max((self.high - self.low) * spacing_px / abs(self.end - self.start), least_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        numbers = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self(number * step), f"{number * step:g}") for number in numbers]


def span_of(values: Iterable[float]) -> Point:
    """A range with a margin, never so narrow that steady values look like a change."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    margin = max(0.1 * (high - low), 0.05 * max(abs(low), abs(high))) or 1.0
    return low - margin, high + margin


def thinned(x: np.ndarray, y: np.ndarray) -> list[Point]:
    """A line that is short enough to draw, and still has every peak and dip."""
    if len(x) > MAX_POINTS:
        starts = np.linspace(0, len(x), MAX_POINTS // 2, endpoint=False).astype(int)
        y = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)]).ravel()
        x = x[starts].repeat(2)
    return list(zip(x.tolist(), y.tolist(), strict=True))


def name_and_unit(measure: str) -> tuple[str, str]:
    for suffix, unit in _UNITS.items():
        if measure.endswith(f"_{suffix}"):
            return measure.removesuffix(f"_{suffix}").replace("_", " "), unit
    return measure.replace("_", " "), ""


def title_of(measure: str) -> str:
    return ", ".join(filter(None, name_and_unit(measure)))


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    x: Axis
    y: Axis
    lines: Mapping[str, Sequence[Point]]
    limits: Sequence[float] = ()
    moving_limits: Sequence[Sequence[Point]] = ()

    def path(self, points: Iterable[Point], joined: bool = True) -> str:
        """What was not measured is a gap in the line."""
        commands, pen_down = [], False
        for x, y in points:
            if math.isfinite(y):
                place = f"{self.x(x):g} {self.y(y):g}"
                commands.append(f"L{place}" if pen_down else f"M{place}h0")
            pen_down = joined and math.isfinite(y)
        return "".join(commands)


def chart(
    title: str,
    x_label: str,
    lines: Mapping[str, Sequence[Point]],
    x_span: Point | None = None,
    y_span: Point | None = None,
    size: Point = (270, 90),
    limits: Iterable[float | None] = (),
    moving_limits: Sequence[Sequence[Point]] = (),
) -> Chart:
    x_span = x_span or span_of(x for line in lines.values() for x, _ in line)
    drawn = [limit for limit in limits if limit is not None]
    y_span = y_span or span_of(
        [*drawn, *(y for line in (*lines.values(), *moving_limits) for _, y in line)]
    )
    x, y = Axis(*x_span, LEFT, LEFT + size[0]), Axis(*y_span, TOP + size[1], TOP)
    return Chart(title, x_label, x, y, lines, drawn, moving_limits)
