"""Turns the torch's positions into a travel speed whose integral is the length along the seam."""

import math

import numpy as np

from weld_monitor.sensors.cell.quantities import Point
from weld_monitor.sensors.cell.weave import weave_period_s, zigzags

_STEP_S = 0.02
_UPDATE_S = 0.05
_SEARCH_S = 0.2
# The length of this much of the newest path is worked out afresh as more is known of its weave.
_OPEN_S = 5.0
# Without a weave, the speed is taken over this long, and the path is smoothed over that long.
_SPEED_S, _SMOOTHING_S = 0.4, 0.1
# Until a quarter of a slow weave has passed, its first swing looks like travel.
_FIRST_SWING_S = 0.6
_SHORTEST_CHORD_MM = 1.0
_STANDING_MM_S = 0.5
# No torch welds this fast, so this is the move to the next seam.
_FASTEST_MM_S = 150.0
_LONGEST_GAP_S = 2.0
# The speed may differ by these shares from the measured one, to make up what its lag has lost.
_EARLY_CATCH_UP, _CATCH_UP = 0.25, 0.04
_EARLY_S, _CATCH_UP_S = 1.2, 0.3
_OVERRUN_MM = 0.2


class Odometer:
    """The seam is the path averaged over one period of the weave, which takes out any pattern."""

    def __init__(self) -> None:
        self._heard: tuple[float, Point] | None = None
        self._speed_mm_s = 0.0
        self._restart()

    def _restart(self) -> None:
        self._points: list[Point] = []  # one each _STEP_S, up to `_sampled_s`
        self._sampled_s = self._updated_s = self._searched_s = -math.inf
        self._period_s = 0.0
        self._is_from_start = True  # whether the first point is where the torch set off
        self._closed_mm = self._reported_mm = 0.0

    def begin_seam(self) -> None:
        """Forgets the approach."""
        self._restart()
        self._speed_mm_s = 0.0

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
            self._speed_mm_s = self._update(np.array(self._points), now_s)

    def _update(self, points: np.ndarray, now_s: float) -> float:
        age_s = (len(points) - 1) * _STEP_S
        latest_mm_s = _speed_over(points, _SMOOTHING_S)
        if latest_mm_s > _FASTEST_MM_S:
            self._restart()
            return 0.0
        if now_s - self._searched_s >= _SEARCH_S - 1e-9:
            self._searched_s = now_s
            self._period_s = weave_period_s(points, _STEP_S) or self._period_s
        speed_mm_s = _speed_over(points, max(self._period_s, _SPEED_S))
        if speed_mm_s < _STANDING_MM_S and age_s >= _SPEED_S:
            self._restart()
            return 0.0
        is_early = self._is_from_start and age_s < _EARLY_S + 2 * self._period_s
        may_weave = self._is_from_start and (age_s < _FIRST_SWING_S or zigzags(points))
        if may_weave and not self._period_s:
            length_mm = float(np.linalg.norm(points[-1] - points[0]))
            speed_mm_s = length_mm / age_s
        else:
            length_mm = self._length_mm(points)
            speed_mm_s = _speed_over(points, self._period_s or _SPEED_S)
        owed_mm = length_mm + speed_mm_s * (now_s - self._sampled_s) - self._reported_mm
        if owed_mm < -_OVERRUN_MM and latest_mm_s < speed_mm_s / 2:
            return latest_mm_s if latest_mm_s > 2 * _STANDING_MM_S else 0.0
        most_mm_s = speed_mm_s * (_EARLY_CATCH_UP if is_early else _CATCH_UP)
        least_mm_s = -speed_mm_s / 2 if is_early else -most_mm_s
        return speed_mm_s + min(max(owed_mm / _CATCH_UP_S, least_mm_s), most_mm_s)

    def _length_mm(self, points: np.ndarray) -> float:
        """Since the torch set off. The oldest of the path is closed, and dropped."""
        width = min(max(round((self._period_s or _SMOOTHING_S) / _STEP_S), 1), len(points) - 1)
        sums = np.cumsum(np.vstack([np.zeros(3), points]), axis=0)
        centres = (sums[width:] - sums[:-width]) / width
        # Each centre lies half a window inside the path.
        inset_s = (width - 1) * _STEP_S / 2
        if self._is_from_start:
            self._closed_mm = inset_s * _speed_over(points[: width + 1], width * _STEP_S)
        swing_mm = float(np.ptp(points[-width:] - centres[-1], axis=0).max())
        chord_mm = max(_SHORTEST_CHORD_MM, swing_mm if self._period_s else 0.0)
        marks = _chords(centres, chord_mm)
        tail_mm = inset_s * _speed_over(points, width * _STEP_S)
        length_mm = self._closed_mm + marks[-1][1] + tail_mm
        surplus = len(points) - round(_OPEN_S / _STEP_S)
        if surplus > 0:
            first, closed_mm = next(mark for mark in marks if mark[0] >= surplus)
            if len(points) - first > 2 * width:
                del self._points[:first]
                self._closed_mm += closed_mm
                self._is_from_start = False
        return length_mm


def _speed_over(points: np.ndarray, span_s: float) -> float:
    """Along the chord to the newest point, from where the torch was that long before."""
    steps = min(span_s / _STEP_S, len(points) - 1)
    whole = min(int(steps), len(points) - 2)
    earlier = points[-1 - whole] + (steps - whole) * (points[-2 - whole] - points[-1 - whole])
    return math.dist(points[-1], earlier) / (steps * _STEP_S)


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
