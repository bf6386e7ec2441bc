import contextlib
import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weld_monitor.core.decisions import (
    Acknowledgement,
    Action,
    Finding,
    PartSummary,
    PartWeld,
    Trims,
    WeldCommand,
    WeldSummary,
)
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.messages.codec import decode, encode, encode_fields
from weld_monitor.samples import Arc, CellState, Frame, Header, Profile, Region, Regions, Sound

HEADER = Header(1_700_000_000_123_456_789, "düse")
PIXELS = np.arange(72, dtype=np.uint8).reshape(4, 6, 3)
FINDING = Finding("porosity", False, ("sound", "vision"), "stop", 1.0, 2.0, 3.0, "why")
SAMPLES = [
    Frame(HEADER, PIXELS),
    Frame(Header(), PIXELS[:, ::2, 0].astype(np.uint16) * 300),
    Regions(HEADER, 6, 4, (Region("arc", 1, 2, PIXELS[2:, 1:4]), Region("pool", 0, 0, PIXELS))),
    Profile(HEADER, np.array([-125.0, 250.0]), np.array([500.0, 62.5])),
    Sound(HEADER, 44100, np.linspace(-1, 1, 6, dtype=np.float32).reshape(3, 2)),
    CellState(HEADER, Arc.ON, 3, "part", "seam", 210.0),
    Evidence(HEADER, "bead", Status.OK, "", {"humping": 0.25, "a": 1.0}, {"width_mm": 8.0}),
    WeldCommand(HEADER, 2**32 - 1, Action.ADJUST, True, trims=Trims(voltage_v=-1.5)),
    WeldSummary(HEADER, 1, 2, "p", "s", False, True, "not_ok", "r", 1.0, 2.0, findings=(FINDING,)),
    PartSummary(
        HEADER, "007", 1, False, True, "ok", "", (PartWeld(2, "s", "ok", "", 1),), ("m",), ()
    ),
    Acknowledgement(HEADER, "service", True, "", 4),
]
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: type(sample).__name__)


def assert_same(first, second):
    np.testing.assert_equal(dataclasses.asdict(first), dataclasses.asdict(second))


def ros_class(type_name):
    module, _, name = type_name.replace("/", ".").rpartition(".")
    return getattr(pytest.importorskip(module), name)


@each_sample
def test_a_sample_survives_encoding(sample):
    type_name, data = encode(sample)
    assert type(data) is bytes
    assert_same(decode(type_name, data), sample)


@each_sample
def test_rclpy_reads_our_bytes_and_we_read_its(sample):
    serialization = pytest.importorskip("rclpy.serialization")
    type_name, data = encode(sample)
    message = serialization.deserialize_message(data, ros_class(type_name))
    assert message.header.frame_id == sample.header.frame_id
    assert_same(decode(type_name, serialization.serialize_message(message)), sample)


def test_omitted_fields_have_the_defaults_of_ros():
    serialization = pytest.importorskip("rclpy.serialization")
    type_name = "visualization_msgs/msg/MarkerArray"
    data = encode_fields(type_name, {"markers": [{}, {"header": HEADER, "points": [{"z": 2}]}]})
    plain, filled = serialization.deserialize_message(data, ros_class(type_name)).markers
    assert plain == ros_class("visualization_msgs/msg/Marker")()
    assert (filled.header.stamp.nanosec, filled.points[0].z) == (123_456_789, 2)


def test_a_misspelt_field_is_an_error():
    with pytest.raises(KeyError, match="dta"):
        encode_fields("std_msgs/msg/String", {"dta": ""})


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_damaged_bytes_raise_nothing_but_input_error(sample, at, junk):
    type_name, data = encode(sample)
    at %= len(data)
    with contextlib.suppress(InputError):
        assert type(decode(type_name, data[:at] + junk + data[at + len(junk) :])) is type(sample)
    with pytest.raises(InputError):
        decode(type_name, data[:at])


@pytest.mark.parametrize(
    ("type_name", "fields"), [("weld_msgs/msg/CellState", {"arc": 9}), ("std_msgs/msg/String", {})]
)
def test_an_unknown_constant_or_type_is_refused(type_name, fields):
    with pytest.raises(InputError):
        decode(type_name, encode_fields(type_name, fields))
