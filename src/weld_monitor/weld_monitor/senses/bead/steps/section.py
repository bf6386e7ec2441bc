"""The first step, which calls the others, and the C function that is made of it."""

from math import nan
from typing import Any

import numpy as np

from weld_monitor.senses.bead.steps.compiled import c_function, step
from weld_monitor.senses.bead.steps.fillet import measure_fillet
from weld_monitor.senses.bead.steps.raised import measure_raised
from weld_monitor.senses.bead.steps.reading import COLUMNS, READING, Options
from weld_monitor.senses.bead.steps.trace import clean

_COUNT = len(COLUMNS)


@step
def measure_section(x: np.ndarray, z: np.ndarray, options: Options) -> np.ndarray:
    """A value for each of COLUMNS. z is up."""
    values = np.full(_COUNT, nan)
    reading = values.view(READING)[0]
    reading["refusal"] = 0
    trace = clean(x, z, reading)
    if reading["refusal"]:
        return values
    min_width, min_height = options.min_width_mm, options.min_height_mm
    if options.is_fillet:
        measure_fillet(trace, min_width, min_height, reading)
    else:
        measure_raised(trace, min_width, min_height, options.near_mm, options.is_wall, reading)
    return values


def compile_section() -> Any:
    """It takes pointers to doubles and a count of points, and returns false if memory ran out."""
    from numba import carray

    def entry(x: Any, z: Any, count: int, given: Any, values: Any) -> bool:
        options = Options(given[0] != 0, given[1] != 0, given[2], given[3], given[4])
        measured = measure_section(carray(x, count), carray(z, count), options)
        for column in range(_COUNT):
            values[column] = measured[column]
        return True

    doubles = "CPointer(float64)"
    return c_function(entry, f"int32({doubles}, {doubles}, intp, {doubles}, {doubles})")
