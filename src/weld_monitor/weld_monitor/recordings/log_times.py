"""Makes a log's time column into seconds that start at 0 and never go back."""

from collections.abc import Callable

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_header import MINUTES_AND_SECONDS, TIME_OF_DAY

TIME_UNITS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "days": 86_400}
_PERIODS_S = {TIME_OF_DAY: 86_400, MINUTES_AND_SECONDS: 3600}
_LONGEST_STEP_S = 2.0
_SHORTEST_LOG_S, _LONGEST_ARC_S = 0.5, 1000.0  # to tell a unit by; no limits once it is stated
_MOST_BEHIND_S = 1.0
_CLOCK_S = (1e9, 4.2e9)  # today, as Unix and LabVIEW count it
_SERIAL_DAYS = (30_000, 800_000)  # today, as Excel and MATLAB count it
_SAMPLE_ROWS = 1_000_000
_OR_RATE = "or give the rows' --rate"


def elapsed_s(
    times: np.ndarray, unit: str, level: np.ndarray, warn: Callable[[str], None]
) -> np.ndarray:
    """`times` are in seconds if the file states a `unit`, and are changed in place.

    `level` is the current or the voltage, which helps to tell a unit that is not stated.
    """
    if not np.isfinite(times).all():
        row = np.isfinite(times).argmin() + 1
        raise InputError(f"the time of row {row} is missing: fill it in, {_OR_RATE}")
    if len(times) == 1:
        return np.zeros(1)
    if unit in _PERIODS_S:
        times = np.unwrap(times, period=_PERIODS_S[unit])
    backward = np.flatnonzero(times[1:] < times[:-1]) + 1
    steps = np.diff(times[:_SAMPLE_ROWS])
    if not (steps > 0).any():
        if len(backward):
            raise _goes_back(backward[0])
        raise InputError(f"the times stand still: save them with more digits, {_OR_RATE}")
    if unit == MINUTES_AND_SECONDS and _often_repeat(times) and not (times % 1).any():
        raise InputError(f"times such as 10:05 may be hours or minutes: write 0:10:05, {_OR_RATE}")
    _mend_strays(times, backward)
    step = float(np.median(steps[steps > 0]))
    factor = 1 if unit else TIME_UNITS[_unstated_unit(times, step, level, warn)]
    if not step * factor <= _LONGEST_STEP_S:
        raise InputError(
            f"the times are {step * factor:g} s apart, and {_LONGEST_STEP_S:g} s is the most: "
            f"check their unit and digits, {_OR_RATE}"
        )
    times -= times[0]
    times *= factor
    times.round(9, out=times)  # or 10:00:01.01 comes out as 1.010000000002 s
    behind_s = _hold_in_order(times) if len(backward) else 0.0
    if not np.isfinite(times[-1]):
        raise InputError(f"the times are too large: correct them, {_OR_RATE}")
    jitters = len(backward) > len(times) / 100
    if jitters or _often_repeat(times):
        return _spread(times, max(step * factor, behind_s))
    return times


def _often_repeat(times: np.ndarray) -> bool:
    return bool((times[1:] == times[:-1]).mean() > 1 / 3)


def _goes_back(row: int) -> InputError:
    return InputError(f"the time of row {row + 1} goes back: sort the rows by time, {_OR_RATE}")


def _mend_strays(times: np.ndarray, backward: np.ndarray) -> None:
    """One stamp out of order, between two that are in order, is put halfway between them."""
    for rows in (backward, backward - 1):
        rows = rows[(rows > 0) & (rows < len(times) - 1)]
        before, own, after = times[rows - 1], times[rows], times[rows + 1]
        stray = (before <= after) & ((own < before) | (own > after))
        times[rows[stray]] = (before + after)[stray] / 2


def _hold_in_order(times_s: np.ndarray) -> float:
    """Rows keep their order, and time waits for stamps that fall behind. Returns by how much."""
    behind_s = np.maximum.accumulate(times_s) - times_s
    if behind_s.max() > _MOST_BEHIND_S:
        raise _goes_back(int((behind_s > _MOST_BEHIND_S).argmax()))
    np.maximum.accumulate(times_s, out=times_s)
    return float(behind_s.max())


def _spread(times_s: np.ndarray, tick_s: float) -> np.ndarray:
    """Where the clock is coarse or jitters, the rows of one stamp share its tick evenly."""
    starts = np.flatnonzero(np.diff(times_s, prepend=-1))
    counts = np.diff(starts, append=len(times_s))
    ticks_s = np.minimum(np.diff(times_s[starts], append=np.inf), tick_s)
    # The log begins and ends in mid-tick.
    full = counts.astype(float)
    full[[0, -1]] = np.maximum(counts[[0, -1]], np.median(counts[1:-1]) if len(counts) > 2 else 0)
    ranks = np.arange(len(times_s)) - np.repeat(starts, counts).astype(float)
    ranks[: counts[0]] += full[0] - counts[0]
    spread_s = times_s + ranks * np.repeat(ticks_s / full, counts)
    return spread_s - spread_s[0]


def _unstated_unit(
    times: np.ndarray, step: float, level: np.ndarray, warn: Callable[[str], None]
) -> str:
    """The only unit in which the times could be those of a weld."""
    if _are_days(times[0], step):
        warn("the times have no unit, and are read as a spreadsheet's days")
        return "days"
    units = [u for u in ("s", "ms", "us", "ns") if step * TIME_UNITS[u] <= _LONGEST_STEP_S]
    for unit in units:
        if _CLOCK_S[0] <= times[0] * TIME_UNITS[unit] <= _CLOCK_S[1]:
            return unit
    span = times[-1] - times[0]
    arc = _longest_arc(times, step, level) if span > _LONGEST_ARC_S else 0
    fitting = [unit for unit in units if arc * TIME_UNITS[unit] <= _LONGEST_ARC_S]
    if "s" in fitting:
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


def _are_days(first: float, step: float) -> bool:
    step_s = step * TIME_UNITS["days"]
    if _SERIAL_DAYS[0] < first < _SERIAL_DAYS[1]:
        return step_s < 1.1
    # A time of day with no date looks like a fast capture, but its rate is round only in days.
    rates_hz = np.array([1, 2, 4, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000])
    return bool(0 <= first < 1 and np.isclose(step_s * rates_hz, 1, atol=0.01).any())


def _longest_arc(times: np.ndarray, step: float, level: np.ndarray) -> float:
    """The longest stretch, in the times' own unit, in which the level is up and keeps moving."""
    times, level = times[:_SAMPLE_ROWS], level[:_SAMPLE_ROWS]
    live = times[1:][(np.abs(level[1:]) > 10) & (level[1:] != level[:-1])]
    if not len(live):
        return 0.0
    pauses = np.flatnonzero(np.diff(live) > max(5 * step, 2))
    return float((live[np.r_[pauses, -1]] - live[np.r_[0, pauses + 1]]).max())
