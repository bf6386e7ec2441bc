"""The recipe's `vision` section."""

from weld_monitor.settings import SenseSection


class VisionSettings(SenseSection):
    """The vision sense."""
