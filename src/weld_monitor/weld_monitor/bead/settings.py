"""The recipe's `bead` section."""

from weld_monitor.settings import SenseSection


class BeadSettings(SenseSection):
    """The bead sense."""
