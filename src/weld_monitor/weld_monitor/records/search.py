"""Questions to the index of records. Days and shifts are in this machine's local time."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.records.index import RecordIndex

_LONGEST_TEXT = 200
_WHOLE = "welds JOIN files USING (id) JOIN details USING (id)"
# An unfinished record was cut short, unless it is the newest: that weld may be under way.
_IS_OVER = "finished OR stopped OR started < (SELECT max(started) FROM welds)"
_NEEDS_REVIEW = f"review = '' AND (stopped OR result != 'ok') AND ({_IS_OVER})"


@dataclass(frozen=True)
class Shift:
    start: time
    end: time

    @property
    def name(self) -> str:
        return f"{self.start:%H:%M}–{self.end:%H:%M}"


def parse_shifts(starts: str) -> tuple[Shift, ...]:
    try:
        times = sorted({datetime.strptime(t.strip(), "%H:%M").time() for t in starts.split(",")})
    except ValueError:
        raise InputError(f"the shifts are '{starts}': give their starts, as 06:00,18:00") from None
    return tuple(map(Shift, times, [*times[1:], times[0]]))


@dataclass(frozen=True)
class Selection:
    """A condition on the table `welds`. Users' text is only ever among its values."""

    condition: str = "1"
    values: tuple[Any, ...] = ()

    def where(self, condition: str, *values: Any) -> "Selection":
        return Selection(f"{self.condition} AND ({condition})", (*self.values, *values))


TO_REVIEW = Selection().where(_NEEDS_REVIEW)
REVIEWED = Selection().where("review != ''")


def _stamp_s(text: str, days_later: int, at: time) -> float:
    try:
        day = date.fromisoformat(text) + timedelta(days_later)
        return datetime.combine(day, at).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is no date: give one like 2027-01-15") from None


def select(filters: Mapping[str, str], shifts: Sequence[Shift]) -> Selection:
    """By `part`, `from`, `to`, `shift`, `job`, `seam`, `result` and `finding`, where not empty.

    A night shift belongs to the day on which it begins.
    """
    given = {key: text.strip() for key, text in filters.items() if text.strip()}
    if any(len(text) > _LONGEST_TEXT for text in given.values()):
        raise InputError(f"a filter has over {_LONGEST_TEXT} characters: shorten it")
    chosen, day_starts = Selection(), time()
    if "shift" in given:
        shift = next((each for each in shifts if each.name == given["shift"]), None)
        if shift is None:
            raise InputError(f"there is no shift '{given['shift']}': choose one from the list")
        start, end = (60 * at.hour + at.minute for at in (shift.start, shift.end))
        joint = "AND" if start < end else "OR"
        chosen, day_starts = (
            chosen.where(f"minute >= ? {joint} minute < ?", start, end),
            shift.start,
        )
    if "from" in given:
        chosen = chosen.where("started >= ?", _stamp_s(given["from"], 0, day_starts))
    if "to" in given:
        chosen = chosen.where("started < ?", _stamp_s(given["to"], 1, day_starts))
    if "part" in given:
        literal = given["part"].replace("!", "!!").replace("%", "!%").replace("_", "!_")
        chosen = chosen.where("part LIKE ? ESCAPE '!'", f"%{literal}%")
    if "finding" in given:
        chosen = chosen.where("id IN (SELECT id FROM causes WHERE cause = ?)", given["finding"])
    for column in ("job", "seam", "result"):
        if column in given:
            chosen = chosen.where(f"{column} = ? COLLATE NOCASE", given[column])
    return chosen


def welds(index: RecordIndex, chosen: Selection, limit: int, skip: int = 0) -> list[sqlite3.Row]:
    """Newest first."""
    page = f"SELECT id FROM welds WHERE {chosen.condition} ORDER BY started DESC LIMIT ? OFFSET ?"
    causes = "SELECT group_concat(cause, ' ') FROM causes WHERE causes.id = welds.id"
    return index.rows(
        f"SELECT *, coalesce(({causes}), '') AS causes FROM {_WHOLE} "
        f"WHERE id IN ({page}) ORDER BY started DESC",
        [*chosen.values, limit, skip],
    )


_TALLY = (
    "count(*) AS welds, total(result = 'ok') AS ok, total(result = 'not_ok') AS not_ok, "
    "total(stopped) AS stops, total(stopped AND review = 'good') AS false_stops, "
    "total(repairs = 0) AS first, total(repairs = 0 AND result = 'ok') AS first_ok"
)


def count(index: RecordIndex, chosen: Selection) -> int:
    return index.rows(f"SELECT count(*) FROM welds WHERE {chosen.condition}", chosen.values)[0][0]


def by_day(index: RecordIndex, chosen: Selection) -> list[sqlite3.Row]:
    """Oldest first. `first` counts the welds that are no rework."""
    sql = f"SELECT day, {_TALLY} FROM welds WHERE {chosen.condition} GROUP BY day ORDER BY day"
    return index.rows(sql, chosen.values)


def commonest_causes(index: RecordIndex, chosen: Selection, limit: int) -> list[sqlite3.Row]:
    return index.rows(
        f"SELECT cause, count(*) AS welds FROM causes CROSS JOIN welds USING (id) "
        f"WHERE {chosen.condition} GROUP BY cause ORDER BY welds DESC, cause LIMIT ?",
        [*chosen.values, limit],
    )


def all_causes(index: RecordIndex) -> list[str]:
    return [row[0] for row in index.rows("SELECT DISTINCT cause FROM causes ORDER BY 1 LIMIT 200")]


def jobs(index: RecordIndex, chosen: Selection) -> list[int]:
    """The one that was welded last comes first."""
    sql = f"SELECT job FROM welds WHERE {chosen.condition} GROUP BY job ORDER BY max(started) DESC"
    return [row[0] for row in index.rows(f"{sql} LIMIT 50", chosen.values)]


def damaged(index: RecordIndex, limit: int) -> list[str]:
    return [
        row[0] for row in index.rows("SELECT fault FROM files WHERE fault != '' LIMIT ?", [limit])
    ]


def is_indexed(index: RecordIndex, folder: str) -> bool:
    return bool(index.rows("SELECT 1 FROM files WHERE folder = ?", [folder]))


def find_weld(index: RecordIndex, sender: str, number: str) -> str | None:
    """The folder of one of the newest welds."""
    index.refresh()
    newest = welds(index, Selection(), 20)
    found = (row for row in newest if (row["sender"], str(row["weld"])) == (sender, number))
    return next((row["folder"] for row in found), None)
