"""The recipe's `sound` section."""

from typing import Literal

from pydantic import Field

from weld_monitor.core.settings import Resource, SenseSection

# The key of a taught model's limits among its card's thresholds.
TEXTURE_LIMITS = "texture"
# Such a model allows for clanks by itself, so the supervisor need not wait as long for it.
TAUGHT_HOLD_S = 0.4


class SoundSettings(SenseSection):
    """The microphone, and the model that judges what it hears."""

    kind: Literal["sound"] = "sound"
    timeout_s: float = Field(0.35, gt=0.1, le=60)
    """The longest silence that is not a sensor fault. Windows come ten times a second."""
    doubt_s: float = Field(2.0, gt=0.5, le=600)
    """How long it may be unable to judge a burning arc before that is a sensor fault."""
    source: Resource = ""
    """A sound file, `mic` for the default microphone, or `mic:NAME`. Empty means the topic."""
    topic: str = "audio"
    """The topic of audio messages."""
    channel: int | None = Field(None, ge=0, le=63)
    """The channel to use, from 0. Without one, the channels are averaged."""
    model: Resource = ""
    """A trained or taught model. Without one, the sense finds the arc but judges nothing."""
    arc_from_cell: bool = False
    """Takes arc on and off from the cell, for arcs too smooth or quiet to hear, such as DC TIG."""
