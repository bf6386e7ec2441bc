"""Opens the tables that are not text: Excel's .xlsx and LabVIEW's .tdms."""

import csv
import io
import logging
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.log_times import TIME_UNITS
from weld_monitor.recordings.table_header import (
    DATED,
    MAX_TITLE_LINES,
    Column,
    Table,
    count_columns,
    find_layout,
    has_columns,
)

MAX_UNPACKED_BYTES = 512 * 1024**2
_MOST_SHEET_ROWS, _MOST_SHEET_COLUMNS = 1 << 20, 1 << 14  # Excel's own limits
_MOST_SHEET_CELLS = 50_000_000
_log = logging.getLogger(__name__)


@contextmanager
def sheet_as_text(path: Path, columns: Sequence[Column], head_only: bool) -> Iterator[TextIO]:
    """The first sheet that has the columns, as CSV. A long one comes before a summary."""
    import openpyxl

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as text:
        with _damage_refused("an Excel workbook"), path.open("rb") as file:
            if (
                sum(part.file_size for part in zipfile.ZipFile(file).infolist())
                > MAX_UNPACKED_BYTES
            ):
                raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB: save as CSV")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheet = max(book.worksheets, key=lambda one: _merit(_sheet_head(one), columns))
                text.writelines(_sheet_head(sheet) if head_only else _sheet_lines(sheet))
        text.seek(0)
        yield text


def _merit(head: Sequence[str], columns: Sequence[Column]) -> tuple[bool, bool]:
    fits = bool(columns) and has_columns(head, columns)
    return fits, fits and len(head) == MAX_TITLE_LINES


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


def tdms_head(path: Path, columns: Sequence[Column]) -> list[str]:
    with _tdms_channels(path, columns) as (channels, _):
        return _tdms_header(channels)


def read_tdms(path: Path, columns: Sequence[Column]) -> Table:
    """The channels that best fit the columns. A waveform brings its own times."""
    with _tdms_channels(path, columns) as (channels, is_cut):
        layout = find_layout(_tdms_header(channels), columns)
        table = Table(layout)
        used = [channels[place.index] for place in layout.places]
        steps_s = {_step_s(channel) for channel in used} - {0.0}
        rows = min(map(len, used))
        if len(steps_s) > 1 or (rows < max(map(len, used)) and not is_cut):
            names = ", ".join(channel.name for channel in used)
            raise InputError(f"its channels {names} differ in length or rate: export them as CSV")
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
def _tdms_channels(path: Path, columns: Sequence[Column]) -> Iterator[tuple[list[Any], bool]]:
    """Also whether the file is cut short, and so ends within one channel's last block."""
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)
    with _damage_refused("a TDMS file"), path.open("rb") as raw, TdmsFile.open(raw) as file:
        groups = [group.channels() for group in file.groups()]
        if any(len(channel) > path.stat().st_size for channel in chain(*groups)):
            raise InputError("it claims more values than it holds: export it again")
        yield _best_channels(groups, columns), file.file_status.incomplete_final_segment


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
