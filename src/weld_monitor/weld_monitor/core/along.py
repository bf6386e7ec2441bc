"""The recipe's `along`: limits that change with the place on the seam."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from weld_monitor.core.settings import SectionName

# The place in mm, and there the lowest, the nominal and the highest value.
Row = tuple[float, float, float, float]


def _in_order(rows: list[Row]) -> list[Row]:
    for place_mm, low, nominal, high in rows:
        if not low <= nominal <= high:
            raise ValueError(f"write the row at {place_mm:g} mm as [mm, lowest, nominal, highest]")
    for before, after in pairwise(rows):
        if after[0] <= before[0]:
            raise ValueError(f"the row at {after[0]:g} mm follows {before[0]:g} mm: let them rise")
    return rows


Table = Annotated[list[Row], Field(min_length=1, max_length=2000), AfterValidator(_in_order)]
Along = dict[SectionName, dict[SectionName, Table]]  # by sense and measure


class Band(NamedTuple):
    low: float
    nominal: float
    high: float


def band_at(rows: Sequence[Row], place_mm: float) -> Band:
    """Straight lines join the rows, and the first and the last hold beyond them."""
    index = bisect_right(rows, place_mm, key=lambda row: row[0])
    if not 0 < index < len(rows):
        return Band(*rows[min(index, len(rows) - 1)][1:])
    before, after = rows[index - 1], rows[index]
    share = (place_mm - before[0]) / (after[0] - before[0])
    return Band(*(a + share * (b - a) for a, b in zip(before[1:], after[1:], strict=True)))
