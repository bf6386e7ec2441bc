"""Laser profiles as PointCloud2: metres on the wire, x along the line."""

import math
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr
from weld_monitor.samples import Profile

POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
_MM_PER_M = 1000.0
_FLOAT32, _FLOAT64 = 7, 8
_DTYPES = {
    (datatype, order == ">"): np.dtype(order + code)
    for datatype, code in ((_FLOAT32, "f4"), (_FLOAT64, "f8"))
    for order in "<>"
}
_PointField: Any = cdr.STORE.types["sensor_msgs/msg/PointField"]
_XYZ = [_PointField(name, 4 * index, _FLOAT32, 1) for index, name in enumerate("xyz")]


def _column_mm(cloud: Any, name: str, row_step: int) -> np.ndarray:
    for field in cloud.fields:
        if field.name == name and (field.datatype, cloud.is_bigendian) in _DTYPES:
            break
    else:
        raise InputError(f"a cloud has no float field '{name}'; publish x and z in metres")
    dtype = _DTYPES[field.datatype, cloud.is_bigendian]
    if field.offset + dtype.itemsize > cloud.point_step:
        raise InputError(f"a cloud's field '{name}' lies outside its point; check the driver")
    shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
    column = np.ndarray(shape, dtype, cloud.data, field.offset, strides).astype(np.float64).ravel()
    column *= _MM_PER_M
    return column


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
        x, z = _column_mm(cloud, "x", row_step), _column_mm(cloud, "z", row_step)
        if math.isfinite(x.dot(z)):  # the quickest proof that no point is lost
            return Profile(header, x, z)
    found = np.isfinite(x) & np.isfinite(z)
    return Profile(header, x[found], z[found])


def cloud_from_profile(profile: Profile) -> Any:
    points = np.zeros((len(profile.x), 3), "<f4")
    points[:, 0] = profile.x / _MM_PER_M
    points[:, 2] = profile.z / _MM_PER_M
    return cdr.definition(POINT_CLOUD).cls(
        header=cdr.header_message(profile.header),
        height=1,
        width=len(points),
        fields=_XYZ,
        is_bigendian=False,
        point_step=12,
        row_step=points.nbytes,
        data=points.reshape(-1).view(np.uint8),
        is_dense=True,
    )
