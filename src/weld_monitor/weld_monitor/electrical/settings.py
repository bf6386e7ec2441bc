"""The recipe's `electrical` section."""

from weld_monitor.settings import SenseSection


class ElectricalSettings(SenseSection):
    """The electrical sense."""
