"""The recipe's `records` section."""

from pathlib import Path

from pydantic import Field

from weld_monitor.core import paths
from weld_monitor.core.settings import Section


class RecordSettings(Section):
    """What is kept of each weld."""

    enabled: bool = True
    """Whether to keep a record of each weld."""
    folder: str = ""
    """Where records and bags go. Empty means `records` in $WELD_HOME or the user's data folder."""
    frames: int = Field(default=12, ge=0, le=200)
    """The most evidence frames in one record."""
    clips_gb: float = Field(default=2.0, ge=0, le=1e6)
    """The most that the clips around findings may take together. 0 keeps none."""
    bags: bool = False
    """Whether to record each weld's sensor messages too, unchanged, as an MCAP bag."""
    pre_roll_s: float = Field(default=1.0, ge=0, le=10)
    """How long before the arc a bag begins."""
    quota_gb: float = Field(default=20.0, gt=0, le=1e6)
    """The most that all bags together may take. Recording stops there, with a warning."""
    delete_oldest: bool = False
    """Whether the oldest bags and clips go when their quota is full. Records are never deleted."""
    min_free_gb: float = Field(default=1.0, ge=0.01, le=1e6)
    """With less free disk space than this, only the result of each weld is kept."""

    def root(self) -> Path:
        return Path(self.folder).expanduser() if self.folder else paths.home() / "records"
