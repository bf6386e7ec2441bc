"""Tells a burning arc from a lit, idle cell and from a cooling bead, whatever the weld is like."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from weld_monitor.core.pixels import grey
from weld_monitor.inference.array_files import load_arrays, save_arrays
from weld_monitor.inference.preprocessing import shrink
from weld_monitor.samples import Arc
from weld_monitor.senses.vision.fading import FadeWatch
from weld_monitor.sensors.camera.health import View

_FORMAT_VERSION = 1
_COLUMNS, _ROWS = 64, 40
_SAMPLED_SIZE = 4 * _COLUMNS, 2 * _ROWS
_Y, _X = np.ogrid[:_ROWS, :_COLUMNS]
# Real arcs peak at 160 or more, and at 3 to 25 times the frame's median.
_LEAST_PEAK, _LEAST_CONTRAST = 60.0, 2.5
_OF_TAUGHT = 0.5
# An arc lights its surroundings, which a glint does not. Distances are in cells.
_NEAR, _FAR, _GLOW = (6, 13), 22, 1.6
# It flickers if its light rose and fell within the window, and has not been calm since.
_FLICKER, _FLICKER_S, _CALM_S = 0.08, 0.3, 0.1
_SAME_PLACE, _FLAT = 8, 5  # cells, levels
_STILL_BURNING = 0.75  # of the light that the arc gave
_SEEN_THROUGH_SMOKE = 0.6  # the correlation with the arc's last picture
_IGNITION_S = 0.5
_SAME_SCENE = 0.12  # the RMS difference of log brightness, apart from exposure
_MAX_IDLE_SCENES = 32


class Light:
    """How one frame is lit."""

    def __init__(self, pixels: np.ndarray) -> None:
        sampled = cv2.resize(pixels, _SAMPLED_SIZE, interpolation=cv2.INTER_NEAREST)
        coarse = shrink(grey(sampled), _COLUMNS, _ROWS)
        self._view = view = cv2.medianBlur(coarse, 3)
        darkest, self.peak, _, _ = cv2.minMaxLoc(view)
        self.place = cv2.minMaxLoc(cv2.blur(view, (5, 5)))[3]
        self._median = _median(view)
        self.contrast = self.peak / max(self._median, 1.0)
        self.amount = cv2.mean(view)[0] - darkest

    @property
    def _is_flat(self) -> bool:
        return self.peak - self._median <= _FLAT

    def peaks_like(self, other: "Light") -> bool:
        """True also for a frame that is too flat to tell."""
        return self._is_flat or math.dist(other.place, self.place) <= _SAME_PLACE

    def may_veil(self, arc: "Light") -> bool:
        """Whether this can be that arc behind smoke or fog, which take only its contrast."""
        if self._is_flat:
            return True
        likeness = cv2.matchTemplate(self._view, arc._view, cv2.TM_CCOEFF_NORMED).item()
        return self.peaks_like(arc) and likeness >= _SEEN_THROUGH_SMOKE

    def glows(self) -> bool:
        x, y = self.place
        away = (_X - x) ** 2 + (_Y - y) ** 2
        near = self._view[(away > _NEAR[0] ** 2) & (away < _NEAR[1] ** 2)]
        return _median(near) > _GLOW * max(_median(self._view[away > _FAR**2]), 1.0)

    def scene(self) -> np.ndarray:
        logs = np.log(shrink(self._view, _COLUMNS // 2, _ROWS // 2).astype(np.float32) + 8)
        return (logs - logs.mean()).ravel()


def _median(levels: np.ndarray) -> float:
    """Bytes are sorted by counting, several times as fast as `np.median` finds their middle."""
    return float(np.sort(levels, axis=None, kind="stable")[levels.size // 2])


def _is_among(scene: np.ndarray, scenes: np.ndarray | Sequence[np.ndarray]) -> bool:
    return len(scenes) > 0 and bool((scenes - scene).std(axis=1).min() < _SAME_SCENE)


@dataclass(frozen=True)
class ArcLight:
    """The least that an arc shines in one cell, and the lit scenes that had none."""

    least_peak: float = _LEAST_PEAK
    least_contrast: float = _LEAST_CONTRAST
    idle_scenes: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def learn(cls, welding: Sequence[Light], idle: Sequence[Light]) -> "ArcLight":
        peak, contrast = np.median([(light.peak, light.contrast) for light in welding], axis=0)
        # A camera may see the arc's light but little of the arc.
        least_contrast = min(_LEAST_CONTRAST, 1 + _OF_TAUGHT * (contrast - 1))
        arcs = np.array([light.scene() for light in welding])
        scenes = [light.scene() for light in idle if not _is_among(light.scene(), arcs)]
        return cls(_OF_TAUGHT * peak, least_contrast, np.array(scenes))

    def save(self, path: Path) -> None:
        save_arrays(self, path, _FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path | str) -> "ArcLight":
        return load_arrays(cls, path, _FORMAT_VERSION)

    def rules_out(self, light: Light) -> bool:
        if light.peak < self.least_peak:
            return True
        return self.idle_scenes.size > 0 and _is_among(light.scene(), self.idle_scenes)


def add_if_new(light: Light, idle: list[Light]) -> None:
    if len(idle) < _MAX_IDLE_SCENES and not _is_among(light.scene(), [i.scene() for i in idle]):
        idle.append(light)


class ArcWatch:
    """Give it the frames of one camera, in order."""

    def __init__(self, taught: ArcLight | None = None) -> None:
        self._is_taught, self._known = taught is not None, taught or ArcLight()
        self._restart()

    def _restart(self) -> None:
        self._last_amount = self._burning_amount = math.nan
        self._last_arc: Light | None = None
        self._fade = FadeWatch()
        self._lit_s = math.inf
        self._rose_s = self._fell_s = -math.inf

    @property
    def is_fading(self) -> bool:
        return self._fade.is_fading

    def is_igniting(self, now_s: float) -> bool:
        return 0 <= now_s - self._lit_s < _IGNITION_S

    def see(self, pixels: np.ndarray, is_recognised: bool, is_still: bool, now_s: float) -> Arc:
        """`is_recognised` says that a model knows the frame for a weld. A still cannot flicker."""
        light = Light(pixels)
        self._fade.see(light.amount, is_recognised, now_s)
        is_trusted = is_recognised and not self._is_taught
        if not is_trusted and (without_glare := self._without_glare(light)) is not None:
            return without_glare
        self._lit_s = min(self._lit_s, now_s)
        if self._flickers(light.amount, now_s) or is_recognised or light.glows():
            known, self._last_arc = self._burning_amount, light
            self._burning_amount = 0.9 * known + 0.1 * light.amount if known > 0 else light.amount
            return Arc.ON
        # A steady arc that turns strange goes on shining, where a bead cools.
        shines_on = light.amount > _STILL_BURNING * self._burning_amount
        if shines_on and self._last_arc and light.peaks_like(self._last_arc):
            return Arc.ON
        return Arc.UNKNOWN if is_still or now_s - self._lit_s < _FLICKER_S else Arc.OFF

    def see_unclear(self, pixels: np.ndarray, view: View) -> Arc:
        """A lit, idle cell can pass for fogged or still."""
        if view is View.BLACK:
            self._restart()
            return Arc.OFF
        if view in (View.FOGGED, View.STILL) and self._without_glare(Light(pixels)) == Arc.OFF:
            return Arc.OFF
        return Arc.UNKNOWN

    def _without_glare(self, light: Light) -> Arc | None:
        """The verdict on a frame in which nothing shines as an arc does, and None for any other."""
        if not self._known.rules_out(light):
            if light.contrast >= self._known.least_contrast:
                return None
            if self._last_arc and light.may_veil(self._last_arc):
                return Arc.UNKNOWN
        self._restart()
        return Arc.OFF

    def _flickers(self, amount: float, now_s: float) -> bool:
        if amount > (1 + _FLICKER) * self._last_amount:
            self._rose_s = now_s
        elif amount < (1 - _FLICKER) * self._last_amount:
            self._fell_s = now_s
        self._last_amount = amount
        earlier_s, later_s = sorted((self._rose_s, self._fell_s))
        return now_s - earlier_s < _FLICKER_S and now_s - later_s < _CALM_S
