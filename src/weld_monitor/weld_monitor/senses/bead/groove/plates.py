"""Finds the plate on each side of a groove. Sizes follow the data, so any unit will do."""

from typing import NamedTuple

import cv2
import numpy as np

from weld_monitor.senses.bead.geometry import NO_PLATE
from weld_monitor.senses.bead.groove.geometry import NO_GROOVE, Unmeasurable
from weld_monitor.senses.bead.steps.plates import Line

# Each plate must fill this share of the view.
_OUTER_SHARE = 0.08
_FEWEST_POINTS = 8
# Fewer missing or low points in a row than this are chance.
_NARROWEST_POINTS = 4.5
_MOST_KINK = 0.6
_MOST_ROUGHNESS_SHARE = 0.02
# A plate may bend by this share of the groove's depth.
_BEND_SHARE = 0.02
_LEAST_NEAR_SHARE = 0.4
_ROUNDS = 3


class GroovePlate(NamedTuple):
    """`points` from the end of the view reach to its edge."""

    line: Line
    points: int
    tolerance: float


def fitted_line(x: np.ndarray, z: np.ndarray) -> Line:
    middle = x.mean()
    slope = float((x - middle) @ z / max((x - middle) @ (x - middle), 1e-12))
    return Line(slope, float(z.mean() - slope * middle))


def _outer_plate(x: np.ndarray, z: np.ndarray, spacing: float) -> GroovePlate:
    """Of points in order from the end of the view."""
    count = max(int(_OUTER_SHARE * len(x)), _FEWEST_POINTS)
    x, z, half = x[:count], z[:count], count // 2
    slope = float(np.median((z[-half:] - z[:half]) / (x[-half:] - x[:half])))
    line = Line(slope, float(np.median(z - slope * x)))
    misses = np.abs(z - line.slope * x - line.level)
    tolerance = max(5.5 * float(np.median(misses)), spacing / 5)
    near = misses <= tolerance
    return GroovePlate(fitted_line(x[near], z[near]), count, tolerance)


def _grown(
    plate: GroovePlate, x: np.ndarray, z: np.ndarray, reach: int, slack: float
) -> GroovePlate:
    """Follows it inwards to its edge. Real plates bend, so the last `reach` points count."""
    line, count, tolerance = plate
    if len(x) < _FEWEST_POINTS:
        raise Unmeasurable(f"{NO_PLATE} beside the groove")
    count = min(count, len(x))
    rounds = 0
    samples = np.abs(x - x[0]) / np.median(np.abs(np.diff(x[: plate.points])))
    while rounds < _ROUNDS:
        start = max(count - reach, 0)
        near = np.abs(z[start:] - line.slope * x[start:] - line.level) <= max(tolerance, slack)
        # The plate ends where its points stop outweighing the stray and the missing ones.
        end = int((near.cumsum() - _LEAST_NEAR_SHARE * samples[start:]).argmax()) + 1
        used = start + np.flatnonzero(near[:end])[-reach:]
        if len(used) < _FEWEST_POINTS:
            raise Unmeasurable(f"{NO_PLATE} beside the groove")
        if start + end <= count + _FEWEST_POINTS:
            rounds += 1
        line, count = fitted_line(x[used], z[used]), max(start + end, count if rounds < 2 else 0)
        misses = np.abs(z[used] - line.slope * x[used] - line.level)
        tolerance = max(5.5 * float(np.median(misses)), 0.7 * plate.tolerance)
        if len(close := used[misses <= tolerance]) < len(used):
            line = fitted_line(x[close], z[close])
    return GroovePlate(line, start + end, tolerance)


def _best_stretch(scores: np.ndarray) -> tuple[int, int, float]:
    """The start, end and sum of the run of scores with the largest sum."""
    sums = np.concatenate(([0], scores.cumsum()))
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start = end - int(sums[end::-1].argmin())
    return start, end, float(sums[end] - sums[start])


def _hollow(
    x: np.ndarray, z: np.ndarray, plates: list[GroovePlate], spacing: float
) -> tuple[int, int]:
    """The indices between which the line lies under both plates, or is missing."""
    smooth = cv2.medianBlur(z.astype(np.float32)[None], 5)[0]
    tolerance = max(plate.tolerance for plate in plates)
    left, right = (smooth - plate.line.slope * x - plate.line.level for plate in plates)
    is_low = np.maximum(left, right) < -3 * tolerance
    is_high = np.minimum(left, right) > 3 * tolerance
    on_plate = np.minimum(np.abs(left), np.abs(right)) < 2 * tolerance
    missing = np.diff(x, append=x[-1]) / spacing - 1
    low_scores = is_low - 2.0 * on_plate
    start, end, width = _best_stretch(
        low_scores + np.where(missing > 2.5, missing + 2 * on_plate, 0)
    )
    raised = _best_stretch(is_high - 2.0 * on_plate)[2]
    if raised > max(2.0 * int(is_low[start:end].sum()), width / 2, 4 * _NARROWEST_POINTS):
        raise Unmeasurable(f"{NO_GROOVE}, but a ridge: a bead, or z runs the other way")
    if width < _NARROWEST_POINTS:
        raise Unmeasurable(NO_GROOVE)
    return start, end


def find_plates(x: np.ndarray, z: np.ndarray, spacing: float) -> tuple[GroovePlate, GroovePlate]:
    """Of points with rising x and z up."""
    sides = (x, z), (x[::-1], z[::-1])
    outer = [_outer_plate(*side, spacing) for side in sides]
    if max(plate.tolerance for plate in outer) > _MOST_ROUGHNESS_SHARE * (x[-1] - x[0]):
        raise Unmeasurable(f"{NO_PLATE}: the ends of the line are not straight")
    # The short outer lines tell only roughly where the groove is, so it is sought twice.
    plates = [plate._replace(tolerance=2 * plate.tolerance) for plate in outer]
    for _ in range(2):
        start, end = _hollow(x, z, plates, spacing)
        middle, reach = (start + end + 1) // 2, max(end - start, len(x) // 5)
        slack = _BEND_SHARE * (plates[0].line.at(x[start]) - float(np.median(z[start:end])))
        left = _grown(outer[0], x[:middle], z[:middle], reach, slack)
        right = _grown(outer[1], x[middle:][::-1], z[middle:][::-1], reach, slack)
        plates = [left, right]
    if abs(np.arctan(left.line.slope) - np.arctan(right.line.slope)) > _MOST_KINK:
        raise Unmeasurable(f"{NO_PLATE}: the two sides meet at an angle, as in a fillet")
    return left, right
