"""Which recipe and models judged a weld."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from weld_monitor.core.errors import InputError
from weld_monitor.core.settings import LinkSection, Resource
from weld_monitor.inference.model import load_model
from weld_monitor.records.record import Source

_RESOURCE_MARK = get_args(Resource)[1]
# These have no say in a weld's result, and a camera's source may hold a password.
_LEFT_OUT = ("records", "jobs", "source", "opcua_servers")


@dataclass(frozen=True)
class Provenance:
    """`text` is what the recipe's hash is taken of: its values, with hashes in place of paths."""

    recipe: Source
    models: dict[str, Source]
    text: bytes


def _names_resource(annotation: Any) -> bool:
    return annotation is _RESOURCE_MARK or any(map(_names_resource, get_args(annotation)))


def _is_resource(section: BaseModel, key: str) -> bool:
    field = type(section).model_fields.get(key)
    return field is not None and any(map(_names_resource, [field.annotation, *field.metadata]))


def _source(name: str) -> Source:
    try:
        model = load_model(name)
    except InputError:
        model = None
    path = Path(name)
    if model and (not path.is_file() or path.samefile(model.graph)):
        return Source(name=model.card.name, sha256=model.sha256())
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    if not all(map(Path.is_file, files)):
        return Source(name=name, sha256=None)
    content = b"".join(file.read_bytes() for file in files)
    return Source(name=path.name, sha256=hashlib.sha256(content).hexdigest())


def _values(value: Any, key: str, is_resource: bool, found: dict[str, Source]) -> Any:
    if isinstance(value, BaseModel):
        if not getattr(value, "enabled", True):
            return {"enabled": False}
        return {
            name: _values(inner, f"{key}.{name}".lstrip("."), _is_resource(value, name), found)
            for name, inner in value
            if name not in _LEFT_OUT and not isinstance(inner, LinkSection)
        }
    if isinstance(value, dict):
        return {str(k): _values(v, f"{key}.{k}", is_resource, found) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_values(v, f"{key}.{i}", is_resource, found) for i, v in enumerate(value)]
    if is_resource and value and isinstance(value, str):
        found[key] = _source(value)
        return found[key].sha256 or value
    return value


def provenance(name: str, recipe: BaseModel) -> Provenance:
    """The hash is the same wherever the files lie, and changes with any value or model."""
    models: dict[str, Source] = {}
    values = _values(recipe, "", False, models)
    text = json.dumps(values, indent=1, sort_keys=True, default=str).encode()
    return Provenance(Source(name=name, sha256=hashlib.sha256(text).hexdigest()), models, text)
