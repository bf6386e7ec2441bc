"""Sums up half a second of arc sound for the models, in numbers that gain does not change."""

import math

import numpy as np

from weld_monitor.sound.crackle import BROAD, HIGH, LOW, MIDDLE, crackle
from weld_monitor.sound.features import BLOCK_MS, CONTEXT_BLOCKS, Features
from weld_monitor.sound.spectrum import MEL_BANDS, MEL_FILTERS, SILENCE

VERSION = 1
_MS = CONTEXT_BLOCKS * BLOCK_MS
_TIMBRE_FILTERS = MEL_FILTERS.reshape(MEL_BANDS // 4, 4, -1).sum(axis=1)
_RANKS = np.array([5, 25, 50, 75, 90, 99]) * _MS // 100
_MODULATION_BINS = np.array([1, 4, 10, 18, 28, 40, 56, 80, 125])  # 2 Hz each
_INTERVAL_RANKS = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.999])
# Each group's size, and the spread that good welds have between them at the least. A few welds
# of one morning are more alike than later ones will be, and trims move the short-circuit rate.
_GROUPS = {
    "timbre_db": (len(_TIMBRE_FILTERS), 1.0),
    "envelope_ranks_db": (len(_RANKS), 0.7),
    "modulation_db": (len(_MODULATION_BINS), 1.0),
    "log_intervals": (len(_INTERVAL_RANKS), 0.08),
    "click_colour_db": (2, 1.0),
    "click_spread_db": (1, 0.25),
    "log_click_count": (1, 0.08),
    "regularity": (1, 0.04),
    "crackle": (1, 0.04),
}
LEAST_SPREAD = np.concatenate([np.full(size, spread) for size, spread in _GROUPS.values()])
SIZE = len(LEAST_SPREAD)


def describe(features: Features) -> np.ndarray:
    """Needs `features.complete`."""
    envelope_db, clicks = features.envelope_db, features.clicks
    timbre_db = 10 * np.log10(_TIMBRE_FILTERS @ features.context_power + SILENCE)
    modulation = np.abs(np.fft.rfft(envelope_db[BROAD])) ** 2
    if len(clicks) < 2:
        clicks = np.array([0, _MS - 1])
    intervals = np.sort(clicks[1:] - clicks[:-1])
    at_clicks = envelope_db[:, clicks]
    click_db = (at_clicks.sum(axis=1) / len(clicks)).tolist()
    deviations_db = at_clicks[BROAD] - click_db[BROAD]
    parts = (
        timbre_db - timbre_db[3:].sum() / len(timbre_db[3:]),  # shop rumble stays out of the mean
        features.ranked_db[_RANKS] - features.ranked_db[_MS * 96 // 100],
        10 * np.log10(np.add.reduceat(modulation, _MODULATION_BINS) / _MS**2 + 1e-6),
        np.log(intervals[(_INTERVAL_RANKS * len(intervals)).astype(int)]),
        (
            click_db[MIDDLE] - click_db[LOW],
            click_db[HIGH] - click_db[MIDDLE],
            math.sqrt(deviations_db @ deviations_db / len(clicks)),
            math.log(len(clicks)),
            0.0 if math.isnan(features.regularity) else features.regularity,
            crackle(envelope_db),
        ),
    )
    return np.concatenate(parts, dtype=np.float32)
