"""Makes a log's time column into seconds that start at 0 and never go back."""

from collections.abc import Callable

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_header import MINUTES_AND_SECONDS, TIME_OF_DAY

TIME_UNITS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "days": 86_400}
TIME_UNITS["100 ns"] = 1e-7
_PERIODS_S = {TIME_OF_DAY: 86_400, MINUTES_AND_SECONDS: 3600}
LONGEST_STEP_S = 2.0
_SHORTEST_LOG_S, _LONGEST_ARC_S = 0.5, 1000.0  # to tell a unit by; no limits once it is stated
_SHORTEST_USUAL_LOG_S, _LONGEST_USUAL_ARC_S = 0.005, 120.0
_MOST_USUAL_ARCS, _SHORTEST_STEP_MS = 100, 0.0009
_MOST_BEHIND_S, _MOST_STRAY_ROWS = 1.0, 10
_CLOCK_S = (1e9, 4.2e9)  # today, as Unix and LabVIEW count it
_TICKS = ((1.26e17, 1.5e17), (6.3e17, 6.6e17))  # today, as Windows and .NET count it
_SERIAL_DAYS = (30_000, 800_000)  # today, as Excel and MATLAB count it
_SAMPLE_ROWS, _FEWEST_UPDATES = 1_000_000, 5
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
    if not unit and _are_clock_digits(times):
        unit = TIME_OF_DAY
        times = times // 10_000 * 3600 + times // 100 % 100 * 60 + times % 100
    _mend_unset_start(times)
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
    if not step * factor <= LONGEST_STEP_S:
        raise InputError(
            f"the times are {step * factor:g} s apart, and {LONGEST_STEP_S:g} s is the most: "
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
    return InputError(
        f"the time of row {row + 1} goes back: sort the rows by time if they are out of order; "
        f"if the clock was set or began again, split the log there, {_OR_RATE}"
    )


def _are_clock_digits(times: np.ndarray) -> bool:
    """Whether they run as 101559.9, 101600.0. Within one minute, those are seconds as well."""
    times = times[:_SAMPLE_ROWS]
    seconds = times % 100
    if not (0 <= times.min() <= times.max() < 240_000 and seconds.max() < 60):
        return False
    return bool(((seconds[:-1] >= 59) & (seconds[1:] < 1)).any())


def _mend_unset_start(times: np.ndarray) -> None:
    """A logger may write a few rows at zero before it has the date."""
    first = int((times[: _MOST_STRAY_ROWS + 1] != 0).argmax())
    following = times[first : first + 2]
    if following[0] > _CLOCK_S[0] and np.ptp(following) < following[0] / 1e6:
        times[:first] = following[0]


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
    strays = np.flatnonzero(behind_s > _MOST_BEHIND_S)
    lasting = strays[_MOST_STRAY_ROWS:] - strays[:-_MOST_STRAY_ROWS] == _MOST_STRAY_ROWS
    if lasting.any():
        raise _goes_back(strays[lasting.argmax()])
    if len(strays) > len(times_s) / 20:
        raise _goes_back(strays[0])
    behind_s[strays] = 0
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
    if any(low < times[0] < high for low, high in _TICKS):
        return "100 ns"
    units = [u for u in ("s", "ms", "us", "ns") if step * TIME_UNITS[u] <= LONGEST_STEP_S]
    span = times.max() - times[0]
    arcs = _arc_lengths(times, step, level) if span > _LONGEST_USUAL_ARC_S else []
    arc = max(arcs, default=0)
    fitting = [unit for unit in units if arc * TIME_UNITS[unit] <= _LONGEST_ARC_S]
    for unit in units:
        # A count of ms since power-on also reaches such numbers, but it is whole.
        may_be_count = unit not in fitting and step >= 1
        if _CLOCK_S[0] <= times[0] * TIME_UNITS[unit] <= _CLOCK_S[1] and not may_be_count:
            return unit
    if "s" in fitting:
        may_be_ms = step >= _SHORTEST_STEP_MS
        if may_be_ms and arc > _LONGEST_USUAL_ARC_S:
            warn(_seconds_in_doubt(f"an arc burns for {arc:.0f} s", "ms"))
        elif may_be_ms and len(arcs) > _MOST_USUAL_ARCS:
            warn(_seconds_in_doubt(f"there are about {len(arcs)} arcs", "ms"))
        elif span < _SHORTEST_USUAL_LOG_S:
            warn(_seconds_in_doubt(f"the log lasts {span:.2g} s", "days"))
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


def _seconds_in_doubt(sign: str, other: str) -> str:
    return (
        f"the times have no unit, and are read as seconds, so {sign}: "
        f"title them 'time (s)' or 'time ({other})', or give --time-unit"
    )


def _are_days(first: float, step: float) -> bool:
    step_s = step * TIME_UNITS["days"]
    if _SERIAL_DAYS[0] < first < _SERIAL_DAYS[1]:
        return step_s < 1.1
    # A time of day with no date looks like a fast capture, but its rate is round only in days.
    rates_hz = np.array([1, 2, 4, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000])
    return bool(0 <= first < 1 and np.isclose(step_s * rates_hz, 1, atol=0.01).any())


def _arc_lengths(times: np.ndarray, step: float, level: np.ndarray) -> list[float]:
    """Each stretch, in the times' own unit, in which the level is up and keeps moving."""
    times, level = times[:_SAMPLE_ROWS], level[:_SAMPLE_ROWS]
    is_up = np.abs(level) > 10
    live = times[1:][is_up[1:] & is_up[:-1] & (level[1:] != level[:-1])]
    if len(live) < 2:
        return []
    # A slow source holds each reading for many rows.
    update = max(step, np.median(np.diff(live)) if len(live) > _FEWEST_UPDATES else 0)
    pauses = np.flatnonzero(np.diff(live) > max(5 * update, 2))
    return list(live[np.r_[pauses, -1]] - live[np.r_[0, pauses + 1]])
