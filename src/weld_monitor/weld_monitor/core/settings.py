"""The bases of the recipe's sections."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo

# Refers to another section, whose name the recipe's reader has put in lower case.
SectionName = Annotated[str, StringConstraints(to_lower=True)]


class Section(BaseModel):
    """Keys end in their unit. A field's docstring is its ROS description and reference entry."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _beside_recipe(name: str, info: ValidationInfo) -> str:
    folder: Path | None = (info.context or {}).get("folder")
    return str(folder / name) if folder and name and (folder / name).exists() else name


# A file or folder beside the recipe, else a shipped name or a path as it stands.
Resource = Annotated[str, AfterValidator(_beside_recipe)]


class NamedSection(Section):
    """A sensor, sense or link. A recipe may have several of one kind, under different names."""

    kind: str


class SenseSection(NamedSection):
    enabled: bool = True
    """Whether the cell has this sensor."""
    required: bool = True
    """Whether losing it stops the weld. Losing an optional sense only degrades the record."""
    vouches: bool = True
    """Whether its finding nothing counts towards ok. Teach-in clears it for a sense that caught
    none of the faults that it was tried on."""
    timeout_s: float = Field(0.2, gt=0, le=60)
    """The longest silence that is not a sensor fault."""
    doubt_s: float = Field(1.0, gt=0, le=600)
    """How long it may be unable to judge a burning arc before that is a sensor fault."""

    @property
    def key_needed_to_vouch(self) -> str:
        """A key whose value is only assumed, so that the sense does not count towards `ok`."""
        return ""

    @property
    def can_vouch(self) -> bool:
        """A kind may have reasons of its own not to."""
        return self.vouches


class LinkSection(NamedSection):
    """A link has no say in a weld's result, so its keys stay out of the records."""
