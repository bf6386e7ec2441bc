"""Tells a live arc from no arc, and from the values that a power source holds or echoes."""

import math
from collections import deque
from statistics import median
from typing import Any

import numpy as np

from weld_monitor.samples import Arc

# Below this the wire is stuck to the work; above it the circuit is open.
ARC_VOLTAGE_V = (5.0, 55.0)
_FLICKER_S = 0.08  # a short circuit or a pulse's trough is over sooner
# A slow source may show a first try at ignition in a reading or two, and then a dip.
_IGNITING_MOVES, _IGNITION_DIP_S = 1, 0.55
# Changes this close are one update, which was caught half done.
_ONE_UPDATE_S = 0.025
# An echoed set-point changes once and stays. A live reading changes again.
_LIVE_UPDATES = 2
# A lone reading of an arc must stand this long, so that one row with a spike is no weld.
_LONE_READING_S = 0.12
# The readings may step this long before the arc signal comes.
_STEP_LEAD_S = 0.2
_SLOW_PERIOD_S = 0.06
# In periods of the source. It may give the same reading two or three times by chance.
_OVERDUE_PERIODS, _HELD_PERIODS = 1.5, 3.4
_LONGEST_OWN_HOLD_S = 2.0


def is_arc_like(current_a: Any, voltage_v: Any, least_a: float) -> Any:
    """For numbers or arrays. Comparisons with NaN are false, so either reading alone can decide."""
    low_v, high_v = ARC_VOLTAGE_V
    return np.logical_not((current_a < least_a) | (voltage_v < low_v) | (voltage_v > high_v))


class _Channel:
    """How one reading has moved since it was last held."""

    def __init__(self) -> None:
        self.updates = 0
        self.period_s = math.inf
        self._value, self._updated_s = math.nan, -math.inf
        self._periods_s: deque[float] = deque(maxlen=9)

    def has_moved(self, value: float, now_s: float, ripples: bool) -> bool:
        previous, self._value = self._value, value
        differs = abs(value - previous) > 0  # unlike !=, this is false if either is NaN
        if not (ripples or differs):
            return False
        if not 0 <= now_s - self._updated_s < _ONE_UPDATE_S:
            if self.updates:
                self._periods_s.append(now_s - self._updated_s)
                self.period_s = median(self._periods_s)
            self.updates += 1
            self._updated_s = now_s
        return True


class ArcFinder:
    """ON takes readings that look like an arc and keep moving."""

    def __init__(self, least_a: float, hold_s: float) -> None:
        self._least_a, self._hold_s = least_a, hold_s
        self.arc = Arc.UNKNOWN
        self.is_held = False
        self.burning_s = -math.inf  # when a reading last looked like an arc
        self._channels = (_Channel(), _Channel())
        self._moved_s = self._stepped_s = self._measured_s = self._reset_s = -math.inf
        self._arc_like_since_s, self._arc_like_moves = math.inf, 0
        self._moves_while_on = 0
        self._signal = Arc.UNKNOWN
        self._has_stepped = self._has_been_live = False  # since the signal last rose

    @property
    def echoes_set_point(self) -> bool:
        """Whether the readings stepped to those of an arc with the signal, and then stood still."""
        is_arc_like = self._arc_like_since_s < math.inf
        return is_arc_like and self._has_stepped and not self._has_been_live

    @property
    def period_s(self) -> float:
        """The usual time between updates, or 0 if that is not known yet."""
        period_s = min(channel.period_s for channel in self._channels)
        return period_s if math.isfinite(period_s) else 0.0

    @property
    def is_slow(self) -> bool:
        return self.period_s > _SLOW_PERIOD_S

    @property
    def is_overdue(self) -> bool:
        """Whether the source should have given a new reading by now."""
        still_s = self._measured_s - self._moved_s
        return still_s > _OVERDUE_PERIODS * max(self.period_s, _SLOW_PERIOD_S)

    def is_in_dip(self, now_s: float) -> bool:
        return now_s - self.burning_s >= _FLICKER_S

    def read(
        self,
        readings: tuple[float, float],
        signal: Arc,
        now_s: float,
        is_repeated: bool = False,
        ripples: bool = False,
    ) -> Arc:
        """Takes current and voltage. A repeated row of a slow log says nothing about holding."""
        if not is_repeated:
            self._follow_moves(readings, now_s, ripples)
        # A slow source's last update of a weld comes after its end.
        if self._signal == Arc.ON and signal == Arc.OFF and self.is_slow:
            self._forget_moves()
            self.arc = Arc.UNKNOWN
        self._signal = signal
        if all(map(math.isnan, readings)):
            self.arc, self.is_held = Arc.UNKNOWN, False
        elif is_arc_like(*readings, self._least_a):
            self.arc = self._with_current(now_s)
        else:
            self.arc = self._without_current(now_s)
        is_on = signal == Arc.ON
        self._has_stepped = is_on and (self._has_stepped or now_s - self._stepped_s < _STEP_LEAD_S)
        self._has_been_live = is_on and (self._has_been_live or self.arc == Arc.ON)
        return self.arc

    def _follow_moves(self, readings: tuple[float, float], now_s: float, ripples: bool) -> None:
        moves = [
            channel.has_moved(value, now_s, ripples and math.isfinite(value))
            for channel, value in zip(self._channels, readings, strict=True)
        ]
        if any(moves):
            self._stepped_s = now_s
        starts_anew = self._moved_s == -math.inf or now_s < self._moved_s
        if any(moves) or starts_anew:
            self._moved_s = now_s
            self._arc_like_moves += 1
        self._measured_s = now_s
        own_hold_s = min(_HELD_PERIODS * self.period_s, _LONGEST_OWN_HOLD_S)
        self.is_held = now_s - self._moved_s > max(self._hold_s, own_hold_s)
        if self.is_held:
            self._forget_moves()

    def _forget_moves(self) -> None:
        for channel in self._channels:
            channel.updates = 0

    def _with_current(self, now_s: float) -> Arc:
        if self.arc != Arc.ON:
            self._moves_while_on = 0
        elif self._moved_s > self.burning_s:
            self._moves_while_on += 1
        self.burning_s = now_s
        if now_s < self._arc_like_since_s:
            self._arc_like_since_s, self._arc_like_moves = now_s, 1
        is_live = any(channel.updates >= _LIVE_UPDATES for channel in self._channels)
        has_lasted = self._arc_like_moves > 1 or now_s - self._arc_like_since_s >= _LONE_READING_S
        if is_live and (has_lasted or self.arc == Arc.ON):
            return Arc.ON
        # A value that is not live cannot contradict the cell.
        if self._signal == Arc.ON:
            return Arc.UNKNOWN
        return Arc.OFF if self.is_held else self.arc

    def _without_current(self, now_s: float) -> Arc:
        had_current, self._arc_like_since_s = self._arc_like_since_s < math.inf, math.inf
        self.is_held = False
        if self.arc == Arc.ON:
            is_igniting = self.is_slow and self._moves_while_on <= _IGNITING_MOVES
            bridged_s = _IGNITION_DIP_S if is_igniting else _FLICKER_S
            return Arc.ON if 0 <= now_s - self.burning_s < bridged_s else Arc.OFF
        # At ignition a source drops the value that it held, and shows zero until its next update.
        if had_current:
            self._reset_s = now_s
        is_resetting = self._moved_s <= self._reset_s and now_s - self._reset_s < self._hold_s
        return Arc.UNKNOWN if is_resetting and self._signal == Arc.ON else Arc.OFF
