"""A whole recording as 15×15 pixels.

After "Time–Frequency and Spectral Analysis of Welding Arc Sound for Automated SMAW Quality
Classification". The pixels are the decibels themselves, not a colour map of them.
"""

import cv2
import numpy as np
import soxr

from weld_monitor.samples import Sound
from weld_monitor.senses.sound.novelty import Aspects
from weld_monitor.senses.sound.spectrum import frames, hann

RATE_HZ = 44_100
FFT_SIZE, HOP, SIDE = 2048, 512, 15
PREPROCESSING = {"input": "recording", "fft_size": FFT_SIZE, "hop": HOP, "side": SIDE}
ASPECTS = Aspects([np.arange(SIDE**2)], [1.3], np.full(SIDE**2, 1.5))
_RANGE_DB = 80.0
_FRAMES_AT_ONCE = 512


def spectrogram_db(samples: np.ndarray) -> np.ndarray:
    """(frames, bins) of mono sound, from -80 to 0 at its loudest."""
    framed = frames(np.pad(samples.astype(np.float32), FFT_SIZE // 2), FFT_SIZE, HOP)
    levels = np.empty((len(framed), FFT_SIZE // 2 + 1), np.float32)
    for start in range(0, len(framed), _FRAMES_AT_ONCE):
        part = slice(start, start + _FRAMES_AT_ONCE)
        levels[part] = 20 * np.log10(np.abs(np.fft.rfft(framed[part] * hann(FFT_SIZE))) + 1e-10)
    levels -= levels.max()
    return np.maximum(levels, -_RANGE_DB, out=levels)


def thumbnail(sound: Sound, start_s: float, end_s: float) -> np.ndarray:
    start, end = (round(seconds * sound.rate_hz) for seconds in (start_s, end_s))
    samples = np.nan_to_num(sound.samples[start:end, 0])
    if sound.rate_hz != RATE_HZ:
        samples = soxr.resample(samples, sound.rate_hz, RATE_HZ)
    return cv2.resize(spectrogram_db(samples), (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
