"""Arc on and off from sound alone, causally, and by ratios only, so that gain does not matter.

An arc is heard in one of three ways:
- it crackles: clicks in quick succession (stick, short-circuit and pulsed transfer);
- it roars: bright noise without a whine that stays far above the background;
- it rasps: the same roar when no background was ever heard, known by its slight crackle.
"""

from collections import deque

import numpy as np

from weld_monitor.sound.crackle import BROAD, LOW
from weld_monitor.sound.features import BLOCK_MS, Features
from weld_monitor.sound.spectrum import FREQUENCIES_HZ

_CRACKLE_TO_START, _CRACKLE_TO_STAY, _RASP = 0.32, 0.2, 0.13
# Treble over bass, as the envelope measures it: white noise has 20 dB and rumble under 3.
_CRACKLE_BRIGHTNESS_DB, _ROAR_BRIGHTNESS_DB = 2.0, 11.0
_ROAR_RISE_DB = 17.0
_ROAR_MS = 180  # a burst of gas or a clank is shorter
_WHINE_RATIO = 12.0
_TREBLE = slice(*np.searchsorted(FREQUENCIES_HZ, (1500, 7000)))
_FADE_DB, _COLLAPSE_DB = 3.0, 10.0
_MASKED_BLOCKS = 25  # how long an arc is trusted to burn on under some louder noise


class ArcDetector:
    def __init__(self) -> None:
        self.on = False
        self._crackles: deque[float] = deque(maxlen=10)
        self._background_db: float | None = None
        self._arc_db = 0.0
        self._unheard = self._faded = 0

    @property
    def fading(self) -> bool:
        """The arc is probably out, but one block is too little to say so."""
        return self._faded > 0

    def update(self, features: Features) -> None:
        newest = features.envelope_db[:, -BLOCK_MS:]
        means_db = (newest.sum(axis=1) / BLOCK_MS).tolist()
        level_db, brightness_db = means_db[BROAD], means_db[BROAD] - means_db[LOW]
        self._crackles.append(features.crackle if brightness_db > _CRACKLE_BRIGHTNESS_DB else 0.0)
        bright = brightness_db > _ROAR_BRIGHTNESS_DB
        if self.on:
            self._follow(features, level_db, bright)
        elif self._starts_crackling() or (bright and (self._rasps() or self._roars(features))):
            self.on, self._arc_db, self._unheard = True, level_db, 0
        elif self._background_db is None:
            self._background_db = level_db
        else:
            # Quick to fall and slow to rise, so that a slow ignition does not become background.
            step_db = level_db - self._background_db
            self._background_db += max(min(step_db, 0.1), -3.0)

    def _follow(self, features: Features, level_db: float, bright: bool) -> None:
        drop_db = self._arc_db - level_db
        crackling = features.crackle > _CRACKLE_TO_STAY and self._crackles[-1] > 0
        if crackling or (bright and drop_db < _COLLAPSE_DB and self._still_roars(features)):
            self._arc_db -= 0.2 * drop_db
            self._unheard = self._faded = 0
            return
        self._unheard += 1
        self._faded = self._faded + 1 if drop_db > _FADE_DB else 0
        patience = 2 if drop_db > _COLLAPSE_DB else 3
        if self._faded >= patience or self._unheard > _MASKED_BLOCKS:
            self.on, self._faded, self._background_db = False, 0, level_db
            self._crackles.clear()
            self._crackles.append(0.0)

    def _starts_crackling(self) -> bool:
        """Two blocks running; or the very first, since a stream may begin in mid-weld."""
        return min(list(self._crackles)[-2:]) > _CRACKLE_TO_START

    def _rasps(self) -> bool:
        """Most of the last half second or more crackled a little."""
        count = len(self._crackles)
        return count >= 5 and sorted(self._crackles)[count * 2 // 5] > _RASP

    def _roars(self, features: Features) -> bool:
        if self._background_db is None:
            return False
        loud = features.envelope_db[BROAD, -_ROAR_MS:] > self._background_db + _ROAR_RISE_DB
        return np.count_nonzero(loud) > 0.85 * _ROAR_MS and not _whines(features.context_power)

    def _still_roars(self, features: Features) -> bool:
        return self._roars(features) or self._rasps()


def _whines(power: np.ndarray) -> bool:
    """Whether a tone stands out of the treble, as from a grinder or a saw."""
    treble = power[_TREBLE]
    bands = treble[: len(treble) // 40 * 40].reshape(-1, 40)
    return bool((bands.max(axis=1) > _WHINE_RATIO * np.median(bands, axis=1)).any())
