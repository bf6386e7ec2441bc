"""Arc on and off from sound alone, causally, and by ratios only, so that gain does not matter.

An arc is heard in one of three ways:
- it crackles: clicks in quick succession (stick, short-circuit and pulsed transfer);
- it roars: bright noise without a whine, which stays far above the background;
- it rasps: the same roar with little or no background to compare, known by its rough level.
"""

from statistics import fmean

import numpy as np

from weld_monitor.senses.sound.crackle import BROAD, LOW, crackle
from weld_monitor.senses.sound.features import BLOCK_MS, CONTEXT_BLOCKS, Features
from weld_monitor.senses.sound.spectrum import FREQUENCIES_HZ

_CRACKLE_TO_START, _CRACKLE_TO_STAY, _FAINT_CRACKLE = 0.38, 0.2, 0.17
_SPELL_MS = 20
# Of `Peaks.roughness`. An arc's hiss has 3 to 5, and the idle noise of a real cell about 2.
_ROUGH, _LEAST_ROUGH = 2.9, 1.0
_QUICK_RASP_BLOCKS = 3  # where the stream begins with it, or it is louder than the background
_RASP_RISE_DB = 5.0
# A starved arc hisses hardly more roughly than the background, so its level must tell.
_ROUGH_TO_STAY, _FAINTLY_ROUGH, _STARVED_DB = 2.4, 1.7, 7.0
_LOG_POWER_PER_DB = 0.230259  # ln(10) / 10
_SPIKINESS_DB = 0.6  # of the mean power over the mean level; steady noise has about 0.4
# Treble over bass: white noise has 0 dB, and the rumble of a shop about -17.
_CRACKLE_BRIGHTNESS_DB, _ROAR_BRIGHTNESS_DB = -16.0, -9.0
_ROAR_RISE_DB = 14.0
_ROAR_MS = 200  # a burst of gas or a clank is shorter
_WHINE_RATIO = 12.0
_TREBLE = slice(*np.searchsorted(FREQUENCIES_HZ, (1500, 7000)))
_FADE_IN_DB = 15.0  # as a recorder or a codec starts
_FADE_DB, _COLLAPSE_DB = 3.0, 8.0
_MOST_GRACE_BLOCKS = 25  # blocks for which an arc is taken to burn on under some louder noise


class ArcDetector:
    def __init__(self) -> None:
        self.on = False
        self._background_db: float | None = None
        self._idle_db: float | None = None  # the background from which this arc rose
        self._arc_db = self._usual_db = 0.0
        self._crackled: bool | None = None
        self._blocks = self._bright_blocks = self._grace_blocks = self._faded_blocks = 0

    @property
    def fading(self) -> bool:
        """The arc is probably out, but it is too early to say so."""
        return self._faded_blocks > 0

    def update(self, features: Features, pinned: bool) -> None:
        self._blocks += 1
        newest = features.envelope_db[:, -BLOCK_MS:]
        levels_db = _mean_power_db(newest)
        level_db = float(levels_db[BROAD])
        brightness_db = level_db - levels_db[LOW]
        bright = brightness_db > _ROAR_BRIGHTNESS_DB and not pinned
        self._bright_blocks = self._bright_blocks + 1 if bright else 0
        audible = brightness_db > _CRACKLE_BRIGHTNESS_DB and not pinned
        crackling = _crackling(newest) if audible else 0.0
        if self._crackled is None:
            # A stream may begin in mid-weld: an even first block need not wait for a second.
            spells_db = newest[BROAD].reshape(-1, _SPELL_MS).mean(axis=1)
            self._crackled = bool(np.ptp(spells_db) < _FADE_IN_DB)
        if self.on:
            self._follow(features, level_db, crackling)
        elif (
            (self._crackled and crackling > _CRACKLE_TO_START)
            or self._roars(features)
            or self._rasps(features, level_db)
        ):
            self.on, self._grace_blocks = True, 3
            self._arc_db = self._usual_db = level_db
            self._idle_db = self._background_db if self._has_risen(level_db) else None
        elif self._background_db is None:
            self._background_db = level_db
        else:
            # Quick to fall and slow to rise, so that a slow ignition does not become background.
            self._background_db += max(min(level_db - self._background_db, 0.1), -3.0)
        self._crackled = crackling > _CRACKLE_TO_START

    def _follow(self, features: Features, level_db: float, crackling: float) -> None:
        drop_db = self._arc_db - level_db
        # After a collapse, one crackling block may be a clank, or the arc's last few clicks.
        if drop_db >= _COLLAPSE_DB:
            heard = self._crackled and crackling > _CRACKLE_TO_START
        else:
            heard = crackling > _CRACKLE_TO_STAY or self._roars(features)
        if heard:
            self._arc_db -= 0.2 * max(drop_db, -_FADE_DB)
            self._usual_db += 0.05 * (self._arc_db - self._usual_db)
        if heard or self._hisses(features, level_db):
            self._grace_blocks, self._faded_blocks = (
                min(self._grace_blocks + 2, _MOST_GRACE_BLOCKS),
                0,
            )
            return
        self._grace_blocks -= 1
        self._faded_blocks = self._faded_blocks + 1 if drop_db > _FADE_DB else 0
        if self._faded_blocks >= (2 if drop_db > _COLLAPSE_DB else 3) or self._grace_blocks <= 0:
            self.on, self._background_db = False, level_db
            self._bright_blocks = self._faded_blocks = 0

    def _hisses(self, features: Features, level_db: float) -> bool:
        """Whether an arc that has lost its crackle still burns."""
        floor_db = self._usual_db - _STARVED_DB
        if self._idle_db is not None:
            floor_db = max(floor_db, self._idle_db + _FADE_DB)
        roughness = fmean(peaks.roughness for peaks in features.peaks)
        least = _FAINTLY_ROUGH if level_db < self._usual_db - _FADE_DB else _ROUGH_TO_STAY
        return self._bright_blocks > 0 and level_db > floor_db and roughness > least

    def _rasps(self, features: Features, level_db: float) -> bool:
        if self._bright_blocks >= CONTEXT_BLOCKS and _crackles_faintly(features):
            return True
        is_new = self._blocks <= CONTEXT_BLOCKS or self._has_risen(level_db)
        blocks = _QUICK_RASP_BLOCKS if is_new else CONTEXT_BLOCKS
        roughness = [peaks.roughness for peaks in features.peaks[-blocks:]]
        is_rough = min(roughness) > _LEAST_ROUGH and fmean(roughness) > _ROUGH
        return is_rough and self._bright_blocks >= blocks

    def _has_risen(self, level_db: float) -> bool:
        return self._background_db is not None and level_db > self._background_db + _RASP_RISE_DB

    def _roars(self, features: Features) -> bool:
        if not self._bright_blocks or self._background_db is None:
            return False
        loud = features.envelope_db[BROAD, -_ROAR_MS:] > self._background_db + _ROAR_RISE_DB
        is_lasting = np.count_nonzero(loud) > 0.85 * _ROAR_MS
        return bool(is_lasting) and not _whines(features.context_power)


def _mean_power_db(levels_db: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.exp(levels_db * _LOG_POWER_PER_DB).sum(axis=-1) / BLOCK_MS)


def _crackling(envelope_db: np.ndarray) -> float:
    """Only brief peaks count: a clank dies away slowly, and clipped rumble only punches holes."""
    spells = envelope_db.reshape(len(envelope_db), -1, _SPELL_MS)
    excess_db = (spells - spells.sum(axis=2, keepdims=True) / _SPELL_MS).reshape(envelope_db.shape)
    if _mean_power_db(excess_db[BROAD]) < _SPIKINESS_DB:
        return 0.0
    return crackle(np.maximum(excess_db, 0))


def _crackles_faintly(features: Features) -> bool:
    """Tones that beat would pass for this too."""
    return (
        crackle(features.envelope_db) > _FAINT_CRACKLE
        and fmean(peaks.roughness for peaks in features.peaks) > _FAINTLY_ROUGH
        and not _whines(features.context_power)
    )


def _whines(power: np.ndarray) -> bool:
    """Whether a tone stands out of the treble, as from a grinder or a saw."""
    treble = power[_TREBLE]
    bands = np.sort(treble[: len(treble) // 40 * 40].reshape(-1, 40))
    return bool((bands[:, -1] > _WHINE_RATIO * bands[:, 20]).any())
