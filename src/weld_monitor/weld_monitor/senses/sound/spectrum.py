"""The streaming spectrogram, and the pitch that follows from it."""

import math

import numpy as np

from weld_monitor.senses.sound.blocks import BLOCK, RATE_HZ

WINDOW, HOP, FFT_SIZE = 1024, 400, 1280
MEL_BANDS = 40
MEL_RANGE_HZ = (100.0, 7500.0)
PITCH_RANGE_HZ = (40.0, 500.0)
FREQUENCIES_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)
SILENCE = 1e-14  # keeps logarithms finite
# Clicks are narrower than a sample, so lags are taken finer than that.
_OVERSAMPLING = 2
_LAG_RATE_HZ = RATE_HZ * _OVERSAMPLING
_SHORTEST, _LONGEST = (round(_LAG_RATE_HZ / hz) for hz in reversed(PITCH_RANGE_HZ))
PERIODIC_HNR_DB = -8.5  # white noise reaches about -11


def hann(length: int) -> np.ndarray:
    return np.hanning(length + 1)[:-1].astype(np.float32)


def frames(signal: np.ndarray, length: int, hop: int) -> np.ndarray:
    """Overlapping views of a contiguous signal, made far faster than sliding_window_view does."""
    shape = ((len(signal) - length) // hop + 1, length)
    return np.ndarray(shape, signal.dtype, signal, 0, (hop * signal.itemsize, signal.itemsize))


def mel_edges_hz() -> np.ndarray:
    low, high = np.log1p(np.array(MEL_RANGE_HZ) / 700)
    return 700 * np.expm1(np.linspace(low, high, MEL_BANDS + 2))


def _mel_filters() -> np.ndarray:
    edges = mel_edges_hz()
    triangles = [np.interp(FREQUENCIES_HZ, edges[i : i + 3], (0, 1, 0)) for i in range(MEL_BANDS)]
    return np.array(triangles, np.float32)


def _autocorrelation(power: np.ndarray) -> np.ndarray:
    return np.fft.irfft(power, FFT_SIZE * _OVERSAMPLING)[: _LONGEST + 2]


MEL_FILTERS = _mel_filters()
_HANN = hann(WINDOW)
# Scaled so that a spectrum sums to the signal's mean square. With the "forward" norm, NumPy's
# transform stays in single precision, which is faster.
_TAPER = _HANN * np.float32(math.sqrt(2 * FFT_SIZE / float(_HANN @ _HANN)))
_TAPER_CORRELATION = _autocorrelation(np.abs(np.fft.rfft(_HANN, FFT_SIZE)) ** 2)
_TAPER_CORRELATION /= _TAPER_CORRELATION[0]
_ABOVE_RUMBLE = (FREQUENCIES_HZ > 30).astype(np.float32)


class Spectrogram:
    def __init__(self) -> None:
        self._past: np.ndarray | None = None
        self._padded = np.zeros((BLOCK // HOP, FFT_SIZE), np.float32)

    def power(self, block: np.ndarray) -> np.ndarray:
        """The mean power spectrum of the frames that end in this block."""
        # The first block has fewer frames: a mirrored past would give noise a pitch.
        signal = block if self._past is None else np.concatenate((self._past, block))
        self._past = signal[HOP - WINDOW :]
        framed = frames(signal[(len(signal) - WINDOW) % HOP :], WINDOW, HOP)
        padded = self._padded[: len(framed)]
        np.multiply(framed, _TAPER, out=padded[:, :WINDOW])
        magnitude = np.abs(np.fft.rfft(padded, norm="forward"))
        return np.einsum("ij,ij->j", magnitude, magnitude) / len(magnitude)


def pitch(power: np.ndarray) -> tuple[float, float]:
    """F0 in Hz and HNR in dB, by autocorrelation, from a power spectrum."""
    tapered = _autocorrelation(power * _ABOVE_RUMBLE + SILENCE)
    inner = tapered[_SHORTEST:-1]
    is_peak = (inner > tapered[_SHORTEST - 1 : -2]) & (inner >= tapered[_SHORTEST + 1 :])
    # The taper is left in while choosing: it favours the period over its multiples.
    lag = _SHORTEST + int((inner * is_peak).argmax())
    if not is_peak[lag - _SHORTEST] or tapered[lag] <= 0:
        return math.nan, math.nan
    correlation = tapered / _TAPER_CORRELATION
    before, peak, after = (tapered[lag - 1 : lag + 2] / _TAPER_CORRELATION[lag]).tolist()
    shift = 0.5 * (before - after) / (before - 2 * peak + after)
    period, peak = lag + shift, peak - 0.25 * (before - after) * shift
    # The taper also pulls a broad peak towards shorter lags.
    top = lag
    while top < _LONGEST and correlation.item(top + 1) > correlation.item(top):
        top += 1
    period = max(period, top - 0.5)
    # Where noise has lifted a multiple to the top, the true period peaks at each step towards it.
    for parts in range(lag // _SHORTEST, 1, -1):
        for part in range(1, parts):
            if correlation.item(round(period * part / parts)) <= 0.6 * peak:
                break
        else:
            period /= parts
            break
    share = min(peak / float(correlation[0]), 0.9999)
    return _LAG_RATE_HZ / period, 10 * math.log10(share / (1 - share))
