"""The recipe's `vision` section."""

from typing import Annotated

from pydantic import Field

from weld_monitor.core.settings import Resource, SenseSection

DEFAULT_MODEL = "tig-ss304"
_Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]


class VisionSettings(SenseSection):
    """What judges the camera's regions."""

    model: Resource = Field(DEFAULT_MODEL, min_length=1)
    """The model of each region that has none of its own: a shipped name, or a model's folder."""
    models: dict[_Name, Resource] = Field({}, max_length=16)
    """A model for each named region. An empty name leaves that region unjudged."""
    looks: dict[_Name, Resource] = Field({}, max_length=16)
    """The taught look of each named region, which is then judged by that alone, not by classes."""
    defects: dict[_Name, _Name] = Field({}, max_length=100)
    """The defect that each named class stands for, or `good`. Other classes keep their names."""
