"""History: the list of welds, its export and trends, and the pages of a weld and a part."""

import asyncio
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import time
from pathlib import Path
from sqlite3 import Row
from typing import Any

from aiohttp import web

from weld_monitor.console.export import csv_pieces
from weld_monitor.console.site import TEMPLATES, Route, Visit, csv_download, html, local_time
from weld_monitor.console.trends import trends
from weld_monitor.core import pages
from weld_monitor.core.errors import InputError
from weld_monitor.records import search
from weld_monitor.records.clips import clips_of
from weld_monitor.records.parts import PART_SUFFIX, PARTS_FOLDER, read_part
from weld_monitor.records.record import file_label, read_record
from weld_monitor.records.reviews import bag_of, has_own_labels, read_reviews
from weld_monitor.records.search import Selection
from weld_monitor.records.weld_page import render_weld

PAGE_ROWS = 50
_MAX_WELDS_OF_PART = 1000
_NAMED_FAULTS = 5


def listing(visit: Visit, chosen: Selection) -> dict[str, Any]:
    """One page of the chosen welds."""
    index, asked = visit.site.index, visit.query.get("page", "")
    total = search.count(index, chosen)
    last_page = max(math.ceil(total / PAGE_ROWS), 1)
    page = min(max(int(asked[:9]), 1), last_page) if asked.isdecimal() else 1
    return {
        "rows": search.welds(index, chosen, PAGE_ROWS, (page - 1) * PAGE_ROWS),
        "total": total,
        "page": page,
        "last_page": last_page,
        "damaged": _damaged(visit),
    }


def _damaged(visit: Visit) -> list[str]:
    return search.damaged(visit.site.index, _NAMED_FAULTS)


def record_folder(visit: Visit) -> Path:
    """Only what the index has found can be opened, whatever path is asked for."""
    index, name = visit.site.index, visit.query.get("record", "")
    index.refresh()
    if not search.is_indexed(index, name):
        raise web.HTTPNotFound(text="There is no such record. It may have been moved away.")
    return index.root / name


def _chosen(visit: Visit, day_starts: time = time()) -> Selection:
    visit.site.index.refresh()
    return search.select(visit.query, visit.site.shifts, day_starts)


def _choices(visit: Visit) -> dict[str, Any]:
    return {"shifts": visit.site.shifts, "findings": search.all_causes(visit.site.index)}


def _welds(visit: Visit) -> web.Response:
    found = listing(visit, _chosen(visit))
    return visit.page("history.html", **found, **_choices(visit), root=visit.site.index.root)


def _trends(visit: Visit) -> web.Response:
    chosen = _chosen(visit, day_starts=visit.site.shifts[0].start)
    found = trends(visit.site.index, chosen, bool(visit.query.get("from")))
    return visit.page("trends.html", trends=found, damaged=_damaged(visit), **_choices(visit))


async def _export(visit: Visit) -> web.StreamResponse:
    index, chosen = visit.site.index, await asyncio.to_thread(_chosen, visit)
    if index.is_scanning:
        raise web.HTTPServiceUnavailable(text="The records are being read. Try again shortly.")
    response = web.StreamResponse(headers=csv_download("welds.csv"))
    await response.prepare(visit.request)
    pieces = csv_pieces(index, chosen)
    with suppress(ConnectionError):  # the download was cancelled
        while piece := await asyncio.to_thread(next, pieces, b""):
            await response.write(piece)
    return response


def _weld(visit: Visit) -> web.Response:
    folder = record_folder(visit)
    record = read_record(folder)
    index, name, reviews = visit.site.index, visit.query["record"], read_reviews(folder)
    # A review that was damaged or mended in place leaves the folder's time as it was.
    if not search.has_review(index, name, reviews.label):
        index.update([name], even_if_unchanged=True)
    bag = bag_of(folder, record)
    defects = [finding for finding in record.findings if not finding.sensor_fault]
    return html(
        render_weld(
            folder,
            record,
            pages.load(TEMPLATES / "weld_layout.html"),
            **visit.values(),
            local_start=local_time(record.started),
            clips=clips_of(folder, record),
            reviews=reviews,
            suspected=next((f for f in defects if f.reaction == "stop"), next(iter(defects), None)),
            known_defects=search.all_causes(index),
            has_bag=bag is not None,
            has_own_labels=bag is not None and has_own_labels(bag),
        )
    )


def _file(visit: Visit) -> web.Response:
    folder, name = record_folder(visit), visit.query.get("name", "")
    record = read_record(folder)
    if name not in (frame.file for frame in record.frames) or not (folder / name).is_file():
        raise web.HTTPNotFound(text="The record has no such file.")
    return web.Response(body=(folder / name).read_bytes(), content_type="image/jpeg")


def _clip(visit: Visit) -> web.StreamResponse:
    folder = record_folder(visit)
    for number, file in clips_of(folder, read_record(folder)).items():
        if str(number) == visit.query.get("finding"):
            return web.FileResponse(file, headers={"Content-Type": "video/webm"})
    raise web.HTTPNotFound(text="That finding has no clip.")


def _part_files(root: Path, serial: str, welds: list[Row]) -> Iterator[Path]:
    """They lie beside a replay's records, and beside the days of live ones."""
    places = {above for weld in welds for above in Path(weld["folder"]).parents[:2]}
    if label := file_label(serial):
        endings: tuple[str, ...] = (f"_{label}{PART_SUFFIX}",)
    else:  # a file's name has none of the serial's letters, but the number of its first weld
        endings = tuple(f"_weld{weld['weld']:04d}{PART_SUFFIX}" for weld in welds)
    for folder in filter(Path.is_dir, (root / place / PARTS_FOLDER for place in places)):
        names = os.listdir(folder)  # noqa: PTH208 - there may be 100,000, and a glob is slow
        yield from (folder / name for name in names if name.endswith(endings))


def _part(visit: Visit) -> web.Response:
    index, serial = visit.site.index, visit.query.get("serial", "")
    index.refresh()
    rows = search.welds(index, Selection().where("part = ?", serial), _MAX_WELDS_OF_PART)
    if not (serial and rows):
        raise web.HTTPNotFound(text="No weld of that part is recorded.")
    parts, faults = [], []
    for file in _part_files(index.root, serial, rows):
        try:
            parts.append(read_part(file))
        except InputError as error:
            faults.append(str(error))
    verdicts = [part for part in parts if part.part == serial]
    return visit.page(
        "part.html",
        serial=serial,
        rows=rows[::-1],
        verdicts=sorted(verdicts, key=lambda part: part.updated, reverse=True),
        damaged_verdicts=faults,
        damaged=_damaged(visit),
    )


ROUTES = (
    Route("GET", "/history", "viewer", _welds),
    Route("GET", "/history/welds.csv", "viewer", _export),
    Route("GET", "/history/weld", "viewer", _weld),
    Route("GET", "/history/file", "viewer", _file),
    Route("GET", "/history/clip", "viewer", _clip),
    Route("GET", "/history/part", "viewer", _part),
    Route("GET", "/trends", "viewer", _trends),
)
