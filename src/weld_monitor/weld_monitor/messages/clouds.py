"""Laser profiles as PointCloud2: metres on the wire, the line along x or y."""

import math
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr
from weld_monitor.messages.lost_points import measured_points
from weld_monitor.samples import Header, Profile

POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
MAX_LINES = 20_000
_MM_PER_M = 1000.0
# Fewer points are no profile of their own: a driver may fold one line into short rows.
FEWEST_POINTS = 24
_FLOAT32, _FLOAT64 = 7, 8
_DTYPES = {
    (datatype, order == ">"): np.dtype(order + code)
    for datatype, code in ((_FLOAT32, "f4"), (_FLOAT64, "f8"))
    for order in "<>"
}


@cache
def _xyz_fields() -> list[Any]:
    field = cdr.definition("sensor_msgs/msg/PointField").cls
    return [field(name, 4 * index, _FLOAT32, 1) for index, name in enumerate("xyz")]


def _column(cloud: Any, name: str, row_step: int) -> np.ndarray | None:
    """A view of one coordinate in metres, or None if the cloud has no float field of that name."""
    for field in cloud.fields:
        if field.name == name and (field.datatype, cloud.is_bigendian) in _DTYPES:
            dtype = _DTYPES[field.datatype, cloud.is_bigendian]
            if field.offset + dtype.itemsize > cloud.point_step:
                raise InputError(
                    f"a cloud's field '{name}' lies outside its point; check the driver"
                )
            shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
            return np.ndarray(shape, dtype, cloud.data, field.offset, strides)
    return None


def _in_mm(column: np.ndarray | None, name: str) -> np.ndarray:
    if column is None:
        raise InputError(f"a cloud has no float field '{name}'; publish x and z in metres")
    values = column.astype(np.float64).ravel()
    values *= _MM_PER_M
    return values


def profile_from_cloud(cloud: Any) -> Profile:
    header = cdr.header_from(cloud.header)
    if not cloud.width or not cloud.height:
        return Profile(header, np.empty(0), np.empty(0))
    row_size = cloud.width * cloud.point_step
    row_step = max(cloud.row_step, row_size)  # drivers of single lines often leave it at zero
    if len(cloud.data) < (cloud.height - 1) * row_step + row_size:
        raise InputError(
            f"a cloud of {cloud.width}x{cloud.height} points has only {len(cloud.data)} bytes; "
            "check the profiler's driver"
        )
    with np.errstate(invalid="ignore", over="ignore"):
        x = _in_mm(_column(cloud, "x", row_step), "x")
        z = _in_mm(_column(cloud, "z", row_step), "z")
        y_m = _column(cloud, "y", row_step)
        is_organised = cloud.height > 1 and cloud.width >= FEWEST_POINTS
        if not is_organised and (y_m is None or not np.count_nonzero(y_m != 0)):
            return Profile(header, *measured_points(x, z))
        y = np.zeros(len(x)) if y_m is None else _in_mm(y_m, "y")
        # Points at the origin are lost, and say nothing about the layout.
        seen = np.flatnonzero(np.isfinite(x + y + z) & ((x != 0) | (z != 0)))
        if _usual_step(y[seen]) > _usual_step(x[seen]):
            x, y = y, x
        starts = range(0, len(x), cloud.width) if is_organised else _line_starts(y, seen)
        return _profile_of_lines(header, x, y, z, list(starts))


def _usual_step(values: np.ndarray) -> float:
    steps = np.abs(values[1:] - values[:-1])
    steps = steps[:: len(steps) // 100 + 1]
    return float(np.sort(steps)[len(steps) // 2]) if len(steps) else 0.0


def _line_starts(y: np.ndarray, seen: np.ndarray) -> list[int]:
    """A surface that is sent as one row holds its y for the length of each line."""
    changes = seen[1:][np.diff(y[seen]) != 0]
    return [0, *changes.tolist()] if len(changes) < len(seen) / FEWEST_POINTS else [0]


def _profile_of_lines(
    header: Header, x: np.ndarray, y: np.ndarray, z: np.ndarray, starts: list[int]
) -> Profile:
    if len(starts) == 1:
        return Profile(header, *measured_points(x, z))
    if len(starts) > MAX_LINES:
        raise InputError(f"a cloud has {len(starts)} lines: publish at most {MAX_LINES} a message")
    spans = [slice(*bounds) for bounds in pairwise([*starts, len(x)])]
    xs, zs = zip(*(measured_points(x[span], z[span]) for span in spans), strict=True)
    places = [y[span][np.isfinite(y[span]) & (z[span] != 0)] for span in spans]
    places_mm = [place.item(len(place) // 2) if len(place) else math.nan for place in places]
    rows = tuple(zip(accumulate(map(len, xs), initial=0), places_mm, strict=False))
    return Profile(header, np.concatenate(xs), np.concatenate(zs), rows)


def cloud_from_profile(profile: Profile) -> Any:
    lines = profile.lines()
    width = max(len(line.x) for line in lines)
    if profile.rows:
        width = max(width, FEWEST_POINTS)
    points = np.full((len(lines), width, 3), np.nan, "<f4")
    for row, line, (_, place_mm) in zip(points, lines, profile.rows or [(0, 0.0)], strict=True):
        row[: len(line.x), 0] = line.x / _MM_PER_M
        row[:, 1] = place_mm / _MM_PER_M
        row[: len(line.x), 2] = line.z / _MM_PER_M
    return cdr.definition(POINT_CLOUD).cls(
        header=cdr.header_message(profile.header),
        height=len(lines),
        width=width,
        fields=_xyz_fields(),
        is_bigendian=False,
        point_step=12,
        row_step=12 * width,
        data=points.reshape(-1).view(np.uint8),
        is_dense=not profile.rows,
    )
