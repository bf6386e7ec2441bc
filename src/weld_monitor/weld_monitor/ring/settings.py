"""The recipe's `ring` section."""

from weld_monitor.settings import SenseSection


class RingSettings(SenseSection):
    """The ring sense."""

    enabled: bool = False
    """Whether the cell inspects round seams."""
