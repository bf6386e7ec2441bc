"""Notices an arc whose light dies away, as it does when the current slopes down."""

import math

_USUAL_OVER_S = 2.0
# Shares of the usual light: below which it has faded, and which no fade takes in one frame.
_FADED, _SUDDEN_DROP = 0.85, 0.25
# The fade is over if the light has not fallen by this share within this time.
_LEAST_FALL, _PAUSE_S = 0.02, 0.4


class FadeWatch:
    """Give it the amount of light in each frame of one arc, in order.

    A fade is gradual, and begins while the picture is still that of a good weld.
    """

    def __init__(self) -> None:
        self._usual = self._last = self._lowest = self._seen_s = math.nan
        self._fell_s = -math.inf
        self._has_dropped = self.is_fading = False

    def see(self, amount: float, is_recognised: bool, now_s: float) -> None:
        if math.isnan(self._usual):
            self._usual, self._seen_s = amount, now_s
        self._usual += min((now_s - self._seen_s) / _USUAL_OVER_S, 1) * (amount - self._usual)
        self._has_dropped |= self._last - amount > _SUDDEN_DROP * self._usual
        self._last, self._seen_s = amount, now_s
        if amount >= _FADED * self._usual:
            self._lowest, self._fell_s, self._has_dropped = amount, -math.inf, False
        elif (is_recognised or self.is_fading) and amount < (1 - _LEAST_FALL) * self._lowest:
            self._lowest, self._fell_s = amount, now_s
        self.is_fading = now_s - self._fell_s < _PAUSE_S and not self._has_dropped
