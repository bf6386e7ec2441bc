"""The recipe's `inference` section."""

from weld_monitor.settings import Section


class InferenceSettings(Section):
    """What runs the models."""
