"""Measures a bead that stands on a flat plate or on two: bead on plate, butt joint and wall."""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.face import Face, area_under, between_toes, fit_face, peak
from weld_monitor.senses.bead.steps.locate import locate_bead, standoff_mm
from weld_monitor.senses.bead.steps.numerics import blend, every, first_above, value_at
from weld_monitor.senses.bead.steps.outlines import fit_whole_bead
from weld_monitor.senses.bead.steps.plates import (
    NOT_FOUND,
    Line,
    Plate,
    confirms,
    detection_floor_mm,
    fit_plate,
    likeliest_line,
    line_at,
    simplest_lines,
    tolerance_mm,
)
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse, refuse_as_bare
from weld_monitor.senses.bead.steps.toes import (
    GROOVE_REACH_MM,
    Side,
    Sight,
    Toe,
    deeper,
    find_toe,
    quality,
)
from weld_monitor.senses.bead.steps.trace import Trace

# Anything lower than this many detection floors may be a wave of the plate.
_LEAST_FLOORS = 2.0
# Molten metal has round shoulders. Even on an upright toe, it takes a run of 40% of its height or
# 20% of its width to rise from foot to shoulder. A square edge takes less than the shares below.
_FOOT, _SHOULDER = 0.1, 0.8
_SQUARE_OF_HEIGHT, _SQUARE_OF_WIDTH = 0.2, 0.05


@step
def _plate(trace: Trace, base: Line, edge: int, end: int) -> Plate:
    # On one flat plate, the line through the whole view is the best guess.
    tolerance = tolerance_mm(trace, base.slope)
    plate = fit_plate(trace, base, edge, end)
    if plate.share >= 0.98 and confirms(plate, base, trace.x[edge], tolerance):
        return plate
    guess, share = likeliest_line(trace, edge, end, tolerance, base.slope)
    return fit_plate(trace, guess, edge, end) if share > 0.15 else NOT_FOUND


class _Frame(NamedTuple):
    """`u` runs along the plates, and `y` rises square to them from the left one."""

    cos: float
    sin: float
    left: Line  # the left plate, and the right one as it lies over the left, both along u
    right: Line


@step
def _frame_on(left: Line, right: Line) -> _Frame:
    tilt = (math.atan(left.slope) + math.atan(right.slope)) / 2
    cos, sin = math.cos(tilt), math.sin(tilt)
    lean = math.tan(math.atan(left.slope) - tilt)
    left_level, right_level = left.level * (cos - lean * sin), right.level * (cos + lean * sin)
    return _Frame(cos, sin, Line(lean, left_level), Line(-2 * lean, right_level - left_level))


@step
def _from_sensor(frame: _Frame, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cos, sin, (lean, level), _ = frame
    return blend(cos, x, sin, z, 0.0), blend(-sin - lean * cos, x, cos - lean * sin, z, -level)


@step
def _to_sensor(frame: _Frame, chord: Line, u: float, over_chord: float) -> tuple[float, float]:
    v = over_chord + line_at(chord, u) + line_at(frame.left, u)
    return frame.cos * u - frame.sin * v, frame.sin * u + frame.cos * v


@step
def _over(line: Line, u: np.ndarray, y: np.ndarray) -> np.ndarray:
    return blend(-line.slope, u, 1.0, y, -line.level)


@step
def _width_at(u: np.ndarray, rise: np.ndarray, level: float) -> float:
    """From where an outline, 0 at its ends, first rises through `level` to where it last falls."""
    left, right = first_above(rise, level, 0, len(u)), first_above(rise, level, len(u) - 1, -1)
    if left > right:
        return math.nan
    before = (u[left] - u[left - 1]) * (rise[left] - level) / (rise[left] - rise[left - 1])
    after = (u[right + 1] - u[right]) * (rise[right] - level) / (rise[right] - rise[right + 1])
    return u[right] + after - (u[left] - before)


@step
def _has_square_edge(u: np.ndarray, rise: np.ndarray, height: float) -> bool:
    """Of an outline from toe to toe. What is hidden beside a toe may be square, so it counts."""
    last, run = len(u) - 1, math.inf
    for start, stop in ((0, last), (last, 0)):
        foot = first_above(rise, _FOOT * height, start, stop)
        run = min(run, abs(u[first_above(rise, _SHOULDER * height, start, stop)] - u[foot]))
    return run < min(_SQUARE_OF_HEIGHT * height, _SQUARE_OF_WIDTH * (u[last] - u[0]))


@step
def _toes(
    face: Face,
    feet: tuple[int, int],
    crown: tuple[float, float],
    right_plate: Line,
    sight: Sight,
    reading: Reading,
) -> tuple[Toe, Toe]:
    """Each foot is counted from its own end of the face. The right toe is found mirrored."""
    u, v, (crown_u, top) = face.u, face.v, crown
    whole = fit_whole_bead(face, sight, u[feet[0] + 1], u[len(u) - feet[1] - 2])
    left = Side(u, v, feet[0], crown_u, top)
    back_u, back_v = every(blend(-1.0, u, 0.0, v, 0.0), -1), every(_over(right_plate, u, v), -1)
    right = Side(back_u, back_v, feet[1], -crown_u, top - line_at(right_plate, crown_u))
    return (
        find_toe(left, sight, (whole.left_toe, whole.angle_deg), reading),
        find_toe(right, sight, (-whole.right_toe, whole.angle_deg), reading),
    )


@step
def measure_raised(
    trace: Trace, min_width: float, min_height: float, near: float, is_wall: bool, reading: Reading
) -> None:
    """With z up."""
    hump = locate_bead(trace, min_width, min_height, near, reading)
    if reading["refusal"]:
        return
    left_plate = _plate(trace, hump.base, hump.left_edge, hump.left_end)
    right_plate = _plate(trace, hump.base, hump.right_edge, hump.right_end)
    if not (left_plate.points and right_plate.points):
        refuse(reading, Refusal.NO_RIGHT_PLATE if left_plate.points else Refusal.NO_LEFT_PLATE)
        return
    standoff, floor = standoff_mm(trace, hump.base), detection_floor_mm(left_plate, right_plate)
    min_height = max(min_height, _LEAST_FLOORS * floor)
    frame = _frame_on(*simplest_lines(left_plate, right_plate))
    if trace.x[right_plate.foot] - trace.x[left_plate.foot] < min_width / 2:
        refuse_as_bare(reading, Refusal.BARE, standoff)
        return

    margin = int(GROOVE_REACH_MM / trace.spacing)
    start, stop = max(left_plate.foot - margin, 0), right_plate.foot + margin + 1
    u, y = _from_sensor(frame, trace.x[start:stop], trace.z[start:stop])
    first, last = left_plate.foot - start + 1, right_plate.foot - start
    face = fit_face(u, y, first, last, trace.noise, trace.spacing, reading)
    if reading["refusal"]:
        return
    crown = peak(face.curve_u, face.curve_v)
    if crown[1] < min_height:
        refuse_as_bare(reading, Refusal.BARE, standoff)
        return
    feet, sight = (first - 1, len(u) - last - 1), Sight(trace.noise, trace.spacing, floor)
    left, right = _toes(face, feet, crown, frame.right, sight, reading)
    if reading["refusal"]:
        return
    left_u, right_u = left.u, -right.u
    width, centre = right_u - left_u, (left_u + right_u) / 2
    if not width >= min_width:
        refuse_as_bare(reading, Refusal.BARE, standoff)
        return

    slope = line_at(frame.right, right_u) / width
    chord = Line(slope, -slope * left_u)
    curve = _over(chord, face.curve_u, face.curve_v)
    crown_u, height = peak(face.curve_u, curve)
    u, rise = between_toes(face.u, _over(chord, face.u, face.v), (left_u, 0.0), (right_u, 0.0))
    area, hidden = area_under(u, rise), left.hidden_mm + right.hidden_mm
    if not height >= min_height:
        refuse_as_bare(reading, Refusal.BARE, standoff)
    elif hidden > width / 2 and height < width:
        refuse(reading, Refusal.HIDDEN_FLANKS, hidden)
    elif area <= 0:
        refuse(reading, Refusal.SCATTERED_BEAD)
    elif not is_wall and _has_square_edge(u, rise, height):
        refuse(reading, Refusal.SQUARE, height)
    if reading["refusal"]:
        return
    offset, level = _to_sensor(frame, chord, centre, 0.0)
    reading["quality"] = quality(face.seen, left, right, width, floor / height)
    reading["width_mm"], reading["height_mm"], reading["area_mm2"] = width, height, area
    reading["offset_mm"], reading["standoff_mm"] = offset, -level
    reading["tilt_deg"] = math.degrees(math.asin(frame.sin))
    reading["left_toe_angle_deg"], reading["right_toe_angle_deg"] = left.angle_deg, right.angle_deg
    reading["undercut_mm"] = deeper(left.undercut, right.undercut)
    reading["underfill_mm"] = max(left.underfill, right.underfill)
    reading["misalignment_mm"], reading["floor_mm"] = abs(line_at(frame.right, centre)), floor
    reading["w2_mm"] = _width_at(u, rise, height / 3)
    reading["w3_mm"] = _width_at(u, rise, height / 2)
    reading["h1_mm"] = value_at(face.curve_u, curve, centre - width / 8)
    reading["h2_mm"] = value_at(face.curve_u, curve, centre)
    reading["h3_mm"] = value_at(face.curve_u, curve, centre + width / 8)
    reading["left_toe_x_mm"], reading["left_toe_z_mm"] = _to_sensor(frame, chord, left_u, 0.0)
    reading["right_toe_x_mm"], reading["right_toe_z_mm"] = _to_sensor(frame, chord, right_u, 0.0)
    reading["crown_x_mm"], reading["crown_z_mm"] = _to_sensor(frame, chord, crown_u, height)
    reading["root_x_mm"], reading["root_z_mm"] = _to_sensor(frame, chord, crown_u, 0.0)
