"""Checks the sections that an entry of `seams` gives, against those of its recipe."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from weld_monitor.core.seams import SeamSettings
from weld_monitor.core.settings import SenseSection

_BESIDES_SENSES = ("procedure", "supervisor", "trims")
# A seam's name may come with the arc, when it is too late to connect another sensor.
FIXED_KEYS = ("kind", "enabled", "topic", "source", "camera", "laser", "scan")


class SectionError(ValueError):
    """A fault that only the whole recipe shows, worded to follow the keys of its `place`."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


def with_checked_sections(
    seam: SeamSettings, index: int, recipe: Mapping[str, Any], context: Any
) -> SeamSettings:
    """Each becomes a section whose set fields are the keys that the seam gives."""
    senses = [name for name, each in recipe.items() if isinstance(each, SenseSection)]
    allowed, checked = [*_BESIDES_SENSES, *senses], {}
    for name, keys in (seam.model_extra or {}).items():
        place = ("seams", index, name)
        if name not in allowed:
            known = [*allowed, *SeamSettings.model_fields]
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise SectionError(
                f"cannot differ from seam to seam: the nearest is '{nearest}'", *place
            )
        if isinstance(keys, BaseModel):
            continue
        if not isinstance(keys, dict):
            raise SectionError("is a section: give it keys", *place)
        if fixed := keys.keys() & FIXED_KEYS:
            raise SectionError("is the same for all seams: move it to the top", *place, min(fixed))
        checked[name] = _checked(recipe[name], keys, context, place)
    return seam.model_copy(update=checked)


def _checked(
    shared: BaseModel, keys: dict[str, Any], context: Any, place: tuple[str | int, ...]
) -> BaseModel:
    try:
        whole = shared.model_validate(shared.model_dump(exclude_unset=True) | keys, context=context)
    except ValidationError as error:
        faults: Any = [{**each, "loc": (*place, *each["loc"])} for each in error.errors()]
        raise ValidationError.from_exception_data(error.title, faults) from None
    return whole.model_construct(set(keys), **dict(whole))
