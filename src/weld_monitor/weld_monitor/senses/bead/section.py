"""The way from a laser line's points to the dimensions of its section, as machine code."""

from collections.abc import Callable
from functools import cache
from math import nan

import numpy as np

from weld_monitor.senses.bead.compiled import machine_code, step
from weld_monitor.senses.bead.fillet import measure_fillet
from weld_monitor.senses.bead.raised import measure_raised
from weld_monitor.senses.bead.reading import COLUMNS, READING
from weld_monitor.senses.bead.trace import clean

# Whether it is a fillet, and a wall; the least width and height; the x at which to look, or NaN.
# A named tuple would take longer to pass than the points take to clean.
Options = tuple[bool, bool, float, float, float]
_COUNT = len(COLUMNS)


@step
def measure_section(x: np.ndarray, z: np.ndarray, options: Options) -> np.ndarray:
    """A value for each of COLUMNS. z is up."""
    is_fillet, is_wall, min_width, min_height, near = options
    values = np.full(_COUNT, nan)
    reading = values.view(READING)[0]
    reading["refusal"] = 0
    trace = clean(x, z, reading)
    if reading["refusal"]:
        return values
    if is_fillet:
        measure_fillet(trace, min_width, min_height, reading)
    else:
        measure_raised(trace, min_width, min_height, near, is_wall, reading)
    return values


@cache
def compiled_measure() -> Callable[[np.ndarray, np.ndarray, Options], np.ndarray]:
    """`measure_section` for contiguous arrays of float64, which may be read-only."""
    points = np.frombuffer(bytes(8))
    return machine_code(measure_section, points, points, (False, False, nan, nan, nan))
