"""The recipe's `records` section."""

from weld_monitor.settings import Section


class RecordSettings(Section):
    """What is kept of each weld."""
