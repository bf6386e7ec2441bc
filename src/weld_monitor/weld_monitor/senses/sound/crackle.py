"""The sound's envelope, a value each millisecond, and the clicks of short circuits in it."""

import math
from functools import cache

import numpy as np

from weld_monitor.senses.sound.blocks import RATE_HZ
from weld_monitor.senses.sound.spectrum import PITCH_RANGE_HZ, SILENCE, frames, hann

ENVELOPE_RATE_HZ = 1000
LOW, MIDDLE, HIGH, BROAD = range(4)  # rows of an envelope; BROAD is MIDDLE and HIGH together
_HOP = RATE_HZ // ENVELOPE_RATE_HZ
_LENGTH = 2 * _HOP
_CLICK_RISE_DB = 8.0
_CLICK_RANGE_DB = 11.0  # below the loud clicks
_PULSE_FFT = 1024
_PULSE_BIN_HZ = ENVELOPE_RATE_HZ / _PULSE_FFT
_LOWEST_PULSE_BIN = int(PITCH_RANGE_HZ[0] / _PULSE_BIN_HZ)
_LINE_TO_FLOOR = 5.5  # in amplitude; noise reaches about 4
_FLOOR_BINS = 40
_LEAST_LINE = 0.1 / _PULSE_FFT  # a swing of 0.2 dB


@cache
def _filter_bank(narrow: bool) -> tuple[np.ndarray, np.ndarray]:
    """Cosine and sine filters 500 Hz apart, and the matrix that sums them into bands."""
    bins = np.arange(1, 15)
    phases = 2 * np.pi * np.outer(np.arange(_LENGTH), bins) / _LENGTH
    filters = np.hstack((np.cos(phases), np.sin(phases))) * hann(_LENGTH)[:, None]
    # A bin is left out between bands, so that steady noise is independent in them.
    spans = ((1, 2), (3, 4), (6, 7)) if narrow else ((1, 2), (4, 8), (10, 14))
    low, middle, high = ((first <= bins) & (bins <= last) for first, last in spans)
    bands = np.tile([low, middle, high, middle | high], 2)
    # White noise comes out equally loud in each band.
    bands = bands / (bands @ (np.diff(filters, axis=0) ** 2).sum(axis=0))[:, None]
    return filters.astype(np.float32), bands.astype(np.float32)


class Envelope:
    def __init__(self) -> None:
        self._past: np.ndarray | None = None

    def levels_db(self, block: np.ndarray, bandwidth_hz: float) -> np.ndarray:
        past = block[_HOP + 1 : 0 : -1] if self._past is None else self._past
        signal = np.concatenate((past, block))
        self._past = signal[-_HOP - 1 :]
        filters, bands = _filter_bank(bandwidth_hz < 7000)
        # Differencing keeps rumble from leaking through such short filters.
        filtered = np.dot(frames(signal[1:] - signal[:-1], _LENGTH, _HOP), filters)
        return 10 * np.log10(bands @ (filtered * filtered).T + SILENCE)


def crackle(envelope_db: np.ndarray) -> float:
    """How closely two distant bands jump together: 0 for steady noise of any colour or level.

    Jumps are capped, so one loud clank counts for little and only a stream of clicks nears 1.
    """
    bands = envelope_db[MIDDLE : HIGH + 1]
    jumps = np.minimum(np.maximum(bands[:, 2:] - bands[:, :-2], -8), 8)
    (middle, both), (_, high) = (jumps @ jumps.T).tolist()
    return both / math.sqrt(middle * high + 1e-6)


def find_clicks(level_db: np.ndarray, loud_db: float) -> np.ndarray:
    """The milliseconds at which the level peaks sharply, within reach of `loud_db`."""
    here = level_db[3:-2]
    before, earlier = level_db[2:-3], level_db[1:-4]
    around = np.maximum(np.maximum(before, earlier), np.maximum(level_db[4:-1], level_db[5:]))
    lowest = np.maximum(
        np.minimum(earlier, level_db[:-5]) + _CLICK_RISE_DB, loud_db - _CLICK_RANGE_DB
    )
    return (here > np.maximum(around, lowest)).nonzero()[0] + 3


@cache
def _pulse_taper(length: int) -> np.ndarray:
    return hann(length) / (length / 2)


def pulse_rate(level_db: np.ndarray) -> float:
    """The rate in Hz at which the level pulses evenly, or NaN.

    Bursts of noise repeat in their envelope though never in their waveform.
    """
    taper = _pulse_taper(len(level_db))
    swing = (level_db - level_db.dot(taper)) * taper
    lines = np.abs(np.fft.rfft(swing, _PULSE_FFT, norm="forward"))
    tallest = _LOWEST_PULSE_BIN + int(lines[_LOWEST_PULSE_BIN:-1].argmax())
    before, peak, after = lines[tallest - 1 : tallest + 2].tolist()
    around = lines[max(tallest - _FLOOR_BINS, 0) : tallest + _FLOOR_BINS].copy()
    around.sort()
    least = max(_LINE_TO_FLOOR * around.item(len(around) // 2), _LEAST_LINE, before, after)
    if peak <= least:
        return math.nan
    place = tallest + 0.5 * (before - after) / (before - 2 * peak + after)
    # The tallest line of narrow pulses may be a harmonic. Those below it are then tall too.
    for parts in range(tallest // _LOWEST_PULSE_BIN, 1, -1):
        first = place / parts
        if min(lines.item(round(first)), lines.item(round(place - first))) > 0.4 * peak:
            return first * _PULSE_BIN_HZ
    return place * _PULSE_BIN_HZ


def rhythm(clicks: np.ndarray) -> tuple[float, float]:
    """Clicks a second, and their regularity: 1 for clockwork, about 0 for chance."""
    if len(clicks) < 4:
        return math.nan, math.nan
    intervals = clicks[1:] - clicks[:-1]
    mean = int(clicks[-1] - clicks[0]) / len(intervals)
    spread = math.sqrt(max(int(intervals @ intervals) / len(intervals) - mean * mean, 0))
    return ENVELOPE_RATE_HZ / mean, max(1 - spread / mean, 0.0)
