"""Message definitions, and CDR bytes to and from plain message objects, with no ROS."""

import io
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Header

Buffer = bytes | memoryview

_AUDIO_COMMON = {
    "audio_common_msgs/msg/AudioData": "uint8[] data",
    "audio_common_msgs/msg/AudioDataStamped": (
        "std_msgs/Header header\naudio_common_msgs/AudioData audio"
    ),
    "audio_common_msgs/msg/AudioInfo": (
        "uint8 channels\nuint32 sample_rate\nstring sample_format\n"
        "uint32 bitrate\nstring coding_format"
    ),
}
_LITTLE_ENDIAN_CDR = b"\0\1\0\0"
_DTYPES = {"byte": "uint8", "char": "uint8"}
_registering = threading.RLock()


@cache
def _standard_types() -> Typestore:
    # Those that the monitor uses are the same in Humble and Jazzy.
    return get_typestore(Stores.ROS2_HUMBLE)


def store() -> Typestore:
    """The known types. They are slow to load, and commands that read plain files need none."""
    with _registering:
        return _standard_types()


def _source(type_name: str) -> str | None:
    package, _, name = type_name.partition("/msg/")
    path = paths.MESSAGE_DEFINITIONS / f"{name}.msg"
    if package == "weld_msgs" and name.isalnum() and path.is_file():
        return path.read_text(encoding="utf-8")
    return _AUDIO_COMMON.get(type_name)


@cache
def definition(type_name: str) -> Any:
    """A type's rosbags Msgdef. It is registered, with those within it, when first needed."""
    with _registering:
        if type_name not in store().fielddefs:
            source = _source(type_name)
            if source is None:
                raise InputError(f"the message type {type_name} is unknown; choose another topic")
            store().register(get_types_from_msg(source, type_name))
        for _, field in store().fielddefs[type_name][1]:
            node, detail = element(field)
            if node == Nodetype.NAME:
                definition(detail)
        return store().get_msgdef(type_name)


def is_known(type_name: str) -> bool:
    return type_name in store().fielddefs or _source(type_name) is not None


def definition_text(type_name: str) -> str:
    """The definition as a bag stores it, with those of the types within it."""
    definition(type_name)
    return store().generate_msgdef(type_name, ros_version=2)[0]


def is_array(field: Any) -> bool:
    return field[0] in (Nodetype.ARRAY, Nodetype.SEQUENCE)


def element(field: Any) -> Any:
    """The description of an array's items, or of a single field itself."""
    return field[1][0] if is_array(field) else field


def dtype_of(field: Any) -> np.dtype | None:
    """The type of a numeric array field."""
    node, detail = element(field)
    if not is_array(field) or node != Nodetype.BASE or detail[0] == "string":
        return None
    return np.dtype(_DTYPES.get(detail[0], detail[0]))


def deserialise(type_name: str, data: Buffer) -> Any:
    """The arrays of the result are views of `data`."""
    definition(type_name)
    try:
        return store().deserialize_cdr(memoryview(data), type_name)
    except SerdeError:
        raise InputError(
            f"a {type_name} message is cut short or has other fields; "
            "check that its publisher uses the same message definition"
        ) from None


def serialise(type_name: str, message: Any) -> bytes:
    # rclpy publishes only `bytes`. Filling a BytesIO in place gives one with no second copy.
    layout, types = definition(type_name), store()
    stream = io.BytesIO(bytes(4 + layout.getsize_cdr(0, message, types)))
    with stream.getbuffer() as view:
        view[:4] = _LITTLE_ENDIAN_CDR
        layout.serialize_cdr_le(view[4:], 0, message, types)
    return stream.getvalue()


def header_from(message: Any) -> Header:
    return Header(message.stamp.sec * 1_000_000_000 + message.stamp.nanosec, message.frame_id)


def header_message(header: Header) -> Any:
    stamp = definition("builtin_interfaces/msg/Time").cls(*divmod(header.stamp_ns, 1_000_000_000))
    return definition("std_msgs/msg/Header").cls(stamp, header.frame_id)


def build(type_name: str, values: Mapping[str, Any]) -> Any:
    """A message from nested dicts and lists, with ROS's defaults for what is left out."""
    layout = definition(type_name)
    if strays := values.keys() - dict(layout.fields).keys():
        raise KeyError(f"{type_name} has no field {', '.join(sorted(strays))}")
    if type_name == "geometry_msgs/msg/Quaternion":
        values = {"w": 1.0, **values}
    return layout.cls(*(_field(field, values.get(name)) for name, field in layout.fields))


def _field(field: Any, value: Any) -> Any:
    node, detail = field
    if node == Nodetype.BASE:
        return ("" if detail[0] == "string" else 0) if value is None else value
    if node == Nodetype.NAME:
        if isinstance(value, Header):
            return header_message(value)
        return build(detail, value or {}) if value is None or isinstance(value, Mapping) else value
    if value is None:
        value = [_field(element(field), None)] * (detail[1] if node == Nodetype.ARRAY else 0)
    dtype = dtype_of(field)
    if dtype is None:
        return [_field(element(field), item) for item in value]
    if isinstance(value, bytes):
        return np.frombuffer(value, dtype)
    return np.ascontiguousarray(value, dtype).reshape(-1)
