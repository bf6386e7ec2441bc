"""Reads YAML that users type into a model, and says where and why it is wrong."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from ruamel.yaml import YAML, CommentedSeq, YAMLError, events
from ruamel.yaml.composer import Composer

from weld_monitor.core.errors import InputError, SecretValueError

MAX_BYTES = 256_000
MAX_NESTING = 12
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(\d{1,2}|\d{4,})|[-+]?0,\d+")
_NUMBER_WITH_UNIT = re.compile(r"[-+]?[\d.,]+\s*[^\d\s.,].*")
TypeUnder = Callable[[Any, Any, Any], Any]


class _NotPlainError(Exception):
    """Holds the number of the line."""


class _PlainComposer(Composer):
    """Refuses aliases and deep nesting, with which a small file could fill the memory."""

    _nesting = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        is_too_deep = self._nesting >= MAX_NESTING and isinstance(
            event, events.CollectionStartEvent
        )
        if is_too_deep or isinstance(event, events.AliasEvent):
            raise _NotPlainError(event.start_mark.line + 1)
        self._nesting += 1
        node = super().compose_node(parent, index)
        self._nesting -= 1
        return node


def parse(path: Path) -> Any:
    """The document, which remembers its lines."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 1000} kB: give settings, not data")
    reader = YAML()
    reader.Composer = _PlainComposer
    try:
        return reader.load(path.read_bytes())
    except _NotPlainError as error:
        raise InputError(f"{path}:{error}: write it out, with no alias or deep nesting") from None
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        place = f"{path}:{mark.line + 1}" if mark else path
        raise InputError(f"{place}: {problem}; save it as UTF-8 YAML, indented by spaces") from None


def entry(content: Any, key: Any) -> tuple[Any, Any]:
    """The key as it was typed, in any letter case, and its value."""
    pairs = content.items() if isinstance(content, Mapping) else ()
    return next(((k, v) for k, v in pairs if str(k).lower() == str(key).lower()), (None, None))


def field_type(annotation: Any, key: Any, item: Any = None) -> Any:
    """The type of the `item` that stands under `key` in a value of type `annotation`."""
    section = _section_in(annotation)
    if section is None or "dict[" in str(annotation):
        return section or annotation
    field = section.model_fields.get(key)
    return field.annotation if field else None


def tidied(value: Any, annotation: Any, type_under: TypeUnder = field_type) -> Any:
    """Plain data, forgiving letter case, decimal commas and sections left empty."""
    if isinstance(value, Mapping):
        named_by_user = "dict[" in str(annotation)
        tidy = {}
        for key, item in value.items():
            key = key.lower() if isinstance(key, str) and not named_by_user else key
            if key in tidy:
                raise InputError(f"the YAML file has the key {key} twice: keep one")
            inner = type_under(annotation, key, item)
            if item is not None or not (_section_in(inner) or "dict[" in str(inner)):
                tidy[key] = tidied(item, inner, type_under)
        return tidy
    if isinstance(value, list):
        return [tidied(item, annotation, type_under) for item in value]
    if isinstance(value, str):
        if "float" in str(annotation) and _DECIMAL_COMMA.fullmatch(value):
            return value.replace(",", ".")
        if f"'{value.lower()}'" in str(annotation):
            return value.lower()
    return value


def where(path: Path, document: Any, place: Sequence[Any]) -> str:
    """As "file:line: section.key"."""
    line = ""
    for part in place:
        if isinstance(document, CommentedSeq) and part in range(len(document)):
            line, document = f":{document.lc.item(part)[0] + 1}", document[part]
            continue
        key, inner = entry(document, part)
        if key is None:
            break
        line, document = f":{document.lc.key(key)[0] + 1}", inner
    return f"{path}{line}: {'.'.join(map(str, place))}".rstrip(": ")


def what_is_wrong(
    error: Mapping[str, Any],
    document: Any,
    model: type[BaseModel],
    type_under: TypeUnder = field_type,
) -> str:
    """One of pydantic's errors, in words that follow on from `where`."""
    place, given = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        annotation: Any = model
        for part in place[:-1]:
            annotation = type_under(annotation, part, entry(document, part)[1])
        names = list((_section_in(annotation) or model).model_fields)
        nearest = difflib.get_close_matches(str(place[-1]), names, n=1, cutoff=0)[0]
        return f" is not a key: the nearest is '{nearest}' (keys end in their unit)"
    if error["type"].endswith("_parsing") and _NUMBER_WITH_UNIT.fullmatch(str(given)):
        return f" is '{given}': give a bare number, in the unit that ends the key"
    is_secret = isinstance(error.get("ctx", {}).get("error"), SecretValueError)
    found = "" if is_secret or isinstance(given, dict) else f" is {str(given)[:60]!r}"
    return f"{found}: {error['msg'].removeprefix('Value error, ')}"


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and not get_args(annotation):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_section_in, get_args(annotation))), None)
