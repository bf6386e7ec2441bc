"""The recipe's `cell` section."""

from pydantic import Field

from weld_monitor.core.settings import Section


class CellSettings(Section):
    """The cell controller's state messages."""

    required: bool = False
    """Whether to withhold the permit until the first one. Losing them is always a fault."""
    timeout_s: float = Field(0.3, gt=0, le=60)
    """The longest silence that is not a fault."""
