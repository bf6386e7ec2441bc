"""Tells the unit of a time column whose title states none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from weld_monitor.core.errors import InputError

TIME_UNITS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "days": 86_400}
TIME_UNITS["100 ns"] = 1e-7
LONGEST_STEP_S = 2.0
SAMPLE_ROWS = 1_000_000
CLOCK_S = (1e9, 4.2e9)  # today, as Unix and LabVIEW count it
_TICKS = ((1.26e17, 1.5e17), (6.3e17, 6.6e17))  # today, as Windows and .NET count it
_SERIAL_DAYS = (30_000, 800_000)  # today, as Excel and MATLAB count it
# These only serve to tell a unit by. They do not limit a log that states its unit.
_SHORTEST_LOG_S, _LONGEST_ARC_S = 0.5, 1000.0
_LONGEST_USUAL_ARC_S, _MOST_USUAL_ARCS = 120.0, 100
_SHORTEST_CAPTURE_S, _SHORTEST_USUAL_LOG_S = 0.005, 1.0
_SHORTEST_STEP_MS = _SHORTEST_STEP_MIN = 0.0009  # just under three decimals
_ROUND_RATES_HZ = np.array([1, 2, 4, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000])
_FEWEST_ROWS = 20  # for their number and rate to say anything
_LEAST_ARC_LEVEL, _FEWEST_UPDATES = 10.0, 5


class Clues(NamedTuple):
    """What the rest of a log says about its times."""

    level: np.ndarray  # the current, or else the voltage
    has_other_columns: bool  # such as a wire feed or a job, which an oscilloscope does not record


class _Doubt(NamedTuple):
    """Why times that could be seconds may be in another unit."""

    other_unit: str
    sign: str
    is_as_likely: bool


def unstated_unit(times: np.ndarray, step: float, clues: Clues, warn: Callable[[str], None]) -> str:
    """The unit in which the times are those of a weld. Refuses them if two are as likely."""
    if _are_days(times[0], step):
        warn("the times have no unit, and are read as a spreadsheet's days")
        return "days"
    if any(low < times[0] < high for low, high in _TICKS):
        return "100 ns"
    units = [u for u in ("s", "ms", "us", "ns") if step * TIME_UNITS[u] <= LONGEST_STEP_S]
    span = times.max() - times[0]
    arcs = _arc_lengths(times, step, clues.level) if span > _LONGEST_USUAL_ARC_S else []
    arc = max(arcs, default=0)
    fitting = [unit for unit in units if arc * TIME_UNITS[unit] <= _LONGEST_ARC_S]
    for unit in units:
        # A count of ms since power-on also reaches such numbers, but it is whole.
        may_be_count = unit not in fitting and step >= 1
        if CLOCK_S[0] <= times[0] * TIME_UNITS[unit] <= CLOCK_S[1] and not may_be_count:
            return unit
    if "s" in fitting:
        doubt = _may_be_ms(span, step, arcs, clues) or _may_be_longer_unit(times, step, clues)
        if doubt:
            _report(doubt, warn)
        return "s"
    lasting = [unit for unit in fitting if span * TIME_UNITS[unit] >= _SHORTEST_LOG_S]
    if len(lasting) == 1 and "s" not in units:
        warn(f"the times have no unit, and are read as {lasting[0]}; set another with --time-unit")
        return lasting[0]
    likely = (lasting or fitting or ["ns"])[:2]
    sign = f"an arc would burn for {arc:.0f} s" if "s" in units else f"rows are {step:g} apart"
    raise InputError(
        f"the times seem not in seconds ({sign}) but in {' or '.join(likely)}: "
        f"name their unit in the header, as in 'time ({likely[0]})', or with --time-unit"
    )


def _report(doubt: _Doubt, warn: Callable[[str], None]) -> None:
    remedy = f"title them 'time (s)' or 'time ({doubt.other_unit})', or give --time-unit"
    if doubt.is_as_likely:
        raise InputError(f"the times have no unit, and in seconds {doubt.sign}: {remedy}")
    warn(f"the times have no unit, and are read as seconds, so {doubt.sign}: {remedy}")


def _may_be_ms(span: float, step: float, arcs: list[float], clues: Clues) -> _Doubt | None:
    """A long, slow log in seconds looks like a fast capture of current and voltage in ms."""
    if step < _SHORTEST_STEP_MS:
        return None
    if max(arcs, default=0) > _LONGEST_USUAL_ARC_S:
        sign = f"an arc burns for {max(arcs):.0f} s"
    elif len(arcs) > _MOST_USUAL_ARCS:
        sign = f"there are about {len(arcs)} arcs"
    else:
        return None
    # A capture that is too short to hold a whole weld begins or ends in mid-arc.
    is_cut_from_arc = bool((np.abs(clues.level[[0, -1]]) > _LEAST_ARC_LEVEL).any())
    may_be_capture = is_cut_from_arc or span * TIME_UNITS["ms"] >= _SHORTEST_LOG_S
    return _Doubt("ms", sign, may_be_capture and not clues.has_other_columns)


def _may_be_longer_unit(times: np.ndarray, step: float, clues: Clues) -> _Doubt | None:
    """A slow log in minutes looks like a short, fast one in seconds, at a rate such as 600 Hz."""
    if len(times) < _FEWEST_ROWS:
        return None
    steps = np.diff(times[:SAMPLE_ROWS])
    # Rounding makes single steps uneven or zero, but leaves their mean.
    mean_step = float(steps[(steps >= 0) & (steps <= 3 * step)].mean())
    span = times.max() - times[0]
    for unit in ("min", "h"):
        factor = TIME_UNITS[unit]
        if _is_round_rate(mean_step * factor):
            arcs = _arc_lengths(times * factor, step * factor, clues.level)
            arc_s = max(arcs, default=span * factor)
            if arc_s <= _LONGEST_ARC_S:
                sign = f"an arc burns for only {arc_s / factor:.2g} s, at {1 / mean_step:.0f} Hz"
                return _Doubt(unit, sign, arc_s <= _LONGEST_USUAL_ARC_S)
    if span < _SHORTEST_CAPTURE_S:
        return _Doubt("days", f"the log lasts {span:.2g} s", is_as_likely=True)
    is_slow_in_minutes = _SHORTEST_STEP_MIN <= step <= LONGEST_STEP_S / TIME_UNITS["min"]
    if span < _SHORTEST_USUAL_LOG_S and is_slow_in_minutes:
        return _Doubt("min", f"the log lasts only {span:.2g} s", is_as_likely=False)
    return None


def _are_days(first: float, step: float) -> bool:
    step_s = step * TIME_UNITS["days"]
    if _SERIAL_DAYS[0] < first < _SERIAL_DAYS[1]:
        return step_s < 1.1
    # A time of day with no date looks like a fast capture, but its rate is round only in days.
    return bool(0 <= first < 1) and _is_round_rate(step_s)


def _is_round_rate(step_s: float) -> bool:
    return bool(np.isclose(step_s * _ROUND_RATES_HZ, 1, atol=0.01).any())


def _arc_lengths(times: np.ndarray, step: float, level: np.ndarray) -> list[float]:
    """Each stretch, in the times' own unit, in which the level is up and keeps moving."""
    times, level = times[:SAMPLE_ROWS], level[:SAMPLE_ROWS]
    is_up = np.abs(level) > _LEAST_ARC_LEVEL
    live = times[1:][is_up[1:] & is_up[:-1] & (level[1:] != level[:-1])]
    if len(live) < 2:
        return []
    # A slow source holds each reading for many rows.
    update = max(step, np.median(np.diff(live)) if len(live) > _FEWEST_UPDATES else 0)
    pauses = np.flatnonzero(np.diff(live) > max(5 * update, LONGEST_STEP_S))
    return list(live[np.r_[pauses, -1]] - live[np.r_[0, pauses + 1]])
