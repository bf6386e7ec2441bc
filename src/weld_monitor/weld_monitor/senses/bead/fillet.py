"""Measures a fillet: the weld in the inside corner of two plates."""

import math

import numpy as np

from weld_monitor.senses.bead.face import area_under, fit_face
from weld_monitor.senses.bead.geometry import NO_BEAD, NO_PLATE, POINT_FIELDS, Unmeasurable
from weld_monitor.senses.bead.plates import (
    Line,
    Plate,
    detection_floor_mm,
    fit_plate,
    likeliest_line,
    tolerance_mm,
)
from weld_monitor.senses.bead.toes import (
    GROOVE_REACH_MM,
    ROUGH_FLOOR_MM,
    Toe,
    deeper,
    find_toe,
    quality,
)
from weld_monitor.senses.bead.trace import Trace, blend, median_of_five, quantile

_OPENINGS_DEG = (50, 140)
_PLATE_REACH_MM = 25.0
_WARP_SHARE = 0.15
_NO_CORNER = f"{NO_PLATE}: no inside corner of two plates; check the joint and the z direction"


def _valley(trace: Trace) -> int:
    """A point on the weld's face: the middle of those that lie deepest under the view's ends."""
    stride = max(len(trace.x) // 48, 1)
    x, z = trace.x[::stride], median_of_five(trace.smooth[::stride])
    slope = (z[-2] - z[1]) / (x[-2] - x[1] + 1e-9)
    depth = z[1] + slope * (x - x[1]) - z
    deep = (depth >= quantile(depth.copy(), 0.85)).nonzero()[0]
    return deep.item(len(deep) // 2) * stride


def _plate(trace: Trace, valley: int, end: int) -> tuple[Plate, int]:
    # The face is straight too, so the first guess is made on the outer part alone.
    outer = valley + (end - valley) // 2
    tolerance = tolerance_mm(trace, 1)
    guess, share = likeliest_line(trace, min(outer, end), max(outer, end) + 1, tolerance)
    fitted = fit_plate(trace, guess, valley, end) if share > 0.3 else None
    if fitted is None:
        raise Unmeasurable(_NO_CORNER)
    if fitted[0].agrees_with(guess, trace.x.item(valley), tolerance):
        return fitted
    return fit_plate(trace, fitted[0].line(), valley, end) or fitted


def _toe(
    trace: Trace, x: np.ndarray, z: np.ndarray, foot: int, towards: float, floor: float
) -> Toe:
    """`x`, `z` count from the root, and run from the plate to the middle of the face."""
    cos, sin = math.cos(towards), math.sin(towards)
    along, rise = blend(-cos, x, -sin, z), blend(-math.copysign(sin, cos), x, abs(cos), z)
    top = rise.item(-1)
    clear = len(rise) - 1 - int((rise[::-1] < _WARP_SHARE * top).argmax())
    if clear - foot > 0.45 * (len(rise) - clear) and floor > ROUGH_FLOOR_MM:
        # The plate lies a little proud of its line here, and that is no part of the weld.
        rise = rise - quantile(rise[foot:clear].copy(), 0.5)
        foot = len(rise) - 1 - int((rise[::-1] < floor / 2).argmax())
        rise[:foot] = np.maximum(rise[:foot], 0)
    return find_toe(
        along, rise, foot, (along.item(-1), rise.item(-1)), trace.noise, trace.spacing, floor
    )


def measure_fillet(trace: Trace, min_width: float, min_height: float) -> dict[str, float]:
    """Fields of BeadGeometry, with z up."""
    valley, reach = _valley(trace), int(_PLATE_REACH_MM / trace.spacing)
    left_plate, left_foot = _plate(trace, valley, max(valley - reach, 0))
    right_plate, right_foot = _plate(trace, valley, min(valley + reach, len(trace.x) - 1))
    left_line, right_line = left_plate.line(), right_plate.line()
    # The directions in which the plates leave the root.
    to_left, to_right = math.pi + math.atan(left_line.slope), math.atan(right_line.slope)
    half = (to_left - to_right) / 2
    if not _OPENINGS_DEG[0] < math.degrees(2 * half) < _OPENINGS_DEG[1]:
        raise Unmeasurable(_NO_CORNER)
    root_x = (left_line.level - right_line.level) / (right_line.slope - left_line.slope)
    root_z = left_line.at(root_x)
    floor = detection_floor_mm(left_plate, right_plate)
    bare = Unmeasurable(NO_BEAD, standoff_mm=-root_z)
    if (right_foot - left_foot) * trace.spacing < min_width / 2:
        if trace.smooth[valley] - root_z > 2 * min_width:
            raise Unmeasurable("the fillet's face is hidden, or cannot be told from its plates")
        raise bare

    # From here on, v runs from the root along the bisector, and u across it.
    margin = int(GROOVE_REACH_MM / trace.spacing)
    start, stop = max(left_foot - margin, 0), right_foot + margin + 1
    x, z = trace.x[start:stop] - root_x, trace.z[start:stop] - root_z
    tilt = to_right + half - math.pi / 2
    cos, sin = math.cos(tilt), math.sin(tilt)
    u, v = blend(cos, x, sin, z), blend(-sin, x, cos, z)
    first, last = left_foot - start + 1, right_foot - start
    outer_right = len(u) - last
    face = fit_face(u, v, first, last, trace.noise, trace.spacing)
    u, v = face.u, face.v
    middle = min(max(int(u.searchsorted(0.0)), first + 2), len(u) - outer_right - 3)
    left = _toe(trace, u[: middle + 1], v[: middle + 1], first - 1, math.pi / 2 + half, floor)
    right = _toe(
        trace, u[middle:][::-1], v[middle:][::-1], outer_right - 1, math.pi / 2 - half, floor
    )
    left_leg, right_leg = -left.u, -right.u
    left_u, left_v = -left_leg * math.sin(half), left_leg * math.cos(half)
    right_u, right_v = right_leg * math.sin(half), right_leg * math.cos(half)
    width = math.hypot(right_u - left_u, right_v - left_v)
    height = face.at(face.curve_v, 0.0)
    if min(left_leg, right_leg) < min_height or width < min_width or height < min_height:
        raise bare

    slope = (right_v - left_v) / (right_u - left_u)
    chord = Line(slope, left_v - slope * left_u)
    bulge = (face.curve_v - (slope * face.curve_u + chord.level)) / math.hypot(1, slope)
    bulge *= (face.curve_u > left_u) & (face.curve_u < right_u)
    inside = (u > left_u) & (u < right_u)
    u = np.concatenate(((0.0, left_u), u[inside], (right_u, 0.0)))
    v = np.concatenate(((0.0, left_v), v[inside], (right_v, 0.0)))
    measured = {
        "quality": quality(face.seen, left, right, width, floor / height),
        "width_mm": width,
        "height_mm": height,
        "area_mm2": area_under(u, v),
        "offset_mm": root_x + (cos * (left_u + right_u) - sin * (left_v + right_v)) / 2,
        "standoff_mm": -root_z,
        "tilt_deg": math.degrees(tilt),
        "left_toe_angle_deg": left.angle_deg,
        "right_toe_angle_deg": right.angle_deg,
        "undercut_mm": deeper(left.undercut + left.underfill, right.undercut + right.underfill),
        "floor_mm": floor,
        "left_leg_mm": left_leg,
        "right_leg_mm": right_leg,
        "throat_mm": min(left_v, right_v, float(face.curve_v[8:-8].min())),
        "convexity_mm": bulge.item(np.abs(bulge).argmax()),
    }
    points = (left_u, left_v), (right_u, right_v), (0.0, height), (0.0, 0.0)
    for (x_name, z_name), (across, up) in zip(POINT_FIELDS, points, strict=True):
        measured[x_name] = root_x + cos * across - sin * up
        measured[z_name] = root_z + sin * across + cos * up
    return measured
