"""Measures an open joint in one laser profile."""

import cmath
import math

import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.groove.bottom import Bottom, find_bottom
from weld_monitor.senses.bead.groove.geometry import NO_GROOVE, GrooveGeometry, Unmeasurable
from weld_monitor.senses.bead.groove.plates import find_plates
from weld_monitor.senses.bead.groove.walls import Flank, fit_flank
from weld_monitor.senses.bead.scaling import Scaling
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.steps.plates import Line
from weld_monitor.senses.bead.steps.reading import Refusal, reason
from weld_monitor.senses.bead.steps.trace import MAX_SPAN_MM, MIN_POINTS

_HIDDEN_COSINE = 0.03
_WALL_POINTS = 5
_SHORT_SHARE, _ALIKE_RAD = 0.4, 0.15


class GrooveGauge:
    """Holds no state. The plate's thickness gives a depth to a root that shows no floor."""

    def __init__(self, settings: BeadSettings, thickness_mm: float | None = None) -> None:
        self._sensor, self._thickness_mm = Scaling(settings), thickness_mm

    def measure(self, profile: Profile) -> GrooveGeometry:
        x, z = self._sensor.upright(profile)
        x, first = np.unique(x, return_index=True)
        try:
            if len(x) < MIN_POINTS:
                raise Unmeasurable(reason(Refusal.FEW_POINTS, len(x)))
            spacing = float(np.median(np.diff(x)))
            if spacing * len(x) > MAX_SPAN_MM:
                raise Unmeasurable(reason(Refusal.LONG_LINE, spacing * len(x) / 1000))
            measured = _dimensions(x, z[first], spacing, self._thickness_mm)
        except Unmeasurable as failure:
            return GrooveGeometry(profile.header, False, str(failure))
        for name in ("left_edge_mm", "root_mm", "right_edge_mm"):
            measured[name] /= self._sensor.calibration.x_scale
        measured["tilt_deg"] -= self._sensor.calibration.tilt_deg
        return GrooveGeometry(profile.header, True, "", **measured)


def _turned(line: Line, turn: complex) -> Line:
    a, b = complex(0, line.level) / turn, complex(1, line.at(1)) / turn
    slope = (b - a).imag / (b - a).real
    return Line(slope, a.imag - slope * a.real)


def _square_edge(points: np.ndarray, plate: Line, tolerance: float, step: float) -> float:
    """It lies within a step of the plate's last point, and one point on its wall tells where."""
    last, inside = points[0].real, points[1:-1][:_WALL_POINTS]
    is_on_wall = np.abs(inside.real - last - step / 2) < 0.6 * step
    is_on_wall &= inside.imag < plate.at(last) - tolerance
    return float(np.median(inside.real[is_on_wall])) if is_on_wall.any() else last + step / 2


def _flanks(
    points: np.ndarray, plates: list[Line], tolerance: float, spacing: float, turn: complex
) -> tuple[Flank, Flank]:
    """Of the groove's points, with the last of each plate. Each is fitted as if on the left."""
    mirrored = -points[::-1].conj(), Line(-plates[1].slope, plates[1].level), turn.conjugate()
    sides = (points, plates[0], turn), mirrored
    seen = [fit_flank(p[1:-1], p[0], plate, tolerance, spacing, t) for p, plate, t in sides]
    flanks = []
    for (own, plate, own_turn), flank, other in zip(sides, seen, seen[::-1], strict=True):
        if flank and other and flank.length < _SHORT_SHARE * other.length:
            # So short a piece points poorly, and the other flank is most likely its like.
            mean = flank.direction + other.direction
            if abs(flank.direction - other.direction) < _ALIKE_RAD:
                flank = flank._replace(direction=mean / abs(mean))
        # A wall that shows no points is square, or like the other if the tilt would hide that.
        is_hidden = other and (other.direction * own_turn).real < _HIDDEN_COSINE
        along = _square_edge(own, plate, tolerance, spacing / turn.real)
        direction = other.direction if other and is_hidden else -1j
        flanks.append(flank or Flank(complex(along, plate.at(along)), direction))
    return flanks[0], flanks[1].mirrored()


def _dimensions(
    x: np.ndarray, z: np.ndarray, spacing: float, thickness: float | None
) -> dict[str, float]:
    plates = find_plates(x, z, spacing)
    tilt = sum(math.atan(plate.line.slope) for plate in plates) / 2
    turn, tolerance = cmath.exp(1j * tilt), max(plate.tolerance for plate in plates)
    points = (x + 1j * z) / turn
    first, last = plates[0].points, len(x) - plates[1].points
    on_left, on_right = (_turned(plate.line, turn) for plate in plates)
    inside, step = points[first:last], spacing / turn.real
    left, right = _flanks(
        points[first - 1 : last + 1], [on_left, on_right], tolerance, spacing, turn
    )
    if right.top.real <= left.top.real:
        raise Unmeasurable(NO_GROOVE)
    bottom, kind = find_bottom(inside, left, right, tolerance, spacing, turn, thickness)
    middle, gap = (left.top + right.top) / 2, max((bottom[-1] - bottom[0]).real, 0.0)
    root = (bottom[0] + bottom[-1]) / 2
    outline = np.array([left.top, *bottom, right.top]) - middle
    area, depth = (outline[:-1].conj() * outline[1:]).imag.sum() / 2, middle.imag - root.imag
    is_square = left.direction == right.direction
    if kind == Bottom.HIDDEN:
        gap = depth = area = math.nan
    elif kind == Bottom.FLOOR:
        depth = middle.imag - bottom[len(bottom) // 2].imag
    elif thickness and gap > 2 * step and (thickness > depth or is_square):
        area, depth = area + gap * (thickness - depth), thickness
    elif not (left.length or right.length):
        area = depth = math.nan
    return {
        "left_edge_mm": (left.top * turn).real,
        "root_mm": (root * turn).real,
        "right_edge_mm": (right.top * turn).real,
        "opening_mm": (right.top - left.top).real,
        "gap_mm": gap,
        "depth_mm": depth,
        "mismatch_mm": abs(on_right.at(middle.real) - on_left.at(middle.real)),
        "area_mm2": float(area),
        "standoff_mm": -(middle * turn).imag,
        "tilt_deg": math.degrees(tilt),
    }
