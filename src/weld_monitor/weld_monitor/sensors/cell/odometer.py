"""Turns the torch's positions into a travel speed whose integral is the length along the seam."""

import math

import numpy as np

from weld_monitor.sensors.cell.quantities import Point
from weld_monitor.sensors.cell.weave import moving_mean, weave_period_s, zigzags

_STEP_S = 0.02
_UPDATE_S, _SEARCH_S = 0.04, 0.2
# The length of this much of the newest path is worked out afresh as more is known of its weave.
_OPEN_STEPS = 250
# Without a weave, the path is smoothed over the first, and the speed is taken over the second.
_SMOOTHING_STEPS, _SPEED_STEPS = 5, 15
# Until half of a slow weave has passed, its first swing looks like travel.
_FIRST_SWING_S = 0.6
_SHORTEST_CHORD_MM = 1.0
# A torch stands until it is this far from where it stood, and again once it is this slow.
_JITTER_MM, _STANDING_MM_S = 0.5, 0.6
# No torch welds this fast, so this is the move to the next seam.
_FASTEST_MM_S = 150.0
_LONGEST_GAP_S = 2.0
# The speed may differ by these shares from the measured one, to make up what its lag has lost.
_EARLY_CATCH_UP, _CATCH_UP = 0.3, 0.04
_EARLY_S, _CATCH_UP_S = 1.0, 0.3
_OVERRUN_MM = 0.2
# A halt shows only after it, and no length can be taken back, so the count stays this far behind.
_RESERVE_S = 0.05


class Odometer:
    """The seam is the path averaged over one period of the weave, which takes out any pattern."""

    def __init__(self) -> None:
        self._heard: tuple[float, Point] | None = None
        self.begin_seam()

    def begin_seam(self) -> None:
        """Forgets the approach."""
        self._points: list[Point] = []  # one each _STEP_S, up to `_sampled_s`
        self._sampled_s = self._updated_s = self._searched_s = -math.inf
        self._is_standing = True
        self._is_from_start = True  # whether the first point is where the torch set off
        self._period = 0  # of the weave, in steps
        self._speed_mm_s = self._closed_mm = self._reported_mm = 0.0

    def speed_mm_s(self, now_s: float) -> float:
        is_fresh = self._heard is not None and now_s - self._heard[0] <= _LONGEST_GAP_S
        return self._speed_mm_s if is_fresh else 0.0

    def hear(self, point_mm: Point, now_s: float) -> None:
        before, self._heard = self._heard, (now_s, point_mm)
        if before is None or now_s - before[0] > _LONGEST_GAP_S:
            self.begin_seam()
            before = self._heard
        before_s, before_mm = before
        if not self._points:
            self._points, self._sampled_s, self._updated_s = [before_mm], before_s, before_s
        while self._sampled_s + _STEP_S <= now_s + 1e-9:
            self._sampled_s += _STEP_S
            share = min((self._sampled_s - before_s) / max(now_s - before_s, 1e-9), 1.0)
            x, y, z = (a + share * (b - a) for a, b in zip(before_mm, point_mm, strict=True))
            self._points.append((x, y, z))
        if now_s - self._updated_s >= _UPDATE_S - 1e-9 and len(self._points) > 1:
            self._reported_mm += self._speed_mm_s * (now_s - self._updated_s)
            self._updated_s = now_s
            self._is_standing = self._is_standing and not self._sets_off()
            if not self._is_standing:
                self._speed_mm_s = self._travel_mm_s(np.array(self._points), now_s)

    def _sets_off(self) -> bool:
        """If so, the path is cut to begin where the torch stood."""
        del self._points[: -round(_LONGEST_GAP_S / _STEP_S)]
        points = np.array(self._points)
        rest = np.median(points[: len(points) // 2], axis=0)
        away_mm = np.linalg.norm(points - rest, axis=1)
        jitter_mm = float(np.median(away_mm[: len(points) // 2]))
        if away_mm[-min(_SMOOTHING_STEPS - 2, len(points) - 1) :].min() < _JITTER_MM:
            return False
        has_stood = len(points) > _SPEED_STEPS and jitter_mm < _JITTER_MM
        if has_stood and away_mm[-1] < 4 * jitter_mm:
            return False
        if has_stood:
            first = int(np.flatnonzero(away_mm <= 2 * jitter_mm)[-1])
            self._points[: first + 1] = [tuple(rest.tolist())]
        return len(self._points) > 1

    def _travel_mm_s(self, points: np.ndarray, now_s: float) -> float:
        age_s = (len(points) - 1) * _STEP_S
        if now_s - self._searched_s >= _SEARCH_S - 1e-9:
            self._searched_s = now_s
            self._period = round(weave_period_s(points, _STEP_S) / _STEP_S) or self._period
        period = self._period
        speed_mm_s = _speed_mm_s(points, period or _SMOOTHING_STEPS, period or _SPEED_STEPS)
        latest_mm_s = _latest_mm_s(points)
        has_stopped = max(speed_mm_s, latest_mm_s / 5) < _STANDING_MM_S and age_s > _FIRST_SWING_S
        if has_stopped or latest_mm_s > _FASTEST_MM_S:
            self.begin_seam()
            return 0.0
        may_weave = self._is_from_start and (age_s < _FIRST_SWING_S or zigzags(points))
        if may_weave and not period:
            length_mm = math.dist(points[0], points[-1])
            speed_mm_s = length_mm / age_s
        else:
            length_mm = self._length_mm(points, period)
        owed_mm = length_mm - _RESERVE_S * speed_mm_s - self._reported_mm
        if self._has_halted(points, speed_mm_s, owed_mm):
            return 0.0
        is_early = self._is_from_start and age_s < _EARLY_S + 2 * period * _STEP_S
        most_mm_s = speed_mm_s * (_EARLY_CATCH_UP if is_early else _CATCH_UP)
        # A speed that is far too low for a while is better than a length that stays wrong.
        is_far_ahead = owed_mm < -2 * _SHORTEST_CHORD_MM
        least_mm_s = -speed_mm_s / 2 if is_early or is_far_ahead else -most_mm_s
        return speed_mm_s + min(max(owed_mm / _CATCH_UP_S, least_mm_s), most_mm_s)

    def _has_halted(self, points: np.ndarray, speed_mm_s: float, owed_mm: float) -> bool:
        """The speed lags, so a halt is taken from the newest points."""
        latest_mm_s, before = _latest_mm_s(points), points[: -self._period or None]
        if not self._speed_mm_s:
            return min(latest_mm_s, _speed_mm_s(points, 3, _SMOOTHING_STEPS)) < speed_mm_s / 2
        if self._period and len(before) > _SMOOTHING_STEPS:
            # A weave may dwell at its sides, as it then did a period ago.
            return latest_mm_s < min(_latest_mm_s(before) / 3, speed_mm_s / 2)
        return latest_mm_s < speed_mm_s / 2 and owed_mm < -_OVERRUN_MM

    def _length_mm(self, points: np.ndarray, period: int) -> float:
        """Since the torch set off. The oldest of the path is closed, and dropped."""
        width = min(period or _SMOOTHING_STEPS, len(points) - 1)
        centres = moving_mean(points, width)
        # Each centre lies half a window inside the path.
        inset = (width - 1) / 2 / width
        if self._is_from_start:
            self._closed_mm = inset * math.dist(points[0], points[width])
        swing_mm = float(np.ptp(points[-width:], axis=0).max()) if period else 0.0
        marks = _chords(centres, max(_SHORTEST_CHORD_MM, swing_mm))
        tail_mm = inset * math.dist(points[-1], points[-1 - width])
        length_mm = self._closed_mm + marks[-1][1] + tail_mm
        surplus = len(points) - max(_OPEN_STEPS, 4 * width)
        if surplus > 0:
            first, closed_mm = next(mark for mark in marks if mark[0] >= surplus)
            del self._points[:first]
            self._closed_mm += closed_mm
            self._is_from_start = False
        return length_mm


def _speed_mm_s(points: np.ndarray, width: int, span: int) -> float:
    """From the mean of the newest `width` points, and that mean `span` steps before."""
    width = min(width, len(points) - 1)
    span = min(span, len(points) - width)
    moved = (points[-width:] - points[-width - span : -span]).mean(axis=0)
    return math.hypot(*moved) / (span * _STEP_S)


def _latest_mm_s(points: np.ndarray) -> float:
    return _speed_mm_s(points, 2, 3)


def _chords(centres: np.ndarray, shortest_mm: float) -> list[tuple[int, float]]:
    """The index at the end of each chord, and the length up to it. Jitter makes no chord."""
    path = centres.tolist()
    marks = [(0, 0.0)]
    for index in range(1, len(path)):
        last, length_mm = marks[-1]
        chord_mm = math.dist(path[index], path[last])
        if chord_mm >= shortest_mm or index == len(path) - 1 or index - last >= 1 / _STEP_S:
            marks.append((index, length_mm + chord_mm))
    return marks
