"""Measures one laser profile, as a welding gauge would."""

import ctypes
import math
import struct
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import Calibration
from weld_monitor.senses.bead.geometry import POINT_FIELDS, BeadGeometry
from weld_monitor.senses.bead.scaling import Scaling
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.steps.reading import COLUMNS, Options, Refusal, reason

# Width and height in mm, and height over width. A weld of many passes stays well below them.
_LARGEST = {"wall": (500.0, 1000.0, math.inf), "fillet": (150.0, 75.0, math.inf)}
_LARGEST_ON_PLATE = (80.0, 15.0, 1.5)
_REFUSAL, _AMOUNT, _WIDTH, _HEIGHT, _TILT, _LAYER = map(
    COLUMNS.index, ("refusal", "amount", "width_mm", "height_mm", "tilt_deg", "layer_height_mm")
)
_POINTS = [(COLUMNS.index(x), COLUMNS.index(z)) for x, z in POINT_FIELDS]
_Values = ctypes.c_double * len(COLUMNS)


def _compile() -> Any:
    from weld_monitor.senses.bead.steps.section import compile_section

    return compile_section()


@cache
def compiled_measure() -> Callable[[np.ndarray, np.ndarray, Options], list[float]]:
    """The step `measure_section`, as machine code."""
    from weld_monitor.senses.bead.machine_code import address_of

    folder, pointer = Path(__file__).parent, ctypes.c_void_p
    address = address_of(_compile, [folder / "geometry.py", *folder.glob("steps/*.py")])
    arguments = pointer, pointer, ctypes.c_ssize_t, pointer, pointer
    function = ctypes.CFUNCTYPE(ctypes.c_int32, *arguments)(address)
    pack_options = struct.Struct(f"{len(Options._fields)}d").pack

    def measure(x: np.ndarray, z: np.ndarray, options: Options) -> list[float]:
        if len(x) != len(z):
            raise ValueError(f"a profile has {len(x)} values of x, but {len(z)} of z")
        # A copy as bytes is quicker to pass than an array's address.
        x_bytes, z_bytes = np.asarray(x, float).tobytes(), np.asarray(z, float).tobytes()
        values = _Values()
        if not function(x_bytes, z_bytes, len(x), pack_options(*options), values):
            raise MemoryError("the bead gauge has run out of memory")
        return values[:]

    return measure


class BeadGauge(Scaling):
    """Holds no state: each profile is measured on its own."""

    def __init__(self, settings: BeadSettings, calibration: Calibration | None = None) -> None:
        super().__init__(settings, calibration)
        self._measure = compiled_measure()
        self._options = Options(
            is_fillet=settings.joint == "fillet",
            is_wall=settings.joint == "wall",
            min_width_mm=settings.min_width_mm,
            min_height_mm=settings.min_height_mm,
            near_mm=math.nan if settings.offset_mm is None else settings.offset_mm,
        )

    def measure(self, profile: Profile) -> BeadGeometry:
        values = self._read(*self.upright(profile))
        if values[_REFUSAL]:
            why = reason(Refusal(int(values[_REFUSAL])), values[_AMOUNT])
            return BeadGeometry(profile.header, False, why, *values[_AMOUNT + 1 :])
        joint, width, height = self.settings.joint, values[_WIDTH], values[_HEIGHT]
        widest, highest, steepest = _LARGEST.get(joint, _LARGEST_ON_PLATE)
        if width > widest or height > min(highest, steepest * width):
            why = (
                f"{width:.1f} by {height:.1f} mm is no {joint} weld's size: "
                "check the joint, the unit and how lost points are marked"
            )
            return BeadGeometry(profile.header, False, why)
        if joint == "wall" and self.settings.previous_height_mm is not None:
            values[_LAYER] = height - self.settings.previous_height_mm
        values[_TILT] -= self.calibration.tilt_deg
        for x, z in _POINTS:
            values[x] /= self.calibration.x_scale
            values[z] /= self._z_up
        return BeadGeometry(profile.header, True, "", *values[_AMOUNT + 1 :])

    def _read(self, x: np.ndarray, z: np.ndarray) -> list[float]:
        values = self._measure(x, z, self._options)
        if values[_REFUSAL] == Refusal.OUT_OF_ORDER:
            order = x.argsort(kind="stable")
            values = self._measure(x[order], z[order], self._options)
        return values
