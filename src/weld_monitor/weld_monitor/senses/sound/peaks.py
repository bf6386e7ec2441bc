"""How a block's level peaks, against what steady noise does by chance.

The block's spectrum is flattened first. Hum, whines and the colour of room and microphone then
count for nothing, so these measures vary far less from day to day than the timbre does.
"""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.sound.blocks import BLOCK, RATE_HZ, Block

_BIN_HZ = RATE_HZ // BLOCK
_BAND = slice(1000 // _BIN_HZ, 7500 // _BIN_HZ)
_SMOOTHING = np.full(9, 1 / 9, np.float32)  # 90 Hz
_EMPTY = 1e-4  # of the mean power: such bins hold only leakage, and are not raised
_POINTS, _POINTS_PER_MS = 800, 8
_EDGE_MS = 3
_RAMP = np.sin(np.linspace(0, np.pi / 2, _EDGE_MS * RATE_HZ // 1000)) ** 2
_TAPER = np.concatenate((_RAMP, np.ones(BLOCK - 1 - 2 * len(_RAMP)), _RAMP[::-1]), dtype=np.float32)
# Measured on Gaussian noise that fills the band.
_NOISE_PEAK_DB, _NOISE_STEP_DB, _NOISE_STEP_SPREAD_DB = 2.06, 1.57, 0.145


class Peaks(NamedTuple):
    # How much higher than in noise the loudest 5% of the time lies over the median, above 4 kHz.
    crackle_db: float
    # How far that 5% lies above the next loudest stretch: large for few, separate clicks.
    clicks_db: float
    # How much the level jumps within 2 ms, in standard deviations above noise.
    roughness: float


def measure_peaks(block: Block) -> Peaks:
    spectrum = np.fft.rfft(np.diff(block.samples) * _TAPER, BLOCK, norm="forward")[_BAND]
    power = np.convolve(spectrum.real**2 + spectrum.imag**2, _SMOOTHING, "same")
    raised = power + (_EMPTY * power.mean() + 1e-30)
    flat, filled = spectrum / np.sqrt(raised), power / raised
    # The thud of a short circuit lies lower than the crackle of the arc.
    upper = slice(round(block.bandwidth_hz / 2 / _BIN_HZ) - _BAND.start, None)
    whole_ms, upper_ms = _power_each_ms(flat), _power_each_ms(flat[upper])
    whole_db, upper_db = _ranked_db(whole_ms), _ranked_db(upper_ms)
    steps_db = np.sort(np.abs(10 * np.log10(whole_ms[4:] / whole_ms[:-4])))
    peak_db = _between(upper_db, 0.95, 1.0) - _between(upper_db, 0.4, 0.6)
    return Peaks(
        peak_db - _NOISE_PEAK_DB * _swing(filled[upper]),
        _between(whole_db, 0.95, 1.0) - _between(whole_db, 0.7, 0.85),
        (_between(steps_db, 0.0, 0.9) / _swing(filled) - _NOISE_STEP_DB) / _NOISE_STEP_SPREAD_DB,
    )


def _power_each_ms(spectrum: np.ndarray) -> np.ndarray:
    """Of spans of 1 ms that overlap by half."""
    edge = _EDGE_MS * _POINTS_PER_MS
    power = np.abs(np.fft.ifft(spectrum, _POINTS)[edge:-edge]) ** 2
    halves = power.reshape(-1, _POINTS_PER_MS // 2).sum(axis=1) + 1e-20
    return halves[1:] + halves[:-1]


def _ranked_db(power_each_ms: np.ndarray) -> np.ndarray:
    """The levels of spans of 2 ms."""
    return np.sort(10 * np.log10(power_each_ms[2:] + power_each_ms[:-2]))


def _swing(filled: np.ndarray) -> float:
    """How much further the level of noise in these bins swings than that of the whole band."""
    bins = (float(filled.sum()) ** 2 + 1e-9) / (float(filled @ filled) + 1e-9)
    return math.sqrt((_BAND.stop - _BAND.start) / bins)


def _between(ranked: np.ndarray, low: float, high: float) -> float:
    part = ranked[int(low * len(ranked)) : int(high * len(ranked))]
    return float(part.sum()) / len(part)
