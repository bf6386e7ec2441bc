"""Questions to the index of records. Days and shifts are in this machine's local time."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.records.index import UNUSUAL, RecordIndex
from weld_monitor.records.reviews import UNREADABLE

_LONGEST_TEXT = 200
_WHOLE = "welds JOIN files USING (id) JOIN details USING (id)"
# An unfinished record was cut short, unless it is the newest: that weld may be under way.
_IS_OVER = "finished OR stopped OR started < (SELECT max(started) FROM welds)"
_IS_DOUBTFUL = f"review = '' AND (stopped OR result != 'ok') AND ({_IS_OVER})"


@dataclass(frozen=True)
class Shift:
    start: time
    end: time

    @property
    def name(self) -> str:
        return f"{self.start:%H:%M}–{self.end:%H:%M}"


def minute_of(at: time) -> int:
    return 60 * at.hour + at.minute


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


TO_REVIEW = Selection().where(f"{_IS_DOUBTFUL} OR review = ?", UNREADABLE)
REVIEWED = Selection().where("review NOT IN ('', ?)", UNREADABLE)


def _stamp_s(text: str, days_later: int, at: time) -> float:
    try:
        day = date.fromisoformat(text) + timedelta(days_later)
        return datetime.combine(day, at).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is no date: give one like 2027-01-15") from None


def _bound_s(given: Mapping[str, str], end: str, day_starts: time) -> float:
    """`from` or `to`. With no time of day, `to` takes in all of its day."""
    if not (text := given.get(f"{end}_time")):
        return _stamp_s(given[end], 1 if end == "to" else 0, day_starts)
    try:
        return _stamp_s(given[end], 0, datetime.strptime(text, "%H:%M").time())
    except ValueError:
        raise InputError(f"'{text}' is no time of day: give one like 14:30") from None


def select(
    filters: Mapping[str, str], shifts: Sequence[Shift], day_starts: time = time()
) -> Selection:
    """By `part`, `from`, `to`, `shift`, `job`, `seam`, `result` and `finding`, where not empty.

    `from_time` and `to_time` narrow the dates. A night shift belongs to the day on which it begins.
    """
    given = {key: text.strip() for key, text in filters.items() if text.strip()}
    if any(len(text) > _LONGEST_TEXT for text in given.values()):
        raise InputError(f"a filter has over {_LONGEST_TEXT} characters: shorten it")
    for bound in ("from", "to"):
        if (at := given.get(f"{bound}_time")) and bound not in given:
            raise InputError(f"the time {at} has no date: give that too")
    chosen = Selection()
    if "shift" in given:
        shift = next((each for each in shifts if each.name == given["shift"]), None)
        if shift is None:
            raise InputError(f"there is no shift '{given['shift']}': choose one from the list")
        start, end = minute_of(shift.start), minute_of(shift.end)
        operator = "AND" if start < end else "OR"
        chosen = chosen.where(f"minute >= ? {operator} minute < ?", start, end)
        day_starts = shift.start
    if "from" in given:
        chosen = chosen.where("started >= ?", _bound_s(given, "from", day_starts))
    if "to" in given:
        chosen = chosen.where("started < ?", _bound_s(given, "to", day_starts))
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
    return _sorted_welds(index, chosen, "started DESC", limit, skip)


def oldest_first(index: RecordIndex, chosen: Selection, limit: int) -> Iterator[list[sqlite3.Row]]:
    """All the chosen welds, `limit` at a time."""
    rest = chosen
    while rows := _sorted_welds(index, rest, "started, id", limit):
        yield rows
        rest = chosen.where("(started, id) > (?, ?)", rows[-1]["started"], rows[-1]["id"])


def _sorted_welds(
    index: RecordIndex, chosen: Selection, order: str, limit: int, skip: int = 0
) -> list[sqlite3.Row]:
    page = f"SELECT id FROM welds WHERE {chosen.condition} ORDER BY {order} LIMIT ? OFFSET ?"
    causes = "SELECT group_concat(cause, ' ') FROM causes WHERE causes.id = welds.id"
    return index.rows(
        f"SELECT *, coalesce(({causes}), '') AS causes FROM {_WHOLE} "
        f"WHERE id IN ({page}) ORDER BY {order}",
        [*chosen.values, limit, skip],
    )


def measures(index: RecordIndex, chosen: Selection) -> list[tuple[str, str]]:
    """The sense and the name of each mean that any of the chosen welds has."""
    examples = f"SELECT min(id) FROM welds WHERE {chosen.condition} GROUP BY measure_set"
    rows = index.rows(f"SELECT means FROM details WHERE id IN ({examples})", chosen.values)
    senses = (sense for row in rows for sense in json.loads(row["means"]).items())
    return list(dict.fromkeys((sense, name) for sense, means in senses for name in means))


def count(index: RecordIndex, chosen: Selection) -> int:
    return index.rows(f"SELECT count(*) FROM welds WHERE {chosen.condition}", chosen.values)[0][0]


@dataclass(frozen=True)
class Tally:
    """Of one working day."""

    day: str
    welds: int
    stops: int = 0
    false_stops: int = 0
    rework: int = 0
    first_not_ok: int = 0  # of the first attempts

    @property
    def first(self) -> int:
        """First attempts, as opposed to rework."""
        return self.welds - self.rework

    @property
    def first_ok(self) -> int:
        return self.first - self.first_not_ok


def by_day(index: RecordIndex, chosen: Selection) -> list[Tally]:
    """Oldest first."""
    # Left to choose, SQLite takes the index of times and then sorts every weld by day.
    counts = index.rows(
        "SELECT day, count(*) FROM welds INDEXED BY welds_by_day "
        f"WHERE {chosen.condition} GROUP BY day ORDER BY day",
        chosen.values,
    )
    rows = index.rows(
        "SELECT day, sum(stopped), sum(stopped AND review = 'good'), sum(repairs != 0), "
        "sum(repairs = 0 AND result != 'ok') FROM welds INDEXED BY unusual_welds "
        f"WHERE ({UNUSUAL}) AND {chosen.condition} GROUP BY day",
        chosen.values,
    )
    unusual = {day: sums for day, *sums in rows}
    return [Tally(day, welds, *unusual.get(day, ())) for day, welds in counts]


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


def has_review(index: RecordIndex, folder: str, label: str) -> bool:
    sql = "SELECT 1 FROM welds JOIN files USING (id) WHERE folder = ? AND review = ?"
    return bool(index.rows(sql, [folder, label]))


def find_weld(index: RecordIndex, sender: str, number: str) -> str | None:
    """The folder of one of the newest welds."""
    index.refresh()
    newest = welds(index, Selection(), 20)
    found = (row for row in newest if (row["sender"], str(row["weld"])) == (sender, number))
    return next((row["folder"] for row in found), None)


def earlier_passes(index: RecordIndex, weld: sqlite3.Row) -> int:
    """How many passes the weld's seam had before it. A repair counts as the pass that it redoes.

    In a cell without serial numbers, the count goes on from part to part.
    """
    rows = index.rows(
        "SELECT weld, repairs FROM welds JOIN details USING (id) "
        "WHERE part = ? AND job = ? AND seam = ? AND sender = ? AND weld <= ? AND started <= ?",
        [weld[key] for key in ("part", "job", "seam", "sender", "weld", "started")],
    )
    repaired_by_weld, first_attempt = dict(map(tuple, rows)), weld["weld"]
    while 0 < repaired_by_weld.get(first_attempt, 0) < first_attempt:
        first_attempt = repaired_by_weld[first_attempt]
    return sum(number < first_attempt and not repairs for number, repairs in rows)
