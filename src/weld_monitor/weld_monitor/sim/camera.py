"""A simulated HDR camera that rides with the torch and looks at the arc from the side."""

import math

import cv2
import numpy as np

from weld_monitor.sim.camera_canvas import HEIGHT, WIDTH, Canvas, cloud, window
from weld_monitor.sim.camera_upsets import CameraUpsets
from weld_monitor.sim.camera_work import Workpiece, severity
from weld_monitor.sim.process import SetUp, Truth

# Spray and bridging are smooth; globular transfer drops large, irregular balls of metal.
TRANSFER_MODES = ("spray", "bridge", "globular")
_WIRE_RADIUS_MM = 0.6
_NOZZLE_HEIGHT_MM = 11.5
_FLASH_SHARE = 0.015
_NOISE_SHIFTS = 4096


class SimCamera:
    """Render each instant in order: the bead behind the pool is remembered from earlier ones.

    The scene is painted at 320x256 and scaled to `size`, so every size shows the same weld.
    """

    def __init__(
        self,
        seed: int,
        setup: SetUp = SetUp(),
        size: tuple[int, int] = (WIDTH, HEIGHT),
        transfer: str = "spray",
    ) -> None:
        if transfer not in TRANSFER_MODES:
            raise ValueError(f"transfer must be one of {TRANSFER_MODES}")
        self._setup, self._size, self._transfer = setup, size, transfer
        style = np.random.default_rng([setup.number, 10])
        rng = self._rng = np.random.default_rng([seed, setup.number, 11])
        x, y, zoom, slope = (228.0, 150.0, 8.5, 0.0)
        if setup.number:
            x, y, zoom, slope = style.uniform((170, 125, 7, -0.1), (250, 175, 10.5, 0.1)).tolist()
        canvas = self._canvas = Canvas(
            (x + rng.uniform(-9, 9), y + rng.uniform(-8, 8)),
            zoom * rng.uniform(0.96, 1.04),
            slope + rng.uniform(-0.03, 0.03),
        )
        # Odd set-ups weld the other way.
        self._mirrored = setup.number % 2 == 1
        self._work = Workpiece(canvas, setup, style, rng)
        self._knee = style.uniform(0.8, 1.2) * rng.uniform(0.82, 1.22)
        self._lean = style.uniform(-0.2, 0.2) + rng.uniform(-0.04, 0.04)
        self._falloff = 0.05 + 0.55 / (1 + (canvas.x**2 + (canvas.y + 1) ** 2) / 70)
        above = (0.3 - canvas.y / 6).clip(0.15, 1)
        self._haze = self._falloff * above * rng.uniform(0.05, 0.3)
        self._smoke = (1 + 0.7 * cloud(rng, 40, 32)).clip(0)
        self._sparks = rng.uniform(0.2, 1.5)
        self._drop_growth = rng.random()
        self._noise = rng.standard_normal(HEIGHT * WIDTH + _NOISE_SHIFTS, np.float32)
        self._noise *= rng.uniform(1.2, 2.4)
        self._noise += rng.uniform(4, 9)  # the sensor's black level
        self._noise_shift = 0
        self._upsets = CameraUpsets(seed) if setup.harsh else None

    def pass_over(self, truth: Truth) -> None:
        """Lays the bead of an instant that is not rendered."""
        self._work.lay(truth)

    def render(self, truth: Truth) -> np.ndarray:
        light = self._canvas.light
        self.pass_over(truth)
        self._work.paint_cold(truth)
        if truth.arc_on:
            self._paint_welding(truth)
        else:
            light *= 0.015
        if self._upsets:
            light = self._upsets.disturb(light, truth.time_s)
        self._noise_shift = (self._noise_shift + int(self._rng.integers(1, 999))) % _NOISE_SHIFTS
        noise = self._noise[self._noise_shift :][: light.size].reshape(light.shape)
        pixels = cv2.addWeighted(light / (light + self._knee), 255, noise, 1, 0, dtype=cv2.CV_8U)
        if truth.arc_on:
            self._draw_spatter(pixels, truth)
        if self._mirrored:
            pixels = cv2.flip(pixels, 1)
        return pixels if self._size == (WIDTH, HEIGHT) else cv2.resize(pixels, self._size)

    def _paint_welding(self, truth: Truth) -> None:
        canvas, rng = self._canvas, self._rng
        unshielded = severity(truth, "lack_of_shielding_gas")
        power = truth.current_a / self._setup.current_a * rng.lognormal(0, 0.07)
        power *= 1 - 0.45 * severity(truth, "burn_through")
        if rng.random() < _FLASH_SHARE:
            power *= rng.uniform(1.6, 2.6)
        length = 4.2 * (truth.voltage_v / self._setup.voltage_v) ** 2 + 0.5 * truth.standoff_mm
        length = max(length + rng.normal(0, 0.12), 1.5)
        canvas.light *= self._falloff
        canvas.light *= power
        self._work.paint_pool(truth)
        fume = power * (1 + 3 * unshielded + 1.5 * severity(truth, "contamination"))
        smoke = window(self._smoke, 35 * truth.time_s, 110 * truth.time_s)
        cv2.scaleAdd(smoke * self._haze, fume, canvas.light, canvas.light)
        self._paint_arc(length, power, unshielded)
        self._work.paint_flaws(truth)
        self._paint_torch(length)
        self._paint_transfer(length)

    def _paint_arc(self, length: float, power: float, unshielded: float) -> None:
        canvas = self._canvas
        box = canvas.box((0, -length / 2), (9, length / 2 + 2.5))
        down = (canvas.y[box[0]] + length) / length  # 0 at the wire's tip, 1 on the pool
        wander = self._rng.normal(0, 0.12 + 0.8 * unshielded)
        axis = self._lean * length * (1 - down) + wander * down
        radius = (0.75 + 1.25 * np.sqrt(down.clip(0))) * (1 + 1.1 * unshielded)
        ends = np.exp(-((down.clip(None, 0) * 5) ** 2) - ((down - 0.9).clip(0) * 5) ** 2)
        strength = 13 * power / (1 + 2 * unshielded) * ends / radius
        canvas.light[box] += strength * np.exp(-(((canvas.x[box[1]] - axis) / radius) ** 2))
        canvas.glow((0, -length / 2), (3.2, 3.0), 0.7 * power)

    def _paint_torch(self, length: float) -> None:
        canvas = self._canvas
        box = canvas.box((0, -length - 6), (4.5, 6))
        y = canvas.y[box[0]]
        off_axis = np.abs(canvas.x[box[1]] + self._lean * y)
        radius = _WIRE_RADIUS_MM * ((-length - y) / 1.2 + 0.45).clip(0, 1)
        canvas.cover(box, (radius - off_axis) * 8 + 0.5, 0.1 + 0.7 * np.exp(y + length))
        canvas.disc((self._lean * _NOZZLE_HEIGHT_MM, -_NOZZLE_HEIGHT_MM - 5), (9.5, 6), 0.03)

    def _paint_transfer(self, length: float) -> None:
        canvas, rng = self._canvas, self._rng
        tip = self._lean * length
        if self._transfer == "spray":
            for share in (rng.uniform(0.1, 0.4), rng.uniform(0.5, 0.8)):
                radius = rng.uniform(0.25, 0.45)
                canvas.disc((tip * (1 - share), length * (share - 1)), (radius, radius), 1.6)
        elif self._transfer == "bridge":
            canvas.disc((tip / 2, -0.55 * length), (rng.uniform(0.3, 0.55), 0.6 * length), 1.2)
        else:
            self._drop_growth = (self._drop_growth + rng.uniform(0.04, 0.16)) % 1
            radius = 0.75 + 0.75 * self._drop_growth
            fall = 0.4 * length * max(self._drop_growth - 0.85, 0) / 0.15
            centre = (tip + rng.normal(0, 0.3 * radius), 0.5 * radius - length + fall)
            canvas.disc(centre, (radius, radius * rng.uniform(0.9, 1.2)), 1.0)

    def _draw_spatter(self, pixels: np.ndarray, truth: Truth) -> None:
        rng = self._rng
        dirty = severity(truth, "contamination") + severity(truth, "lack_of_shielding_gas")
        burst = 6 if rng.random() < 0.02 else 1
        rate = burst * self._sparks + 4 * dirty
        if self._transfer == "globular":
            rate += 1
        for _ in range(rng.poisson(rate)):
            angle, near, streak, level = rng.uniform((-3.6, 3, 0.2, 150), (0.5, 17, 3, 255))
            ends = (
                self._canvas.pixel(reach * math.cos(angle), reach * math.sin(angle))
                for reach in (near, near + streak)
            )
            cv2.line(pixels, *ends, level, 1, cv2.LINE_AA)
