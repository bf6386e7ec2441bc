"""A microphone beside a short-circuit MAG arc, in a shop that is never quiet."""

import math

import numpy as np

from weld_monitor.sim.process import SetUp, Truth

_CLICK_S = 0.012
_CLICK_VARIANTS = 12
_VOICES = ((0.6, 1500, 0.0005), (1.3, 4500, 0.001))  # the least and the most, over set-ups
_CLANKS_PER_S, _GRINDS_PER_S = 0.25, 0.06
# What a fault of full severity adds to: the log of the time between short circuits, its
# scatter, the scatter of the clicks' strength, their dullness, and the log of the arc's hiss.
_EFFECTS = {
    "lack_of_shielding_gas": (0.40, 0.30, 0.25, 0.0, 0.70),
    "contamination": (0.05, 0.22, 0.30, 0.0, 0.15),
    "burn_through": (0.35, 0.15, 0.10, 0.85, 0.0),
    "lack_of_fusion": (-0.08, 0.08, 0.08, 0.15, -0.10),
    "lack_of_penetration": (-0.06, 0.0, 0.0, 0.22, -0.20),
    "humping": (0.0, 0.04, 0.0, 0.0, 0.0),
    "porosity": (0.20, 0.25, 0.25, 0.0, 0.35),
    "worn_tip": (0.10, 0.15, 0.10, 0.0, 0.0),
}


class _Loop:
    """Endless noise of unit power with a given spectrum, cheaper than drawing it afresh."""

    def __init__(self, rng: np.random.Generator, gains: np.ndarray) -> None:
        self._table = _shaped_noise(rng, gains).astype(np.float32)
        self._at = 0

    def take(self, n: int) -> np.ndarray:
        start, self._at = self._at, (self._at + n) % len(self._table)
        if start + n <= len(self._table):
            return self._table[start : start + n]
        return self._table.take(np.arange(start, start + n), mode="wrap")


def _shaped_noise(rng: np.random.Generator, gains: np.ndarray) -> np.ndarray:
    noise = np.fft.irfft(gains * np.exp(2j * np.pi * rng.random(len(gains))))
    return noise / noise.std()


def _hump(hz: np.ndarray, centre_hz: float, octaves: float) -> np.ndarray:
    return np.exp(-0.5 * (np.log2((hz + 1) / centre_hz) / octaves) ** 2)


class SimMicrophone:
    """The set-up decides the arc's voice; the seed, the gain, the placing and the shop."""

    def __init__(self, seed: int, setup: SetUp = SetUp(), rate_hz: int = 44100) -> None:
        self.rate_hz = rate_hz
        self._rng = rng = np.random.default_rng([seed, setup.number, 40])
        voice = np.random.default_rng([setup.number, 41])
        rate_factor, ring_hz, decay_s = 1.0, 2800.0, 0.0007
        if setup.number:
            rate_factor, ring_hz, decay_s = voice.uniform(*_VOICES).tolist()
        self._shorts_hz = 85 * rate_factor * math.exp(rng.normal(0, 0.05))
        self._scatter, self._strength_scatter = rng.uniform((0.11, 0.16), (0.17, 0.24)).tolist()
        self._tilt = rng.normal(0, 0.06)
        self._gain = 0.04 * 10 ** rng.uniform(-0.4, 0.25)
        self._hiss_level = 0.25 * math.exp(rng.normal(0, 0.1))
        self._shop_level = 10 ** rng.uniform(-0.9, -0.35)

        self._bright = self._clicks(ring_hz, decay_s)
        self._dull = self._clicks(ring_hz / 3.5, 1.6 * decay_s)
        hz = self._frequencies(2**15)
        self._hiss = _Loop(rng, _hump(hz, 1.5 * ring_hz, 1.6) * self._placing(hz))
        hz = self._frequencies(45_000)
        hum = sum(_hump(hz, 100 * k, 0.002) * rng.uniform(0, 10) / k for k in (1, 2, 3))
        self._shop = _Loop(rng, (1 + hz / 150) ** -rng.uniform(0.7, 1.2) * (hz > 25) + hum)

        self._ringing = np.zeros(0, np.float32)  # what has begun, and sounds on past this chunk
        self._next_short_s = 0.0
        self._grind_until_s = 0.0

    def record(self, truth: Truth, n: int) -> np.ndarray:
        """The next `n` samples, during which the weld is as `truth` says."""
        seconds, rng = n / self.rate_hz, self._rng
        sound = self._shop_level * self._shop.take(n)
        if truth.arc_on:
            sound += self._burn(truth, n)
        if rng.random() < _CLANKS_PER_S * seconds:
            self._start(self._clank(), 0.0)
        if rng.random() < _GRINDS_PER_S * seconds and truth.time_s >= self._grind_until_s:
            grind = self._grind()
            self._grind_until_s = truth.time_s + len(grind) / self.rate_hz + 2
            self._start(grind, 0.0)
        due, self._ringing = self._ringing[:n], self._ringing[n:]
        sound[: len(due)] += due
        return np.clip(self._gain * sound, -1, 1).astype(np.float32, copy=False)

    def _burn(self, truth: Truth, n: int) -> np.ndarray:
        rng, seconds = self._rng, n / self.rate_hz
        slower, scatter, strength_scatter, dullness, hiss = (
            full * truth.severity for full in _EFFECTS.get(truth.defect, (0, 0, 0, 0, 0))
        )
        igniting = math.exp(-truth.arc_age_s / 0.12)
        scatter += self._scatter + 0.3 * igniting
        strength_scatter += self._strength_scatter + 0.2 * igniting
        interval_s = math.exp(slower) / self._shorts_hz / (truth.wire_feed_m_min / 7) ** 0.6
        loudness = truth.current_a / 210
        while self._next_short_s < seconds:
            variant = rng.integers(_CLICK_VARIANTS)
            click = (1 - dullness) * self._bright[variant] + dullness * self._dull[variant]
            strength = loudness * math.exp(rng.normal(0, strength_scatter))
            self._start(strength * click, self._next_short_s)
            self._next_short_s += interval_s * math.exp(rng.normal(0, scatter))
            if truth.defect == "burn_through" and rng.random() < 0.08 * truth.severity:
                self._next_short_s += rng.uniform(0.01, 0.04)  # the wire finds no pool
        self._next_short_s -= seconds
        pops_per_s = 0.4 + (18 * truth.severity if truth.defect == "contamination" else 0)
        for _ in range(rng.poisson(pops_per_s * seconds)):
            pop = self._bright[rng.integers(_CLICK_VARIANTS)] * rng.uniform(1.5, 3.5)
            self._start(pop, rng.uniform(0, seconds))
        return self._hiss_level * loudness * math.exp(hiss) * self._hiss.take(n)

    def _start(self, sound: np.ndarray, after_s: float) -> None:
        start = int(after_s * self.rate_hz)
        missing = start + len(sound) - len(self._ringing)
        if missing > 0:
            self._ringing = np.concatenate((self._ringing, np.zeros(missing, np.float32)))
        self._ringing[start : start + len(sound)] += sound

    def _frequencies(self, length: int) -> np.ndarray:
        return np.fft.rfftfreq(length, 1 / self.rate_hz)

    def _placing(self, hz: np.ndarray) -> np.ndarray:
        return ((hz + 200) / 2000) ** self._tilt

    def _clicks(self, ring_hz: float, decay_s: float) -> np.ndarray:
        """The arc reigniting: a sharp burst, and the cell's echo of it."""
        length = int(_CLICK_S * self.rate_hz) // 2 * 2
        hz, time_s = self._frequencies(length), np.arange(length) / self.rate_hz
        gains = (_hump(hz, ring_hz, 1.3) + 0.7 * _hump(hz, ring_hz, 0.25)) * self._placing(hz)
        fade = 5 * np.exp(-time_s / decay_s) + 0.35 * np.exp(-time_s / 0.004)
        bursts = np.array([_shaped_noise(self._rng, gains) * fade for _ in range(_CLICK_VARIANTS)])
        bursts *= np.linalg.norm(fade) / np.linalg.norm(bursts, axis=1, keepdims=True)
        return bursts.astype(np.float32)

    def _clank(self) -> np.ndarray:
        rng, time_s = self._rng, np.arange(int(0.25 * self.rate_hz)) / self.rate_hz
        modes = np.sin(2 * np.pi * np.outer(rng.uniform(300, 3800, 4), time_s)).sum(axis=0)
        strike = 2 * rng.standard_normal(len(time_s)) * np.exp(-time_s / 0.003)
        return rng.uniform(0.3, 1.5) * (modes * np.exp(-time_s / rng.uniform(0.015, 0.05)) + strike)

    def _grind(self) -> np.ndarray:
        rng = self._rng
        length = int(rng.uniform(0.4, 1.2) * self.rate_hz) // 1024 * 1024
        hz, time_s = self._frequencies(length), np.arange(length) / self.rate_hz
        rasp = _shaped_noise(rng, _hump(hz, rng.uniform(2500, 5000), 1.0))
        whine = 0.7 * np.sin(2 * np.pi * rng.uniform(2200, 3600) * time_s)
        ramp = np.minimum(np.minimum(time_s, time_s[::-1]) / 0.08, 1)
        return rng.uniform(0.12, 0.35) * (rasp + whine) * ramp
