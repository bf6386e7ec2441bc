"""Maps a dataclass to the weld_msgs message of the same name, field by field."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np
from rosbags.interfaces import Nodetype

from weld_monitor.messages import cdr

Convert = Callable[[Any], Any]
_HEADER = "std_msgs/msg/Header"
_NAMED_PAIRS = ("weld_msgs/msg/NamedValue", "weld_msgs/msg/NamedText")


def _copier(target: Any, converters: dict[str, Convert | None]) -> Convert:
    steps = tuple(converters.items())
    return lambda source: target(
        *[
            getattr(source, name) if convert is None else convert(getattr(source, name))
            for name, convert in steps
        ]
    )


@cache
def to_message(type_name: str) -> Convert:
    if type_name == _HEADER:
        return cdr.header_message
    layout = cdr.definition(type_name)
    return _copier(layout.cls, {name: field_writer(field) for name, field in layout.fields})


def field_writer(field: Any) -> Convert | None:
    node, detail = cdr.element(field)
    if (dtype := cdr.dtype_of(field)) is not None:
        return lambda values: np.ascontiguousarray(values, dtype)
    if node == Nodetype.BASE:
        return None
    if detail in _NAMED_PAIRS:
        pair = cdr.definition(detail).cls
        return lambda mapping: list(map(pair, mapping, mapping.values()))
    convert = to_message(detail)
    return (lambda items: list(map(convert, items))) if cdr.is_array(field) else convert


@cache
def from_message(type_name: str, kind: type) -> Convert:
    if type_name == _HEADER:
        return cdr.header_from
    fields = dict(cdr.definition(type_name).fields)
    hints = get_type_hints(kind)
    if hints.keys() != fields.keys():
        raise TypeError(f"{kind.__name__} and {type_name} differ in {hints.keys() ^ fields.keys()}")
    return _copier(kind, {name: _field_reader(fields[name], hint) for name, hint in hints.items()})


def _field_reader(field: Any, hint: Any) -> Convert | None:
    node, detail = cdr.element(field)
    if cdr.dtype_of(field) is not None:
        is_tuple = getattr(hint, "__origin__", None) is tuple
        return (lambda values: tuple(values.tolist())) if is_tuple else None
    if node == Nodetype.BASE:
        if cdr.is_array(field):
            return tuple
        return hint if isinstance(hint, type) and issubclass(hint, IntEnum) else None
    if detail in _NAMED_PAIRS:
        return lambda pairs: {pair.name: pair.value for pair in pairs}
    if not cdr.is_array(field):
        return from_message(detail, hint)
    convert = from_message(detail, get_args(hint)[0])
    return lambda items: tuple(map(convert, items))
