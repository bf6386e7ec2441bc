"""Sums up half a second of arc sound for the models, in numbers that gain does not change.

Most are medians over the five blocks: a clank spoils one or two of them and changes nothing,
while a real change shows in full after three.
"""

import math

import numpy as np

from weld_monitor.senses.sound.crackle import BROAD, HIGH, LOW, MIDDLE
from weld_monitor.senses.sound.features import BLOCK_MS, CONTEXT_BLOCKS, Features
from weld_monitor.senses.sound.novelty import Aspects
from weld_monitor.senses.sound.spectrum import MEL_BANDS, MEL_FILTERS, SILENCE

VERSION = 1
_TIMBRE_FILTERS = MEL_FILTERS.reshape(MEL_BANDS // 4, 4, -1).sum(axis=1).T
_TIMBRE_BANDS = _TIMBRE_FILTERS.shape[1]
# Each band against the mean of those above the shop's rumble.
_LEVELLING = np.eye(_TIMBRE_BANDS) - (np.arange(_TIMBRE_BANDS) >= 3)[:, None] / (_TIMBRE_BANDS - 3)
_FLOOR_RANK, _LOUD_RANK = 30, 96
_RANKS = np.array([60, 80, 90, _LOUD_RANK, 99])
# A Fourier transform of the envelope, as a product, and its power under 40 Hz, to 250 and above.
_FOURIER = np.fft.rfft(np.eye(BLOCK_MS) / BLOCK_MS).astype(np.complex64)[:, 1:]
_MODULATION_WAVES = np.hstack((_FOURIER.real, _FOURIER.imag))
_MODULATION_BANDS = np.tile(np.eye(3, dtype=np.float32).repeat((3, 21, 26), axis=0), (2, 1))
_INTERVAL_RANKS = np.array([0.1, 0.25, 0.75, 0.9])
# Each group's aspect, its size, and the spread that good welds have at the least. A few welds
# of one morning are more alike than later ones will be, and trims move the short-circuit rate.
_GROUPS = {
    "bands_db": ("timbre", _TIMBRE_BANDS, 1.0),
    "log_envelope_ranks": ("texture", len(_RANKS), 0.05),
    "modulation_db": ("texture", 3, 0.7),
    "loud_colour_db": ("timbre", 2, 1.0),
    "jumpiness_db": ("texture", 1, 0.2),
    "log_interval_ranks": ("rhythm", len(_INTERVAL_RANKS), 0.04),
    "log_interval": ("rhythm", 1, 0.1),
    "interval_scatter": ("rhythm", 1, 0.015),
    "click_scatter_db": ("rhythm", 1, 0.15),
}
_MARGINS = {"timbre": 1.15, "texture": 1.12, "rhythm": 1.3}  # noise that hides clicks upsets rhythm
_ASPECT_OF = [aspect for aspect, size, _ in _GROUPS.values() for _ in range(size)]
SIZE = len(_ASPECT_OF)
ASPECTS = Aspects(
    [*(np.flatnonzero([name == own for own in _ASPECT_OF]) for name in _MARGINS), np.arange(SIZE)],
    [*_MARGINS.values(), 1.15],
    np.array([spread for _, size, spread in _GROUPS.values() for _ in range(size)]),
)
# An arc whose clicks come by chance has no rhythm to keep, and differs more from run to run.
_INTERVAL_SCATTER, _CHANCE_SCATTER = -2, 0.22  # random clicks have about 0.35
_WITHOUT_RHYTHM = Aspects(
    ASPECTS.features,
    [2.0, 2.0, 2.0, 1.6],
    np.where(np.array(_ASPECT_OF) == "rhythm", 20, 1) * ASPECTS.least_spread,
)


def taught_aspects(descriptions: np.ndarray) -> Aspects:
    """For a model that learns these good windows alone."""
    by_chance = np.median(descriptions[:, _INTERVAL_SCATTER]) > _CHANCE_SCATTER
    return _WITHOUT_RHYTHM if by_chance else ASPECTS


def describe(features: Features) -> np.ndarray:
    """Needs `features.complete`."""
    blocks_db = features.envelope_db.reshape(-1, CONTEXT_BLOCKS, BLOCK_MS)
    ranked_db = np.sort(blocks_db)
    loud_db = ranked_db[:, :, _LOUD_RANK, None]
    modulation = (blocks_db[BROAD] @ _MODULATION_WAVES) ** 2 @ _MODULATION_BANDS
    steps_db = np.abs(blocks_db[BROAD, :, 2:] - blocks_db[BROAD, :, :-2])
    by_block = (
        10 * np.log10(features.powers @ _TIMBRE_FILTERS + SILENCE) @ _LEVELLING,
        np.log(
            ranked_db[BROAD].take(_RANKS, axis=1) - ranked_db[BROAD, :, _FLOOR_RANK, None] + 0.1
        ),
        10 * np.log10(modulation + 1e-6),
        loud_db[MIDDLE] - loud_db[LOW],
        loud_db[HIGH] - loud_db[MIDDLE],
        steps_db.sum(axis=1, keepdims=True) / BLOCK_MS,
    )
    medians = np.sort(np.concatenate(by_block, axis=1), axis=0)[CONTEXT_BLOCKS // 2]
    return np.concatenate((medians, *_rhythm(features)), dtype=np.float32)


def rhythm_measures(description: np.ndarray) -> dict[str, float]:
    log_interval, interval_scatter, click_scatter_db = description[-3:].tolist()
    return {
        "click_interval_ms": math.exp(log_interval),
        "interval_scatter_percent": 100 * interval_scatter,
        "click_scatter_db": click_scatter_db,
    }


def _rhythm(features: Features) -> tuple[np.ndarray, tuple[float, ...]]:
    """Deviations are capped, so that a few clicks missed or imagined in noise matter little."""
    clicks = features.clicks
    if len(clicks) < 2:
        clicks = np.array([0, CONTEXT_BLOCKS * BLOCK_MS - 1])
    intervals = np.log(np.sort(clicks[1:] - clicks[:-1]))
    count = len(intervals)
    usual = intervals[count // 4 : count - count // 4]
    interval = float(usual.sum()) / len(usual)
    deviations = intervals - interval
    strengths_db = np.sort(features.envelope_db[BROAD, clicks])
    return deviations[(_INTERVAL_RANKS * count).astype(int)], (
        interval,
        np.minimum(np.abs(deviations), 0.5).sum() / count,
        np.minimum(np.abs(strengths_db - strengths_db[count // 2]), 6).sum() / count,
    )
