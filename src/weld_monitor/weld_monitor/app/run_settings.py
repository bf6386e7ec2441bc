"""What a run gives its nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe_book import RecipeBook


@dataclass(frozen=True)
class RunSettings:
    """A `rehearsal` leaves the real cell's devices alone, and may be fed a recording."""

    book: RecipeBook
    shadow: bool = False
    live: bool = False
    rehearsal: bool = True
    cell: str = "0"  # its ROS domain and namespace
    latch_path: Path | None = None
    records_folder: Path | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
