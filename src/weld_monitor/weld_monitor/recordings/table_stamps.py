"""Turns date stamps, times of day and `36:51.1` into seconds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_cells import Cells
from weld_monitor.recordings.table_header import DATED, MINUTES_AND_SECONDS, TIME_OF_DAY

# Arrow's strptime reads no fraction of a second, so it gets only the date.
_STAMP = (
    r"(?i)^'?(?:(?P<date>[^:]*[^:\s,])[\sT_,]+)??(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):"
    r"(?P<seconds>[0-6]?\d(?:[.,:]\d+)?)\s*(?P<half>[AP]M)?\s*"
    r"(?:Z|UTC|GMT)?(?:(?P<zone_hours>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?$"
)
# Other spellings, and how each is brought to that form.
_DAY, _CLOCK = r"20[1-4]\d[01]\d[0-3]\d", r"([0-2]\d)([0-5]\d)([0-5]\d)"
_RESPELLINGS = (
    (r"^(?:L?DT|L?TOD)#", ""),  # IEC 61131-3
    (r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*[ ,.]+", ""),
    (r"\s[A-Z]{1,3}[A-Z]T\b", ""),  # a zone's name
    (r"(\d{4})年(\d+)月(\d+)日\s*", r"\1-\2-\3 "),
    (rf"^({_DAY})[T_ -]{_CLOCK}", r"\1 \2:\3:\4"),
    (rf"^({_DAY}){_CLOCK}(?:[.,](\d+)|(\d{{3}}))?$", r"\1 \2:\3:\4.\5\60"),
    (r"^(\d+[-./]\d+[-./]\d+)[T_ -](\d\d?)[-.:](\d\d)[-.:](\d\d)", r"\1 \2:\3:\4"),
    (r"^([^:]*\s)?(\d+:\d\d:[\d.,]+(?: [AP]M)?)\s+(\d[\d./-]{3,})$", r"\1\3 \2"),  # date last
)
_DATES = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y", "%Y%m%d")
_DAY_S = 86_400


def are_stamps(cells: Cells) -> bool:
    first = _respelt(cells.texts[:10])
    return bool(pc.any(pc.match_substring_regex(first, r"\d:\d")).as_py())


def _respelt(texts: pa.Array) -> pa.Array:
    for spelling, usual in _RESPELLINGS:
        if pc.any(pc.match_substring_regex(texts[:1], spelling)).as_py():
            texts = pc.replace_substring_regex(texts, spelling, usual)
    return texts


class Stamps:
    """Reads one column, block by block. Its dates come last, as all of them settle their order."""

    def __init__(self) -> None:
        self.form = ""
        self._rows = 0
        self._dates: list[str] = []
        self._first_rows: list[int] = []

    def read(self, cells: Cells) -> np.ndarray:
        """Seconds since midnight."""
        if not len(cells.texts):
            return np.empty(0)
        fields = pc.extract_regex(_respelt(cells.texts), _STAMP)
        dated, has_hours = _given(fields, "date"), _given(fields, "hours")
        if not self.form:
            self.form = DATED if dated[0] else TIME_OF_DAY if has_hours[0] else MINUTES_AND_SECONDS
        wrong = ~fields.is_valid().to_numpy(zero_copy_only=False)
        wrong |= (dated != (self.form == DATED)) | (dated & ~has_hours)
        if wrong.any():
            problem = "is no time with seconds, in one form for all rows: write it as 10:05:00.25"
            raise cells.refusal(int(wrong.argmax()), problem)
        if self.form == MINUTES_AND_SECONDS and has_hours.any():
            self.form = TIME_OF_DAY  # a stopwatch that has passed its first hour
        self._note_dates(fields.field("date"))
        hours, zone = _number(fields, "hours"), _number(fields, "zone_hours")
        afternoon = pc.starts_with(fields.field("half"), "p", ignore_case=True)
        hours = np.where(_given(fields, "half"), hours % 12 + np.where(afternoon, 12, 0), hours)
        minutes = _number(fields, "minutes") - np.copysign(_number(fields, "zone_minutes"), zone)
        return (hours - zone) * 3600 + minutes * 60 + _number(fields, "seconds")

    def add_dates(self, seconds: np.ndarray) -> None:
        """Makes the seconds count from the first date's midnight."""
        if len(self._dates) > 1:
            days = np.split(seconds, self._first_rows[1:])
            for day, midnight_s in zip(days, _midnights_s(self._dates), strict=True):
                day += midnight_s

    def _note_dates(self, dates: pa.Array) -> None:
        runs = pc.run_end_encode(dates)
        starts = [0, *runs.run_ends.to_pylist()]
        for date, start in zip(runs.values.to_pylist(), starts, strict=False):
            if self._dates[-1:] != [date]:
                self._dates.append(date)
                self._first_rows.append(self._rows + start)
        self._rows += len(dates)


def _given(fields: pa.StructArray, name: str) -> np.ndarray:
    return pc.binary_length(fields.field(name)).to_numpy() > 0


def _number(fields: pa.StructArray, name: str) -> np.ndarray:
    given = _given(fields, name)
    digits = pc.replace_substring(pc.replace_substring(fields.field(name), ",", "."), ":", ".")
    return pc.if_else(given, digits, "0").cast(pa.float64()).to_numpy()


def _midnights_s(dates: list[str]) -> np.ndarray:
    """Where 01/02 may be either of two days, the order holds in which the days follow on."""
    dashed = pc.replace_substring_regex(pa.array(dates), r"[./, ]+", "-")
    readings = set()
    for form in _DATES:
        midnights = pc.strptime(dashed, form, "s", error_is_null=True)
        if not midnights.null_count:
            seconds = midnights.cast(pa.int64()).to_numpy()
            readings.add(tuple(seconds - seconds[0]))
    if len(readings) > 1:
        readings = {one for one in readings if np.abs(np.diff(one)).max() <= _DAY_S}
    if len(readings) != 1:
        raise InputError(
            f"the dates '{dates[0][:40]}' and '{dates[1][:40]}' are unclear: "
            "write them as 2024-01-31"
        )
    return np.array(readings.pop())
