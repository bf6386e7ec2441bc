import numpy as np
import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.messages.clouds import POINT_CLOUD
from weld_monitor.messages.codec import decode, encode_fields
from weld_monitor.messages.lost_points import measured_points

X_MM = np.linspace(-10, 10, 12)
Z_MM = 100 - np.exp(-(X_MM**2) / 8)


def points_of(layout):
    points = np.zeros(len(X_MM), layout)
    points["x"], points["z"] = X_MM / 1000, Z_MM / 1000
    return points


def profile_of(points, **changes):
    fields = [
        {"name": name, "offset": offset, "datatype": {2: 4, 4: 7, 8: 8}[dtype.itemsize], "count": 1}
        for name, (dtype, offset) in points.dtype.fields.items()
    ]
    cloud = {
        "height": 1,
        "width": len(points),
        "fields": fields,
        "is_bigendian": points.dtype["x"].byteorder == ">",
        "point_step": points.itemsize,
        "row_step": points.nbytes,
        "data": points.tobytes(),
        "is_dense": True,
    }
    return decode(POINT_CLOUD, encode_fields(POINT_CLOUD, {**cloud, **changes}))


@pytest.mark.parametrize(
    "layout",
    [
        [("x", "f4"), ("y", "f4"), ("z", "f4")],
        [("x", ">f4"), ("z", ">f4")],
        [("intensity", "u2"), ("z", "f8"), ("y", "f8"), ("x", "f8")],
        {"names": ["x", "z"], "formats": ["f4", "f4"], "offsets": [0, 8], "itemsize": 32},
    ],
)
def test_any_layout_gives_the_same_profile_in_mm(layout):
    profile = profile_of(points_of(layout))
    np.testing.assert_allclose([profile.x, profile.z], [X_MM, Z_MM], atol=1e-4)


def test_padded_rows_are_joined():
    points = points_of([("x", "f4"), ("z", "f4")])
    data = points[:6].tobytes() + bytes(5) + points[6:].tobytes() + bytes(5)
    profile = profile_of(points, height=2, width=6, row_step=53, data=data)
    np.testing.assert_allclose(profile.z, Z_MM, atol=1e-4)


def test_lost_points_are_left_out_even_if_the_cloud_claims_to_be_dense():
    points = points_of([("x", "f4"), ("z", "f4")])
    points["z"][:3] = np.nan, np.inf, -np.inf
    points["x"][2:4] = np.inf
    profile = profile_of(points)
    np.testing.assert_allclose([profile.x, profile.z], [X_MM[4:], Z_MM[4:]], atol=1e-4)


def test_no_points_is_an_empty_profile():
    assert decode(POINT_CLOUD, encode_fields(POINT_CLOUD, {})).x.size == 0


@pytest.mark.parametrize("changes", [{"data": bytes(9)}, {"point_step": 0}, {"fields": []}])
def test_an_impossible_cloud_is_refused(changes):
    with pytest.raises(InputError):
        profile_of(points_of([("x", "f4"), ("z", "f4")]), **changes)


def test_zeros_inside_a_line_without_noise_are_lost_but_a_drawn_plate_at_zero_is_not():
    x = np.arange(-15, 15, 0.1)
    bead, block = 2 * np.maximum(1 - (x / 4) ** 2, 0), 5.0 * (np.abs(x - 9) < 3)
    is_lost = (np.abs(x - 3) < 0.3) | (x < -14)
    assert len(measured_points(x, np.where(is_lost, 0, 8 + bead))[1]) == (~is_lost).sum()
    for drawn in (bead, block, bead + block):
        assert len(measured_points(x + 0.01, drawn)[1]) == len(x)
