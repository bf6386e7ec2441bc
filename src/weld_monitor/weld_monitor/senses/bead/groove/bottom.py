"""The bottom of a groove: a floor, an open root, or the point of a V. Points are as in walls."""

import math
from enum import Enum, auto

import numpy as np

from weld_monitor.senses.bead.groove.walls import Flank, Floor, fit_floor

_FLOOR_POINTS = 25
# Flanks that are closer to parallel than this sine have no point.
_LEAST_V = 0.2
# More of a flank than this under a floor shows that the floor is a reflection.
_MOST_POINTS_UNDER = 8
# Reflections gather at the point of a closed V, and hide this share of its opening.
_CLUTTERED_SHARE = 0.15
_FILLED_SHARE = 0.7
# Reflections may cover a whole root gap, up to this share of the opening.
_COVERED_SHARE = 0.3
# One lost point is chance.
_DARK_SPACINGS = 2.5
# A gap whose possible widths differ by more than this is not reported.
_UNSURE_SPACINGS = 12


class Bottom(Enum):
    OPEN = auto()  # or closed to a point
    FLOOR = auto()
    HIDDEN = auto()  # by reflections


def find_bottom(
    inside: np.ndarray,
    left: Flank,
    right: Flank,
    tolerance: float,
    spacing: float,
    turn: complex,
    thickness: float | None,
) -> tuple[list[complex], Bottom]:
    """The outline from the foot of one flank to that of the other."""
    # How far down a flank the next point lies. A sensor samples evenly in its own x.
    strides = [spacing / max(abs((f.direction * turn).real), 0.1) for f in (left, right)]
    margins = [tolerance * abs(f.direction.real) + spacing / 4 for f in (left, right)]
    is_between = (left.own(inside).imag > margins[0]) & (right.own(inside).imag < -margins[1])
    if outline := _over_floor(
        fit_floor(inside[is_between], tolerance, spacing), left, right, strides
    ):
        return outline, Bottom.FLOOR
    # A backing behind square root faces may lie below the point of the V. It fills the whole gap.
    start, end = left.at(left.length).real, right.at(right.length).real
    floor = fit_floor(inside[(inside.real > start) & (inside.real < end)], tolerance, spacing)
    fills_gap = floor and floor.points > max(
        _FILLED_SHARE * (end - start) / spacing, _FLOOR_POINTS / 2
    )
    if fills_gap and (outline := _over_floor(floor, left, right, strides)):
        return outline, Bottom.FLOOR
    drop = min(-left.direction.imag * strides[0], -right.direction.imag * strides[1])
    return _open_root((inside * turn).real, left, right, drop, spacing, turn, thickness)


def _open_root(
    x: np.ndarray,
    left: Flank,
    right: Flank,
    drop: float,
    spacing: float,
    turn: complex,
    thickness: float | None,
) -> tuple[list[complex], Bottom]:
    """`x` is the sensor's, for each return from the groove. A flank falls by `drop` a point.

    Both plates have the same bevel, so the flank that was seen further tells the other's foot.
    """

    def feet_at(depth: float) -> list[complex]:
        return [flank.at(depth / -flank.direction.imag) for flank in (left, right)]

    seen = max(left.depth, right.depth)
    feet = feet_at(seen + drop / 2 if seen else 0.0)
    gap, opening = (feet[1] - feet[0]).real, (right.top - left.top).real
    returns = np.count_nonzero((x > (feet[0] * turn).real) & (x < (feet[1] * turn).real))
    is_cluttered = returns + 1 > _FILLED_SHARE * gap / spacing
    spread = (left.direction / right.direction).imag
    if spread > _LEAST_V:
        # The gap narrows by this much for each mm of depth.
        closing = spread / (left.direction.imag * right.direction.imag)
        limits = _dark_depth(x, left, 1, spacing, turn), _dark_depth(x, right, -1, spacing, turn)
        deepest = min((limit for limit in limits if limit > seen - drop / 4), default=math.inf)
        shows_a_gap = deepest < math.inf
        # A bevel with no root face ends at the plate's underside, wherever reflections lie.
        if thickness and (shows_a_gap or gap < _COVERED_SHARE * opening):
            fits = seen - drop / 2 < thickness < deepest + drop / 2
            if fits and thickness < opening / closing - 2 * drop:
                return feet_at(thickness), Bottom.OPEN
        if is_cluttered and gap < _CLUTTERED_SHARE * opening:
            apex = left.at(-((left.top - right.top) / right.direction).imag / spread)
            return [apex, apex], Bottom.OPEN
        if shows_a_gap:
            is_known = (deepest - seen) * closing < _UNSURE_SPACINGS * spacing
            return feet_at((seen + deepest) / 2), Bottom.OPEN if is_known else Bottom.HIDDEN
    return feet, Bottom.HIDDEN if is_cluttered and returns > _FLOOR_POINTS else Bottom.OPEN


def _dark_depth(x: np.ndarray, flank: Flank, inwards: int, spacing: float, turn: complex) -> float:
    """How deep a flank can run on behind reflections: not into a stretch that returns no light."""
    run = inwards * (flank.direction * turn).real
    beyond = np.sort(inwards * (x - (flank.at(flank.length) * turn).real))
    beyond = np.append(0.0, beyond[beyond > spacing / 2])
    dark = np.flatnonzero(np.diff(beyond) > _DARK_SPACINGS * spacing)
    if not (len(dark) and flank.length and run > 0):
        return math.inf
    return flank.depth - flank.direction.imag * float(beyond[dark[0]] + spacing) / run


def _over_floor(
    floor: Floor | None, left: Flank, right: Flank, strides: list[float]
) -> list[complex]:
    """The outline from foot to foot, or nothing if this is no floor between these flanks."""
    if floor is None:
        return []
    start = _foot_on(floor, left, floor.start, strides[0])
    end = _foot_on(floor, right, floor.end, strides[1])
    under = max(
        (flank.length - abs(foot - flank.top)) / stride
        for flank, foot, stride in zip((left, right), (start, end), strides, strict=True)
    )
    if under >= _MOST_POINTS_UNDER or floor.end - floor.start <= (end - start).real / 2:
        return []
    along = np.linspace(start.real, end.real, _FLOOR_POINTS)
    return [start, *(along + 1j * floor.level(along)), end]


def _foot_on(floor: Floor, flank: Flank, floor_end: float, stride: float) -> complex:
    """Where the flank meets the floor or, if the floor runs on under it, its square root face."""
    length = flank.length
    for _ in range(3):
        length = (float(floor.level(flank.at(length).real)) - flank.top.imag) / flank.direction.imag
    inwards = math.copysign(1, floor.start + floor.end - 2 * floor_end)
    runs_under = inwards * (flank.at(length).real - floor_end) > 1.5 * stride * abs(
        flank.direction.real
    )
    if runs_under and flank.length and length > flank.length + 3 * stride:
        return flank.at(flank.length + stride / 2)
    return flank.at(length)
