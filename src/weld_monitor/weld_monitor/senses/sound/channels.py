"""From a microphone's channels to one."""

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.samples import Sound

MIN_RATE_HZ, MAX_RATE_HZ = 8_000, 768_000
_MEMORY_SAMPLES = 48_000
_CLEAR_CORRELATION = 0.5


def select_channel(sound: Sound, channel: int | None) -> np.ndarray:
    """The samples of one channel or of all, as columns. Refuses what cannot be analysed."""
    if not MIN_RATE_HZ <= sound.rate_hz <= MAX_RATE_HZ:
        raise InputError(
            f"sound at {sound.rate_hz} Hz: record at {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz"
        )
    if sound.samples.ndim != 2 or not 1 <= sound.samples.shape[1] <= 64:
        raise InputError(f"sound shaped {sound.samples.shape}: send 1 to 64 channels")
    if channel is None:
        return sound.samples
    if channel >= sound.samples.shape[1]:
        raise InputError(
            f"the sound has no channel {channel}: choose 0 to {sound.samples.shape[1] - 1}"
        )
    return sound.samples[:, channel : channel + 1]


class Mixer:
    """Averages channels, and first turns over any that is wired against the loudest.

    A balanced microphone on a stereo input gives two such channels, whose plain mean is silence.
    """

    def __init__(self) -> None:
        self._weights = np.ones(0, np.float32)
        self._products = np.zeros((0, 0))

    def mono(self, samples: np.ndarray) -> np.ndarray:
        channels = samples.shape[1]
        if channels == 1:
            return samples[:, 0]
        if channels != len(self._weights):
            self._weights = np.full(channels, 1 / channels, np.float32)
            self._products = np.zeros((channels, channels))
        # Steps leave out an offset and most of the hum, which all channels may share.
        steps = np.diff(samples, axis=0)
        products = steps.T @ steps
        if np.isfinite(products).all():
            self._products = self._products * np.exp(-len(samples) / _MEMORY_SAMPLES) + products
            self._align()
        return samples @ self._weights

    def _align(self) -> None:
        powers = self._products.diagonal()
        loudest = powers.argmax()
        agreement = self._products[loudest] * np.sign(self._weights * self._weights[loudest])
        self._weights[agreement < -_CLEAR_CORRELATION * np.sqrt(powers * powers[loudest])] *= -1
