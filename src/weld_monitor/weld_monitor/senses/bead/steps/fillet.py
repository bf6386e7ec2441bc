"""Measures a fillet: the weld in the inside corner of two plates."""

import math

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.face import Face, area_under, between_toes, fit_face
from weld_monitor.senses.bead.steps.numerics import (
    blend,
    every,
    first_above,
    first_below,
    median_of_five,
    quantile,
    value_at,
)
from weld_monitor.senses.bead.steps.plates import (
    NOT_FOUND,
    Line,
    Plate,
    best_line,
    confirms,
    detection_floor_mm,
    fit_plate,
    likeliest_line,
    line_at,
    tolerance_mm,
)
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse, refuse_as_bare
from weld_monitor.senses.bead.steps.toes import (
    GROOVE_REACH_MM,
    ROUGH_FLOOR_MM,
    UNKNOWN,
    Side,
    Sight,
    Toe,
    deeper,
    find_toe,
    quality,
)
from weld_monitor.senses.bead.steps.trace import Trace

_OPENINGS_DEG = (50, 140)
_PLATE_REACH_MM = 25.0
_WARP_SHARE = 0.15
# The face's curve is least sure in this many points at each end.
_CURVE_ENDS = 8


@step
def _valley(trace: Trace) -> int:
    """A point on the weld's face: the middle of those that lie deepest under the view's ends."""
    stride = max(len(trace.x) // 48, 1)
    x, z = every(trace.x, stride), median_of_five(every(trace.smooth, stride))
    depths = blend((z[-2] - z[1]) / (x[-2] - x[1] + 1e-9), x, -1.0, z, 0.0)
    level, deep, count = quantile(depths, 0.85), np.zeros(len(x)), 0
    for i in range(len(x)):
        if depths[i] >= level:
            deep[count] = i
            count += 1
    return int(deep[count // 2]) * stride


@step
def _plate(trace: Trace, valley: int, end: int) -> Plate:
    # The face is straight too, so the first guess is made on the outer part alone.
    tolerance = tolerance_mm(trace, 1.0)
    guess, share = likeliest_line(trace, valley + (end - valley) // 2, end, tolerance, math.nan)
    plate = fit_plate(trace, guess, valley, end) if share > 0.3 else NOT_FOUND
    if not plate.points or confirms(plate, guess, trace.x[valley], tolerance):
        return plate
    again = fit_plate(trace, best_line(plate), valley, end)
    return again if again.points else plate


@step
def _toe(
    x: np.ndarray, z: np.ndarray, foot: int, towards: float, sight: Sight, reading: Reading
) -> Toe:
    """`x`, `z` count from the root, and run from the plate to the middle of the face."""
    cos, sin = math.cos(towards), math.sin(towards)
    along = blend(-cos, x, -sin, z, 0.0)
    rise = blend(-math.copysign(sin, cos), x, abs(cos), z, 0.0)
    clear = first_below(rise, _WARP_SHARE * rise[-1], len(rise) - 1, 0)
    if clear - foot > 0.45 * (len(rise) - clear) and sight.floor > ROUGH_FLOOR_MM:
        # The plate lies a little proud of its line here, and that is no part of the weld.
        rise = blend(0.0, along, 1.0, rise, -quantile(rise[foot:clear], 0.5))
        foot = first_below(rise, sight.floor / 2, len(rise) - 1, 0)
        for i in range(foot):
            rise[i] = max(rise[i], 0.0)
    return find_toe(Side(along, rise, foot, along[-1], rise[-1]), sight, UNKNOWN, reading)


@step
def _throat_and_convexity(
    face: Face, left: tuple[float, float], right: tuple[float, float]
) -> tuple[float, float]:
    """Each toe is a (u, v)."""
    slope = (right[1] - left[1]) / (right[0] - left[0])
    chord, throat, bulge = Line(slope, left[1] - slope * left[0]), min(left[1], right[1]), 0.0
    for i in range(len(face.curve_u)):
        u, v = face.curve_u[i], face.curve_v[i]
        if _CURVE_ENDS <= i < len(face.curve_u) - _CURVE_ENDS:
            throat = min(throat, v)
        if left[0] < u < right[0] and abs(v - line_at(chord, u)) > abs(bulge):
            bulge = v - line_at(chord, u)
    return throat, bulge / math.hypot(1.0, slope)


@step
def _to_sensor(
    root: tuple[float, float], tilt: float, point: tuple[float, float]
) -> tuple[float, float]:
    cos, sin, (u, v) = math.cos(tilt), math.sin(tilt), point
    return root[0] + cos * u - sin * v, root[1] + sin * u + cos * v


@step
def measure_fillet(trace: Trace, min_width: float, min_height: float, reading: Reading) -> None:
    """With z up."""
    valley, reach = _valley(trace), int(_PLATE_REACH_MM / trace.spacing)
    left_plate = _plate(trace, valley, max(valley - reach, 0))
    right_plate = _plate(trace, valley, min(valley + reach, len(trace.x) - 1))
    left_line, right_line = best_line(left_plate), best_line(right_plate)
    # The directions in which the plates leave the root.
    to_left, to_right = math.pi + math.atan(left_line.slope), math.atan(right_line.slope)
    half = (to_left - to_right) / 2
    is_corner = _OPENINGS_DEG[0] < math.degrees(2 * half) < _OPENINGS_DEG[1]
    if not (left_plate.points and right_plate.points and is_corner):
        refuse(reading, Refusal.NO_CORNER)
        return
    root_x = (left_line.level - right_line.level) / (right_line.slope - left_line.slope)
    root_z = line_at(left_line, root_x)
    if (right_plate.foot - left_plate.foot) * trace.spacing < min_width / 2:
        if trace.smooth[valley] - root_z > 2 * min_width:
            refuse(reading, Refusal.HIDDEN_FILLET)
        else:
            refuse_as_bare(reading, Refusal.BARE, -root_z)
        return

    # From here on, v runs from the root along the bisector, and u across it.
    margin = int(GROOVE_REACH_MM / trace.spacing)
    start, stop = max(left_plate.foot - margin, 0), right_plate.foot + margin + 1
    x, z, tilt = trace.x[start:stop], trace.z[start:stop], to_right + half - math.pi / 2
    cos, sin = math.cos(tilt), math.sin(tilt)
    u = blend(cos, x, sin, z, -cos * root_x - sin * root_z)
    v = blend(-sin, x, cos, z, sin * root_x - cos * root_z)
    first, last = left_plate.foot - start + 1, right_plate.foot - start
    outer_right = len(u) - last
    face = fit_face(u, v, first, last, trace.noise, trace.spacing, reading)
    if reading["refusal"]:
        return
    u, v = face.u, face.v
    sight = Sight(trace.noise, trace.spacing, detection_floor_mm(left_plate, right_plate))
    middle = min(max(first_above(u, 0.0, 0, len(u)), first + 2), len(u) - outer_right - 3)
    left = _toe(u[: middle + 1], v[: middle + 1], first - 1, math.pi / 2 + half, sight, reading)
    back_u, back_v = every(u[middle:], -1), every(v[middle:], -1)
    right = _toe(back_u, back_v, outer_right - 1, math.pi / 2 - half, sight, reading)
    if reading["refusal"]:
        return
    left_leg, right_leg = -left.u, -right.u
    left_toe = -left_leg * math.sin(half), left_leg * math.cos(half)
    right_toe = right_leg * math.sin(half), right_leg * math.cos(half)
    width = math.hypot(right_toe[0] - left_toe[0], right_toe[1] - left_toe[1])
    height = value_at(face.curve_u, face.curve_v, 0.0)
    if not (min(left_leg, right_leg, height) >= min_height and width >= min_width):
        refuse_as_bare(reading, Refusal.BARE, -root_z)
        return
    under_plates = (right_toe[0] * right_toe[1] - left_toe[0] * left_toe[1]) / 2
    area = area_under(*between_toes(u, v, left_toe, right_toe)) - under_plates
    if area <= 0:
        refuse(reading, Refusal.SCATTERED_BEAD)
        return

    root = root_x, root_z
    reading["quality"] = quality(face.seen, left, right, width, sight.floor / height)
    reading["width_mm"], reading["height_mm"], reading["area_mm2"] = width, height, area
    reading["standoff_mm"], reading["tilt_deg"] = -root_z, math.degrees(tilt)
    reading["left_toe_angle_deg"], reading["right_toe_angle_deg"] = left.angle_deg, right.angle_deg
    reading["undercut_mm"] = deeper(
        left.undercut + left.underfill, right.undercut + right.underfill
    )
    reading["floor_mm"] = sight.floor
    reading["left_leg_mm"], reading["right_leg_mm"] = left_leg, right_leg
    reading["throat_mm"], reading["convexity_mm"] = _throat_and_convexity(face, left_toe, right_toe)
    reading["left_toe_x_mm"], reading["left_toe_z_mm"] = _to_sensor(root, tilt, left_toe)
    reading["right_toe_x_mm"], reading["right_toe_z_mm"] = _to_sensor(root, tilt, right_toe)
    reading["crown_x_mm"], reading["crown_z_mm"] = _to_sensor(root, tilt, (0.0, height))
    reading["root_x_mm"], reading["root_z_mm"] = root
    reading["offset_mm"] = (reading["left_toe_x_mm"] + reading["right_toe_x_mm"]) / 2
