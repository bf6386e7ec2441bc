"""Review: the queue of stops and doubtful welds, and what an engineer makes of each."""

import math
from dataclasses import asdict

from aiohttp import web
from pydantic import ValidationError

from weld_monitor.console.history_pages import listing, record_folder
from weld_monitor.console.site import Route, Visit, csv_download, redirect
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.text import snake_case
from weld_monitor.records import search
from weld_monitor.records.record import Record, read_record
from weld_monitor.records.reviews import Review, add_review, bag_of

_MAX_LABELLED = 10_000


def _queue(visit: Visit) -> web.Response:
    visit.site.index.refresh()
    is_done = bool(visit.query.get("done"))
    found = listing(visit, search.REVIEWED if is_done else search.TO_REVIEW)
    return visit.page("review.html", **found, is_done=is_done)


def _stretch_mm(visit: Visit, record: Record) -> tuple[float | None, float | None]:
    texts = [visit.form.get(key, "").strip() for key in ("start_mm", "end_mm")]
    if not any(texts):
        return None, None
    try:
        start_mm, end_mm = map(float, texts)
    except ValueError:
        raise InputError("Give both ends of the stretch in mm, or neither.") from None
    if not 0 <= start_mm <= end_mm <= math.ceil(record.length_mm):
        raise InputError(
            f"The stretch runs from {start_mm:g} to {end_mm:g} mm. Give one that runs forwards, "
            f"within the weld's {record.length_mm:.1f} mm."
        )
    return start_mm, end_mm


def _review(visit: Visit, record: Record) -> Review:
    name = visit.required_name()
    label, start_mm, end_mm = GOOD, None, None
    if visit.form.get("verdict") != GOOD:
        label = snake_case(visit.form.get("defect", ""))
        if label in ("", GOOD):
            raise InputError("Name the defect, such as porosity.")
        start_mm, end_mm = _stretch_mm(visit, record)
    note = visit.form.get("note", "").strip()
    try:
        return Review(by=name, label=label, start_mm=start_mm, end_mm=end_mm, note=note)
    except ValidationError as error:
        raise InputError(f"{first_fault(error)}. Go back and correct it.") from None


def _add(visit: Visit) -> web.Response:
    folder = record_folder(visit)
    record = read_record(folder)
    try:
        add_review(folder, record, _review(visit, record))
    finally:
        visit.site.index.update([visit.query["record"]], even_if_unchanged=True)
    return redirect("/review?saved=1")


def _labels(visit: Visit) -> web.Response:
    """One label file for all reviewed welds that still have their bags."""
    from weld_monitor.recordings.labels import spans_of
    from weld_monitor.recordings.tables import csv_bytes

    index = visit.site.index
    index.refresh()
    rows = search.welds(index, search.REVIEWED.where("has_bag"), _MAX_LABELLED)
    folders = (index.root / row["folder"] for row in rows)
    bags = filter(None, (bag_of(folder, read_record(folder)) for folder in folders))
    spans = [asdict(span) for own in spans_of(bags).values() for span in own]
    if not spans:
        raise web.HTTPNotFound(text="No reviewed weld has a recording. Set records.bags to true.")
    return web.Response(body=csv_bytes(spans), headers=csv_download("labels.csv"))


ROUTES = (
    Route("GET", "/review/labels.csv", "viewer", _labels),
    Route("GET", "/review", "viewer", _queue),
    Route("POST", "/review", "engineer", _add),
)
