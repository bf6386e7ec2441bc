"""Measures a bead that stands on a flat plate or on two: bead on plate, butt joint and wall."""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.face import Face, area_under, crossings, fit_face
from weld_monitor.senses.bead.geometry import NO_PLATE, POINT_FIELDS, Unmeasurable
from weld_monitor.senses.bead.locate import Hump, bare_plate, locate_bead
from weld_monitor.senses.bead.outlines import fit_whole_bead
from weld_monitor.senses.bead.plates import (
    Line,
    Plate,
    PlateFitter,
    detection_floor_mm,
    fit_plate,
    likeliest_line,
    simplest_lines,
    tolerance_mm,
)
from weld_monitor.senses.bead.toes import GROOVE_REACH_MM, deeper, find_toe, quality
from weld_monitor.senses.bead.trace import Trace, blend


def _plate(
    trace: Trace, hump: Hump, shared: PlateFitter, edge: int, end: int, side: str
) -> tuple[Plate, int]:
    # On one flat plate the line through the whole view will do, which saves a search.
    tolerance = tolerance_mm(trace, hump.base.slope)
    fitted = shared.fit(edge, end, least_share=0.98)
    if fitted and fitted[0].agrees_with(hump.base, trace.x.item(edge), tolerance):
        return fitted
    guess, share = likeliest_line(
        trace, min(edge, end), max(edge, end) + 1, tolerance, hump.base.slope
    )
    fitted = fit_plate(trace, guess, edge, end) if share > 0.15 else None
    if fitted is None:
        raise Unmeasurable(f"{NO_PLATE} on the bead's {side}")
    return fitted


class _Frame(NamedTuple):
    """`u` runs along the plates, and `y` rises square to them from the left one."""

    cos: float
    sin: float
    left: Line  # the left plate, and the right one as it lies over the left, both along u
    step: Line

    @classmethod
    def on(cls, left: Line, right: Line) -> "_Frame":
        tilt = (math.atan(left.slope) + math.atan(right.slope)) / 2
        cos, sin = math.cos(tilt), math.sin(tilt)
        lean = math.tan(math.atan(left.slope) - tilt)
        left_level, right_level = left.level * (cos - lean * sin), right.level * (cos + lean * sin)
        return cls(cos, sin, Line(lean, left_level), Line(-2 * lean, right_level - left_level))

    def from_sensor(self, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cos, sin, (lean, level), _ = self
        return blend(cos, x, sin, z), blend(-sin - lean * cos, x, cos - lean * sin, z, -level)

    def to_sensor(self, u: float, y: float) -> tuple[float, float]:
        v = y + self.left.at(u)
        return self.cos * u - self.sin * v, self.sin * u + self.cos * v


def _over(line: Line, u: np.ndarray, y: np.ndarray) -> np.ndarray:
    return y if abs(line.slope) + abs(line.level) < 1e-9 else y - (line.slope * u + line.level)


def _outline(
    face: Face, chord: Line, left_u: float, right_u: float
) -> tuple[np.ndarray, np.ndarray]:
    """The bead from toe to toe, as its rise over the line between them."""
    inside = ((face.u > left_u) & (face.u < right_u)).tobytes()
    with_toes = slice(max(inside.find(1) - 1, 0), inside.rfind(1) + 2)
    u = face.u[with_toes].copy()
    rise = _over(chord, u, face.v[with_toes]).copy()
    u[0], u[-1], rise[0], rise[-1] = left_u, right_u, 0, 0
    return u, rise


def _width_at(u: np.ndarray, rise: np.ndarray, level: float) -> float:
    left, right = crossings(u, rise, level)
    return right - left


def measure_raised(
    trace: Trace, min_width: float, min_height: float, near: float | None
) -> dict[str, float]:
    """Fields of BeadGeometry, with z up."""
    hump = locate_bead(trace, min_width, min_height, near)
    shared = PlateFitter(trace, hump.base, hump.left_end, hump.right_end + 1)
    left_plate, left_foot = _plate(trace, hump, shared, hump.left_edge, hump.left_end, "left")
    right_plate, right_foot = _plate(trace, hump, shared, hump.right_edge, hump.right_end, "right")
    floor = detection_floor_mm(left_plate, right_plate)
    frame = _Frame.on(*simplest_lines(left_plate, right_plate))
    if trace.x.item(right_foot) - trace.x.item(left_foot) < min_width / 2:
        raise bare_plate(trace, hump.base)

    margin = int(GROOVE_REACH_MM / trace.spacing)
    start, stop = max(left_foot - margin, 0), right_foot + margin + 1
    u, y = frame.from_sensor(trace.x[start:stop], trace.z[start:stop])
    first, last = left_foot - start + 1, right_foot - start
    face = fit_face(u, y, first, last, trace.noise, trace.spacing)
    crown_u, height = face.peak(face.curve_v)
    if height < min_height:
        raise bare_plate(trace, hump.base)
    sight, step = (trace.noise, trace.spacing, floor), frame.step
    whole = fit_whole_bead(face, height, trace.noise, u.item(first), u.item(last - 1))
    left = find_toe(face.u, face.v, first - 1, (crown_u, height), *sight, whole)
    mirrored = -face.u[::-1], _over(step, face.u, face.v)[::-1]
    crown, whole = (-crown_u, height - step.at(crown_u)), whole and whole.mirrored()
    right = find_toe(*mirrored, len(u) - last - 1, crown, *sight, whole)
    left_u, right_u = left.u, -right.u
    width, centre = right_u - left_u, (left_u + right_u) / 2
    if width < min_width:
        raise bare_plate(trace, hump.base)

    slope = step.at(right_u) / width
    chord = Line(slope, -slope * left_u)
    curve = _over(chord, face.curve_u, face.curve_v)
    if curve is not face.curve_v:
        crown_u, height = face.peak(curve)
    if height < min_height:
        raise bare_plate(trace, hump.base)
    hidden = left.hidden_mm + right.hidden_mm
    if hidden > width / 2 and height < width:
        raise Unmeasurable(f"{hidden:.1f} mm of the bead's flanks is hidden")
    u, rise = _outline(face, chord, left_u, right_u)
    offset, level = frame.to_sensor(centre, chord.at(centre))
    measured = {
        "quality": quality(face.seen, left, right, width, floor / height),
        "width_mm": width,
        "height_mm": height,
        "area_mm2": area_under(u, rise),
        "offset_mm": offset,
        "standoff_mm": -level,
        "tilt_deg": math.degrees(math.asin(frame.sin)),
        "left_toe_angle_deg": left.angle_deg,
        "right_toe_angle_deg": right.angle_deg,
        "undercut_mm": deeper(left.undercut, right.undercut),
        "underfill_mm": max(left.underfill, right.underfill),
        "misalignment_mm": abs(step.at(centre)),
        "floor_mm": floor,
        "w2_mm": _width_at(u, rise, height / 3),
        "w3_mm": _width_at(u, rise, height / 2),
        "h1_mm": face.at(curve, centre - width / 8),
        "h2_mm": face.at(curve, centre),
        "h3_mm": face.at(curve, centre + width / 8),
    }
    points = (left_u, 0), (right_u, 0), (crown_u, height), (crown_u, 0)
    for (x_name, z_name), (along, up) in zip(POINT_FIELDS, points, strict=True):
        measured[x_name], measured[z_name] = frame.to_sensor(along, chord.at(along) + up)
    return measured
