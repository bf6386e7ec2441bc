"""Messages as a bag defines them: types that the monitor does not know, and its own older ones."""

import dataclasses
import math
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, get_args, get_type_hints

from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)
from rosbags.typesys.store import Typestore

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr, codec, released, results

ENCODINGS = ("ros2msg", "ros2idl", "ros1msg")
MAX_DEFINITION_CHARACTERS = 2**18
# rosbags generates code for each field, and for each item of a fixed array of strings or messages.
MAX_FIELDS = 2000
_IDL_SEPARATOR = f"{'=' * 80}\nIDL: "


class Definition(NamedTuple):
    """A type's text, followed by that of each type within it."""

    encoding: str
    text: str


def _field_count(field: Any) -> int:
    is_unrolled = field[0] == Nodetype.ARRAY and cdr.dtype_of(field) is None
    return field[1][1] if is_unrolled else 1


def _parse(type_name: str, definition: Definition) -> dict[str, Any]:
    if len(definition.text) > MAX_DEFINITION_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_DEFINITION_CHARACTERS} characters")
    if definition.encoding == "ros2idl":
        types = {}
        for part in definition.text.split(_IDL_SEPARATOR)[1:]:
            types.update(get_types_from_idl(part.partition("\n")[2]))
    else:
        types = get_types_from_msg(definition.text, type_name)
    count = sum(_field_count(field) for _, fields in types.values() for _, field in fields)
    if count > MAX_FIELDS:
        raise ValueError(f"it has {count} fields, more than {MAX_FIELDS}")
    return types


@lru_cache(maxsize=256)
def _store(type_name: str, definition: Definition) -> Typestore | str:
    """The types of a definition, or why it cannot be used. A failure too is worth caching."""
    store = get_typestore(Stores.EMPTY)
    try:
        store.register(_parse(type_name, definition))
        store.get_msgdef(type_name)
    except (TypesysError, ValueError, LookupError, SyntaxError, RecursionError) as error:
        return f"{type(error).__name__}: {error}".splitlines()[0][:100]
    return store


def deserialise(type_name: str, definition: Definition, data: cdr.Buffer) -> Any:
    """An object with an attribute for each field. Its arrays are views of `data`."""
    store = _store(type_name, definition)
    if isinstance(store, str):
        raise InputError(
            f"the bag's definition of {type_name} cannot be used ({store}); choose another topic"
        )
    read = store.deserialize_ros1 if definition.encoding == "ros1msg" else store.deserialize_cdr
    try:
        return read(memoryview(data), type_name)
    except SerdeError:
        raise InputError(
            f"a {type_name} message does not fit the bag's definition of it; record it again"
        ) from None


class Upgrader:
    """Rewrites the messages of one weld_msgs type with today's fields, matched by name.

    With no `definition`, as in Humble's db3 files, those of the releases are tried, and `examples`
    of the messages are read.
    """

    def __init__(
        self, type_name: str, definition: Definition | None, examples: Iterable[cdr.Buffer] = ()
    ) -> None:
        self._type_name = type_name
        self._today = Definition("ros2msg", cdr.definition_text(type_name))
        candidates = [definition] if definition else _released(type_name)
        self._others = [each for each in candidates if _differ(type_name, each, self._today)]
        self._may_be_current = definition is None
        if self._others and self._may_be_current:
            self._may_be_current = not self._are_older(list(examples))

    def __call__(self, data: cdr.Buffer) -> cdr.Buffer:
        if not self._others or (self._may_be_current and self._fits(self._today, data)):
            return data
        for definition in self._others:
            try:
                message = deserialise(self._type_name, definition, data)
                upgraded = _upgraded(self._type_name, message, codec.kind_of(self._type_name))
                return cdr.serialise(self._type_name, upgraded)
            except (InputError, TypeError, ValueError, AttributeError, struct.error):
                continue
        return b""  # the decoder refuses and counts it

    def _are_older(self, examples: list[cdr.Buffer]) -> bool:
        """One message cannot always tell: its padding may pass for a small new field."""
        if all(self._fits(self._today, data) for data in examples):
            return False
        return any(all(self._fits(each, data) for data in examples) for each in self._others)

    def _fits(self, definition: Definition, data: cdr.Buffer) -> bool:
        try:
            deserialise(self._type_name, definition, data)
        except InputError:
            return False
        return True


def _released(type_name: str) -> list[Definition]:
    return [Definition("ros2msg", text) for text in released.definitions(type_name)]


def _differ(type_name: str, stored: Definition, today: Definition) -> bool:
    """Comments and constants do not count, and neither does a definition that is damaged."""
    if stored == today:
        return False
    store = _store(type_name, stored)
    if isinstance(store, str):
        return False
    return _layout(store, type_name) != _layout(cdr.store(), type_name)


def _layout(store: Typestore, type_name: str) -> list[Any]:
    layout = []
    for name, field in store.fielddefs[type_name][1]:
        node, detail = cdr.element(field)
        layout.append((name, field, _layout(store, detail) if node == Nodetype.NAME else None))
    return layout


def _upgraded(type_name: str, old: Any, kind: Any) -> Any:
    """`kind` is the dataclass whose defaults fill the fields that `old` lacks, if there is one."""
    layout, (hints, defaults) = cdr.definition(type_name), _hints_and_defaults(kind)
    values = {}
    for name, field in layout.fields:
        if hasattr(old, name):
            values[name] = _upgraded_field(field, getattr(old, name), hints.get(name))
        elif name in defaults:
            convert = results.field_writer(field)
            values[name] = convert(defaults[name]) if convert else defaults[name]
        elif field[0] == Nodetype.BASE and field[1][0].startswith("float"):
            values[name] = math.nan  # not measured
    return cdr.build(type_name, values)


def _upgraded_field(field: Any, value: Any, hint: Any) -> Any:
    node, detail = cdr.element(field)
    if node != Nodetype.NAME or not detail.startswith("weld_msgs/"):  # only ours have changed
        return value
    if not cdr.is_array(field):
        return _upgraded(detail, value, hint)
    item_hint = next(iter(get_args(hint)), None)
    return [_upgraded(detail, item, item_hint) for item in value]


@lru_cache
def _hints_and_defaults(kind: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    if not dataclasses.is_dataclass(kind):
        return {}, {}
    defaults = {}
    for field in dataclasses.fields(kind):
        if field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
    return get_type_hints(kind), defaults
