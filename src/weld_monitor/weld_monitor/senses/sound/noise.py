"""Shop noise to mix into what a model learns from, so that it learns to ignore it."""

import math
from dataclasses import replace

import numpy as np

from weld_monitor.samples import Sound

_SPELL_S = 0.7
_SNR_DB = (3.0, 16.0)


class ShopNoise:
    """Rumble, hiss, whines and clanks, whose kind and level change every spell."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._noise = np.zeros(0, np.float32)
        self._powers = np.zeros(2)

    def mix(self, sound: Sound) -> Sound:
        count = len(sound.samples)
        powers = _powers(sound.samples[:, 0]) if count > 1 else self._powers
        if np.isfinite(powers).all():
            weight = min(count / sound.rate_hz / _SPELL_S, 1.0) if self._powers.all() else 1.0
            self._powers += weight * (powers - self._powers)
        while len(self._noise) < count:
            self._noise = np.concatenate((self._noise, self._spell(sound.rate_hz)))
        noise, self._noise = self._noise[:count], self._noise[count:]
        return replace(sound, samples=sound.samples + noise[:, None])

    def _spell(self, rate_hz: int) -> np.ndarray:
        rng, length = self._rng, round(_SPELL_S * rate_hz / 2048) * 2048
        hz, time_s = np.fft.rfftfreq(length, 1 / rate_hz) + 20, np.arange(length) / rate_hz
        kind = rng.choice(("rumble", "hiss", "whine", "clank"))
        if kind == "rumble":
            gains = (1 + hz / 100) ** -rng.uniform(0.4, 1.5)
        else:
            octaves = np.log2(hz / 300) - rng.uniform(0, 4.3)
            gains = np.exp(-0.5 * (octaves / rng.uniform(0.4, 2)) ** 2)
        if kind in ("whine", "clank"):
            tones = np.searchsorted(hz, rng.uniform(100, 3900, rng.integers(1, 5)))
            gains[tones] = np.linalg.norm(gains) * rng.uniform(0.2, 1.5, len(tones))
        noise = np.fft.irfft(gains * np.exp(2j * np.pi * rng.random(len(gains))))
        if kind == "clank":
            noise *= np.exp(-time_s / rng.uniform(0.01, 0.1))
        else:
            noise *= np.minimum(np.minimum(time_s, time_s[::-1]) / 0.01, 1)
        # An arc whose power lies in the bass must not have its treble drowned, nor the reverse.
        gain = math.sqrt((self._powers / _powers(noise)).min()) / 10 ** (rng.uniform(*_SNR_DB) / 20)
        return (gain * noise).astype(np.float32)


def _powers(samples: np.ndarray) -> np.ndarray:
    """Of all the sound, and of its treble."""
    return np.array([samples.var(), np.diff(samples).var()])
