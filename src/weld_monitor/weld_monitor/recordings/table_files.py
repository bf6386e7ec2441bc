"""Opens the tables that are not text: Excel's .xlsx and LabVIEW's .tdms."""

import csv
import io
import logging
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.log_time_unit import TIME_UNITS
from weld_monitor.recordings.table_header import (
    DATED,
    MAX_TITLE_LINES,
    Column,
    Table,
    count_columns,
    find_layout,
    find_titles,
    has_columns,
)

MAX_UNPACKED_BYTES = 512 * 1024**2
_MOST_SHEET_ROWS, _MOST_SHEET_COLUMNS = 1 << 20, 1 << 14  # Excel's own limits
_MOST_SHEET_CELLS = 50_000_000
# A sheet or a channel with no more rows than this holds settings or a summary, and no weld.
_MOST_SUMMARY_ROWS = 10
_log = logging.getLogger(__name__)


@contextmanager
def sheet_as_text(path: Path, columns: Sequence[Column], head_only: bool) -> Iterator[TextIO]:
    """The sheet that has the columns, as CSV. A long one comes before a summary."""
    import openpyxl

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as text:
        with _damage_refused("an Excel workbook"), path.open("rb") as file:
            if (
                sum(part.file_size for part in zipfile.ZipFile(file).infolist())
                > MAX_UNPACKED_BYTES
            ):
                raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB: save as CSV")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                heads = {sheet.title: _sheet_head(sheet) for sheet in book.worksheets}
                name = max(heads, key=lambda name: _merit(heads[name], columns))
                if not head_only:
                    _check_other_sheets(path, name, heads, columns)
                text.writelines(heads[name] if head_only else _sheet_lines(book[name]))
        text.seek(0)
        yield text


def _merit(head: Sequence[str], columns: Sequence[Column]) -> tuple[bool, int]:
    """With no columns to look for, the first sheet that is not empty is the best."""
    if not columns:
        return bool(_filled_rows(head)), 0
    fits = has_columns(head, columns)
    return fits, _filled_rows(head) if fits else 0


def _filled_rows(head: Sequence[str]) -> int:
    return sum(bool(line.strip(',"\n')) for line in head)


def _check_other_sheets(
    path: Path, chosen: str, heads: Mapping[str, list[str]], columns: Sequence[Column]
) -> None:
    """Refuses a second sheet of such rows, and warns of one that may only be a summary."""
    own = heads[chosen]
    for name, head in heads.items():
        fits, rows = _merit(head, columns)
        if name == chosen or not fits:
            continue
        is_long = rows > MAX_TITLE_LINES / 2
        is_alike = bool(columns) and find_titles(head, columns) == find_titles(own, columns)
        is_summary = rows <= _MOST_SUMMARY_ROWS < _filled_rows(own)
        if is_long or (is_alike and not is_summary):
            raise InputError(
                f"the sheets '{chosen}' and '{name}' both have the columns, and only one can be "
                "read: save each as a file of its own"
            )
        _log.warning("%s", printable(f"{path}: the sheet '{chosen}' is read, and not '{name}'"))


def _sheet_head(sheet: Any) -> list[str]:
    return list(islice(_sheet_lines(sheet), MAX_TITLE_LINES))


def _sheet_lines(sheet: Any) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = sheet.iter_rows(values_only=True)
    head = list(islice(rows, MAX_TITLE_LINES))
    width = min(max(map(len, head), default=0), _MOST_SHEET_COLUMNS)
    for number, row in enumerate(chain(head, rows), 1):
        if number > _MOST_SHEET_ROWS or number * width > _MOST_SHEET_CELLS:
            raise InputError(f"its sheet has over {_MOST_SHEET_CELLS:,} cells: save it as CSV")
        yield _line([*map(_cell, row[:width]), *[None] * (width - len(row))])


def _cell(value: Any) -> Any:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(value, datetime):
        return value.isoformat()
    return " ".join(value.splitlines()) if isinstance(value, str) else value


def _line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


class _Channels(NamedTuple):
    chosen: list[Any]
    others: list[Any]
    is_cut: bool  # the file ends within one channel's last block


def tdms_head(path: Path, columns: Sequence[Column]) -> list[str]:
    with _tdms_channels(path, columns) as channels:
        return _tdms_header(channels.chosen)


def read_tdms(path: Path, columns: Sequence[Column]) -> Table:
    """The channels that best fit the columns. A waveform brings its own times."""
    with _tdms_channels(path, columns) as (channels, others, is_cut):
        layout = find_layout(_tdms_header(channels), columns)
        table = Table(layout)
        used = [channels[place.index] for place in layout.places]
        steps_s = {_step_s(channel) for channel in used} - {0.0}
        rows = min(map(len, used))
        if len(steps_s) > 1 or (rows < max(map(len, used)) and not is_cut):
            names = ", ".join(channel.name for channel in used)
            raise InputError(f"its channels {names} differ in length or rate: export them as CSV")
        _check_other_channels(path, used[0], others, columns)
        if is_cut:
            _log.warning("%s", printable(f"{path} is cut short, so its last part is missing"))
        for place, channel in zip(layout.places, used, strict=True):
            name, values = place.column.name, channel[:rows]
            if place.column.text:
                table[name] = values.astype(str).astype(object)
            elif values.dtype.kind == "M":
                table[name] = (values - values[:1]) / np.timedelta64(1, "s")
                table.units[name] = DATED
            elif values.dtype.kind == "O" and place.column.stamps:
                raise InputError(f"its channel {channel.name} is text: export the file as CSV")
            else:
                table[name] = values.astype(float) * place.factor
        for column in columns:
            if column.stamps and column.name not in table and steps_s:
                table[column.name] = np.arange(rows) * min(steps_s)
                table.units[column.name] = "s"
        return table


def _check_other_channels(
    path: Path, used: Any, others: Sequence[Any], columns: Sequence[Column]
) -> None:
    """Refuses a second group of such readings, and warns of any other reading that is left out."""
    for channel in others:
        header = _tdms_header([channel])
        if len(channel) <= 1 or not count_columns(header, columns):
            continue
        is_summary = len(channel) <= _MOST_SUMMARY_ROWS < len(used)
        if has_columns(header, columns) and not is_summary:
            raise InputError(
                f"the groups '{used.group_name}' and '{channel.group_name}' both have readings, "
                "and only one can be read: export each as a file of its own"
            )
        left_out = f"{path}: '{channel.name}' of the group '{channel.group_name}' is not read"
        _log.warning("%s", printable(f"{left_out}: to use it, export that group as a file"))


def _step_s(channel: Any) -> float:
    """Zero for a channel that is no waveform."""
    unit = channel.properties.get("wf_xunit_string")
    return float(channel.properties.get("wf_increment") or 0) * TIME_UNITS.get(unit, 1)


def _best_channels(groups: list[list[Any]], columns: Sequence[Column]) -> list[Any]:
    """The first group with the most columns, unless channels of one length have more."""
    everything = list(chain(*groups))
    by_length: dict[int, list[Any]] = {}
    for channel in everything:
        by_length.setdefault(len(channel), []).append(channel)

    def merit(channels: list[Any]) -> tuple[bool, int]:
        is_series = any(len(channel) > 1 for channel in channels)  # and no list of settings
        return is_series, count_columns(_tdms_header(channels), columns)

    choices = [*groups, *by_length.values()]
    fitting = [one for one in choices if has_columns(_tdms_header(one), columns)]
    return max(fitting, key=merit, default=everything)


@contextmanager
def _tdms_channels(path: Path, columns: Sequence[Column]) -> Iterator[_Channels]:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)
    with _damage_refused("a TDMS file"), path.open("rb") as raw, TdmsFile.open(raw) as file:
        groups = [group.channels() for group in file.groups()]
        if any(len(channel) > path.stat().st_size for channel in chain(*groups)):
            raise InputError("it claims more values than it holds: export it again")
        chosen = _best_channels(groups, columns)
        chosen_paths = {channel.path for channel in chosen}
        others = [channel for channel in chain(*groups) if channel.path not in chosen_paths]
        yield _Channels(chosen, others, file.file_status.incomplete_final_segment)


def _tdms_header(channels: Sequence[Any]) -> list[str]:
    titles = []
    for channel in channels:
        unit = channel.properties.get("unit_string")
        has_unit = channel.name.endswith((")", "]"))
        titles.append(f"{channel.name} ({unit})" if unit and not has_unit else channel.name)
    return [_line([_cell(title).replace("\0", " ") for title in titles])]


@contextmanager
def _damage_refused(kind: str) -> Iterator[None]:
    """Both libraries meet damage with errors of every type, and warn of what we do not read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error)[:80]
        raise InputError(
            f"it does not open as {kind} ({cause}): save it again, or as CSV"
        ) from None
