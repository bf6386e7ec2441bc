"""What the simulated camera sees of the workpiece: plates, joint, bead and pool."""

import math

import numpy as np

from weld_monitor.sim.camera_canvas import Canvas, cloud, window
from weld_monitor.sim.process import HUMP_PITCH_MM, SetUp, Truth

_CELL_MM = 0.1
_MEMORY_CELLS = 400  # more bead than the view holds
_SCARS = ("burn_through", "contamination", "lack_of_shielding_gas", "lack_of_fusion")


class Workpiece:
    """Remembers the bead that was laid, so that a defect drifts out of the pool and away.

    `style` draws what a set-up fixes, and `rng` what differs from weld to weld.
    """

    def __init__(
        self, canvas: Canvas, setup: SetUp, style: np.random.Generator, rng: np.random.Generator
    ) -> None:
        self._canvas, self._setup, self._rng = canvas, setup, rng
        self._squash = style.uniform(0.6, 0.8) * rng.uniform(0.97, 1.03)  # an oblique view
        grain = cloud(rng, 16, 2) + cloud(rng, 2, 2) + cloud(rng, 32, 32)
        self._plate = style.uniform(0.7, 1.3) * rng.uniform(0.85, 1.15) * (1 + 0.08 * grain)
        self._ripple_mm = style.uniform(0.9, 1.6) * rng.uniform(0.9, 1.1)
        self._gap_mm = 0.9 * rng.uniform(0.88, 1.12)
        self._pool_mm = style.uniform(7.5, 9.0) * rng.uniform(0.95, 1.05)
        self._heat = rng.uniform(0.9, 1.1)
        self._side = 1 if rng.random() < 0.5 else -1
        self._phases = rng.uniform(0, 2 * math.pi, 8).tolist()
        # Rows: width and height against the procedure's, then the severity of each scar.
        self._laid = np.zeros((2 + len(_SCARS), _MEMORY_CELLS), np.float32)
        self._cell = 0

    def lay(self, truth: Truth) -> None:
        cell = round(truth.position_mm / _CELL_MM)
        steps, self._cell = min(max(cell - self._cell, 0), _MEMORY_CELLS), cell
        if not steps:
            return
        width = truth.bead_width_mm / self._setup.bead_width_mm
        height = truth.bead_area_mm2 / self._setup.bead_area_mm2 / (width or 1)
        scars = [severity(truth, scar) for scar in _SCARS]
        self._laid[:, steps:] = self._laid[:, :-steps]
        self._laid[:, :steps] = np.array([width, height, *scars])[:, None]

    def paint_cold(self, truth: Truth) -> None:
        """Fills the canvas with what reflects light: plates, joint and bead."""
        canvas = self._canvas
        scroll = truth.position_mm * canvas.px_per_mm
        canvas.light[:] = window(self._plate, scroll, scroll * canvas.slope)
        box = canvas.box((10, 0), (12, 12))
        across = canvas.from_seam[box] + truth.bead_offset_mm * self._squash
        gap = self._gap_mm * (1 - 0.6 * severity(truth, "lack_of_penetration"))
        if step := severity(truth, "misalignment"):
            # The higher plate catches the light and throws a shadow on the lower one.
            fade = ((canvas.x[box[1]] + 2) / 4).clip(0, 1) * np.exp(-(across**2) / 40)
            canvas.light[box] *= 1 + 0.55 * step * fade * np.tanh(2 * self._side * across)
            gap, across = gap + 0.9 * step, across + 0.45 * step * self._side
        canvas.cover(box, (gap / 2 - np.abs(across)) * 5 + 0.5, 0.1)
        self._paint_bead(truth)

    def _paint_bead(self, truth: Truth) -> None:
        canvas = self._canvas
        box = canvas.box((-20, 0), (20, 0.5 * self._setup.bead_width_mm + 3))
        x = canvas.x[box[1]]
        cells = (-x / _CELL_MM).astype(int).clip(0, _MEMORY_CELLS - 1)
        width, height, holes, soot, oxide, cold_lap = self._laid[:, cells]
        place = x + truth.position_mm
        wobble = 1 + 0.02 * np.sin(1.1 * place + self._phases[0])
        half = 0.5 * self._setup.bead_width_mm * self._squash * (width * wobble) ** 1.5 + 1e-3
        across = (canvas.from_seam[box] + 1.6 * (height - 1)) / half
        dome = 1 - across**2
        ripples = np.sin((place - 2.2 * dome) * (2 * math.pi / self._ripple_mm))
        shine = (1 - (across + 0.3) ** 2 * 5).clip(0, 1) * (1.3 * height**2)
        tint = (1 - 0.55 * oxide) * (1 - 0.5 * soot * np.sin(1.7 * place) ** 2)
        level = (0.45 + (1 + 0.22 * ripples) * dome.clip(0, 1) + shine) * tint
        if truth.arc_on:
            level *= 1 + 0.9 * np.exp(x / 12)
        if holes.any():
            level *= 1 - ((dome - 0.5 + 0.3 * np.sin(1.3 * place)) * 8).clip(0, 1) * (holes > 0)
        if cold_lap.any():
            level *= 1 - (1 - 6 * np.abs(across - 0.85 * self._side)).clip(0, 1) * cold_lap**0.3
        canvas.cover(box, dome * 8 * (width > 0), level)

    def paint_pool(self, truth: Truth) -> None:
        """Adds the molten metal, which shines by itself."""
        canvas, now = self._canvas, truth.time_s
        humping, cold = severity(truth, "humping"), severity(truth, "lack_of_fusion")
        shallow = severity(truth, "lack_of_penetration")
        grown = min(0.4 + truth.arc_age_s / 0.3, 1)
        half = 0.5 * truth.bead_width_mm * self._squash * grown
        half *= 1 + 0.025 * math.sin(47 * now + self._phases[1])
        tail = self._pool_mm * grown * (1 - 0.3 * shallow - 0.3 * cold + 0.3 * humping)
        nose = 2.6 + 3.2 * cold**0.7  # a cold pool runs ahead of the arc
        box = canvas.box(((nose - tail) / 2, 0), ((nose + tail) / 2, half + 1.5))
        x = canvas.x[box[1]]
        along = np.where(x > 0, x / nose, x / tail)
        # A humping pool is pinched into a channel, which feeds a swelling at its tail.
        pinch = 0.3 * truth.plainness + 0.4 * humping if humping else 0.0
        waist = 1 - pinch * np.exp(-((along + 0.38) ** 2) * 22)
        skew = 0.9 * self._side * severity(truth, "misalignment") * (along + 0.5)
        inside = 1 - along**2 - ((canvas.from_seam[box] - skew) / (half * waist)) ** 2
        waves = 1 + 0.1 * np.sin(14 * inside + 60 * now)
        heat = 1.5 * self._heat * (1 - 0.25 * shallow - 0.3 * cold)
        canvas.cover(box, inside * 7, heat * waves * (1 + 0.45 * along))
        # Silicate islands float on good pools too.
        canvas.disc((-0.7 * tail, 0.4 * half * math.sin(now + self._phases[2])), (0.4, 0.3), 0.6)
        if humping:
            swelling = 1 + 0.2 * math.sin(2 * math.pi * truth.position_mm / HUMP_PITCH_MM)
            strength = truth.plainness + 2 * humping
            canvas.glow((-0.75 * tail, -0.8), (1.1 * swelling, 0.9 * swelling), strength)
        if cold:
            lap = 0.4 * truth.plainness + 0.4 * cold
            canvas.disc((-1.5, 0.95 * half * self._side), (5, lap), 0.05)

    def paint_flaws(self, truth: Truth) -> None:
        """Adds what shows in the pool even through the arc's glare."""
        canvas, rng, size = self._canvas, self._rng, truth.severity
        half = 0.5 * truth.bead_width_mm * self._squash
        if truth.defect == "burn_through":
            length = (1.9 + 1.6 * size) * rng.uniform(0.93, 1.07)
            width = half * (0.5 + 0.35 * size) * rng.uniform(0.93, 1.07)
            centre = (-0.8 * length, 0.3)
            canvas.disc(centre, (length + 0.6, width + 0.5), 4.0)
            canvas.disc(centre, (length, width), 0.03)
        elif truth.defect == "contamination":
            for index, phase in enumerate(self._phases[3 : 6 + round(2 * size)]):
                turn = 2.1 * index + 4 * truth.time_s + 0.1 * phase
                centre = (-4.2 + 2.2 * math.cos(turn), 0.55 * half * math.sin(turn))
                radius = (0.5 * truth.plainness + 0.55 * size) * (1 + 0.2 * math.sin(phase))
                canvas.disc(centre, (1.3 * radius, 0.8 * radius), 0.2)
            canvas.glow((2.8, rng.normal(-0.6, 0.4)), (0.9, 1.1), size * rng.uniform(3, 9))
        elif truth.defect == "lack_of_shielding_gas":
            pores = round(3 * truth.plainness + 6 * size)
            for x, y in rng.uniform((-7, -0.7), (-1.5, 0.7), (pores, 2)).tolist():
                canvas.disc((x, y * half), (0.4, 0.35), 0.2)


def severity(truth: Truth, defect: str) -> float:
    return truth.severity if truth.defect == defect else 0.0
