"""Control charts of each weld's means, which show a drift before it reaches a limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

BASELINE_WELDS = 20
_DRIFT_WELDS = 9
# The mean range of two normal values, in standard deviations.
_MEAN_RANGE_SIGMAS = 1.128


@dataclass(frozen=True)
class ControlChart:
    """An individuals chart. `signals` numbers the values that break one of its two rules."""

    values: Sequence[float]
    centre: float
    low: float
    high: float
    signals: Sequence[int]
    warning: str  # about the newest value


def control_chart(values: Sequence[float]) -> ControlChart | None:
    """The first welds set the centre and the spread. There is no chart until there are enough."""
    values = [value for value in values if math.isfinite(value)]
    if len(values) < BASELINE_WELDS:
        return None
    baseline = np.array(values[: max(BASELINE_WELDS, len(values) // 4)])
    centre = float(baseline.mean())
    sigma = float(np.abs(np.diff(baseline)).mean()) / _MEAN_RANGE_SIGMAS
    signals, warning, run = [], "", 0
    for number, value in enumerate(values):
        # A value next to the centre is on neither side: the centre itself is only an estimate.
        side = int(np.sign(value - centre)) if abs(value - centre) > sigma / 2 else 0
        # How many values in a row are on one side. It is negative below the centre.
        run = run + side if run * side > 0 else side
        direction, warning = "above" if side > 0 else "below", ""
        if abs(value - centre) > 3 * sigma and not math.isclose(value, centre):
            warning = f"the last weld is {direction} the control limit"
        elif abs(run) >= _DRIFT_WELDS and sigma:
            warning = f"the last {abs(run)} welds are all {direction} the usual value"
        if warning:
            signals.append(number)
    return ControlChart(values, centre, centre - 3 * sigma, centre + 3 * sigma, signals, warning)
