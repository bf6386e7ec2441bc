"""What a harsh cell does to the simulated camera, whatever the weld: shake, smoke and drift."""

import math

import cv2
import numpy as np

from weld_monitor.sim.camera_canvas import HEIGHT, WIDTH, cloud, window

_PUFFS_PER_S = 0.4
_DRIFT_PERIOD_S = 40.0


class CameraUpsets:
    """Lengths are shares of the frame's width."""

    def __init__(self, seed: int) -> None:
        rng = self._rng = np.random.default_rng([seed, 12])
        self._shake = rng.uniform(0.002, 0.008)
        self._shake_hz = rng.uniform(6, 19, 2)
        self._creep, self._exposure = rng.uniform(0.005, 0.025), rng.uniform(0.05, 0.25)
        self._phases = rng.uniform(0, 2 * math.pi, 5)
        self._smoke = (0.6 + 0.4 * cloud(rng, 64, 64)).clip(0, 1)
        self._puff_from_s = self._puff_until_s = self._thickness = 0.0

    def disturb(self, light: np.ndarray, time_s: float) -> np.ndarray:
        drift = np.sin(2 * math.pi * time_s / _DRIFT_PERIOD_S + self._phases[:3])
        shake = np.sin(2 * math.pi * self._shake_hz * time_s + self._phases[3:])
        right, down = WIDTH * (self._shake * shake + self._creep * drift[:2])
        shift = np.array([[1, 0, right], [0, 1, down]])
        light = cv2.warpAffine(light, shift, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        if thickness := self._puff(time_s):
            # Smoke hides what lies behind it, and glows with the light of the whole scene.
            veil = thickness * window(self._smoke, 60 * time_s, 150 * time_s)
            light += veil * (2 * light.mean() - light)
        light *= 1 + self._exposure * drift[2]
        return light

    def _puff(self, time_s: float) -> float:
        rng = self._rng
        if time_s >= self._puff_until_s:
            self._puff_from_s = time_s + rng.exponential(1 / _PUFFS_PER_S)
            self._puff_until_s = self._puff_from_s + rng.uniform(0.3, 1.2)
            self._thickness = rng.uniform(0.15, 0.6)
        share = (time_s - self._puff_from_s) / (self._puff_until_s - self._puff_from_s)
        return self._thickness * math.sin(math.pi * max(share, 0))
