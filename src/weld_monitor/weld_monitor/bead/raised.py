"""Measures a bead that stands on a flat plate or on two: bead on plate, butt joint and wall."""

import math

import numpy as np

from weld_monitor.bead.face import area_under, fit_face
from weld_monitor.bead.geometry import NO_PLATE, POINT_FIELDS, Unmeasurable
from weld_monitor.bead.locate import Hump, bare_plate, locate_bead
from weld_monitor.bead.plates import (
    Line,
    Plate,
    detection_floor_mm,
    fit_plate,
    likeliest_line,
    simplest_lines,
    tolerance_mm,
)
from weld_monitor.bead.toes import GROOVE_REACH_MM, deeper, find_toe, quality
from weld_monitor.bead.trace import Trace

_HEIGHT_PLACES = (3 / 8, 1 / 2, 5 / 8)


def _plate(trace: Trace, hump: Hump, edge: int, end: int, side: str) -> tuple[Plate, int]:
    # On one flat plate the line through the whole view will do, which saves a search.
    tolerance = tolerance_mm(trace, hump.base.slope)
    if fitted := fit_plate(trace, hump.base, edge, end, least_share=0.98):
        at_bead = trace.x.item(edge)
        if abs(fitted[0].line().at(at_bead) - hump.base.at(at_bead)) < 0.4 * tolerance:
            return fitted
    guess, share = likeliest_line(
        trace, min(edge, end), max(edge, end) + 1, tolerance, hump.base.slope
    )
    fitted = fit_plate(trace, guess, edge, end) if share > 0.15 else None
    if fitted is None:
        raise Unmeasurable(f"{NO_PLATE} on the bead's {side}")
    return fitted


def _turned(line: Line, cos: float, sin: float) -> Line:
    run = cos + sin * line.slope
    slope = (cos * line.slope - sin) / run
    return Line(slope, line.level * (cos - slope * sin))


def _width_at(u: np.ndarray, rise: np.ndarray, level: float) -> float:
    """`rise` starts and ends at zero."""
    above = (rise > level).nonzero()[0]
    if not len(above):
        return math.nan
    left, right = above.item(0), above.item(-1)
    (u0, u1), (v0, v1) = u[left - 1 : left + 1].tolist(), rise[left - 1 : left + 1].tolist()
    (u2, u3), (v2, v3) = u[right : right + 2].tolist(), rise[right : right + 2].tolist()
    return u2 + (u3 - u2) * (v2 - level) / (v2 - v3) - u1 + (u1 - u0) * (v1 - level) / (v1 - v0)


def measure_raised(
    trace: Trace, min_width: float, min_height: float, near: float | None
) -> dict[str, float]:
    """Fields of BeadGeometry, with z up."""
    hump = locate_bead(trace, min_width, min_height, near)
    left_plate, left_foot = _plate(trace, hump, hump.left_edge, hump.left_end, "left")
    right_plate, right_foot = _plate(trace, hump, hump.right_edge, hump.right_end, "right")
    left_line, right_line = simplest_lines(left_plate, right_plate)
    floor = detection_floor_mm(left_plate, right_plate)
    tilt = (math.atan(left_line.slope) + math.atan(right_line.slope)) / 2
    cos, sin = math.cos(tilt), math.sin(tilt)
    left_line, right_line = _turned(left_line, cos, sin), _turned(right_line, cos, sin)

    # From here on, u runs along the plate and v is square to it.
    margin = int(GROOVE_REACH_MM / trace.spacing)
    start, stop = max(left_foot - margin, 0), right_foot + margin + 1
    x, z = trace.x[start:stop], trace.z[start:stop]
    u, v = cos * x + sin * z, cos * z - sin * x
    first, last = left_foot - start + 1, right_foot - start
    over_left = v - (left_line.slope * u + left_line.level)
    raised = (over_left[first:last] > max(min_height / 2, floor)).nonzero()[0]
    if len(raised) * trace.spacing < min_width / 2:
        raise bare_plate(trace, hump.base)
    outer_right = len(u) - last
    face = fit_face(u, v, first, last, trace.noise, trace.spacing)
    if face.u is not u:
        u, v = face.u, face.v
        over_left = v - (left_line.slope * u + left_line.level)

    peak_u, peak_v = face.peak(face.curve_v)
    sight = trace.noise, trace.spacing, floor
    one_plate = left_line == right_line
    over_right = over_left if one_plate else v - (right_line.slope * u + right_line.level)
    left = find_toe(u, over_left, first - 1, (peak_u, peak_v - left_line.at(peak_u)), *sight)
    right = find_toe(
        -u[::-1],
        over_right[::-1],
        outer_right - 1,
        (-peak_u, peak_v - right_line.at(peak_u)),
        *sight,
    )
    left_u, right_u = left.u, -right.u
    left_v, right_v = left_line.at(left_u), right_line.at(right_u)
    width, centre = right_u - left_u, (left_u + right_u) / 2
    if width < min_width:
        raise bare_plate(trace, hump.base)

    slope = (right_v - left_v) / width
    chord = Line(slope, left_v - slope * left_u)
    curve = face.curve_v - (slope * face.curve_u + chord.level)
    crown_u, height = face.peak(curve)
    if height < min_height:
        raise bare_plate(trace, hump.base)
    # Points beyond the toes collapse onto them, and so add no area.
    near_bead = slice(max(first - margin // 2, 0), len(u) - max(outer_right - margin // 2, 0))
    u, v = u[near_bead], v[near_bead]
    between = np.minimum(np.maximum(u, left_u), right_u)
    rise = (v - (slope * u + chord.level)) * (between == u)
    rise[0] = rise[-1] = 0
    h1, h2, h3 = (face.at(curve, left_u + width * share) for share in _HEIGHT_PLACES)

    measured = {
        "quality": quality(face.seen, left, right, width, floor / height),
        "width_mm": width,
        "height_mm": height,
        "area_mm2": area_under(between, rise),
        "offset_mm": cos * centre - sin * chord.at(centre),
        "standoff_mm": -(sin * centre + cos * chord.at(centre)),
        "tilt_deg": math.degrees(tilt),
        "left_toe_angle_deg": left.angle_deg,
        "right_toe_angle_deg": right.angle_deg,
        "undercut_mm": deeper(left.undercut, right.undercut),
        "underfill_mm": max(left.underfill, right.underfill),
        "misalignment_mm": abs(right_line.at(centre) - left_line.at(centre)),
        "floor_mm": floor,
        "w2_mm": _width_at(between, rise, height / 3),
        "w3_mm": _width_at(between, rise, height / 2),
        "h1_mm": h1,
        "h2_mm": h2,
        "h3_mm": h3,
    }
    root_v = chord.at(crown_u)
    points = (left_u, left_v), (right_u, right_v), (crown_u, root_v + height), (crown_u, root_v)
    for (x_name, z_name), (along, up) in zip(POINT_FIELDS, points, strict=True):
        measured[x_name], measured[z_name] = cos * along - sin * up, sin * along + cos * up
    return measured
