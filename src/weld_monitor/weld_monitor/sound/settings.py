"""The recipe's `sound` section."""

from weld_monitor.settings import SenseSection


class SoundSettings(SenseSection):
    """The sound sense."""
