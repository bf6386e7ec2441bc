"""Weld records written straight to disk, for what reads many of them."""

from datetime import datetime, timedelta, timezone

from weld_monitor.core.decisions import Finding
from weld_monitor.records.record import RECORD_FILE, Record, Source, folder_name

FIRST = datetime(2027, 1, 15, 8, tzinfo=timezone.utc)


def write_record(root, number, started=None, cause="", width_mm=8.0, **others):
    """With a `cause`, the weld was stopped for it. Returns the record's folder."""
    started = started or FIRST + timedelta(minutes=number)
    findings = (
        [Finding(cause, False, ("vision",), "stop", 28.0, 30.0, 3.0, "seen")] if cause else []
    )
    fields = {
        "started": started,
        "weld": number,
        "job": 7,
        "part": f"P-{number:06d}",
        "seam": "left",
        "shadow": False,
        "finished": True,
        "result": "not_ok" if cause else "ok",
        "reason": cause,
        "duration_s": 8.0,
        "length_mm": 80.0,
        "stop_s": 3.0 if cause else None,
        "stop_mm": 30.0 if cause else None,
        "findings": findings,
        "means": {"bead": {"width_mm": width_mm}},
        "limits": {"bead": {"width_mm": (7.0, 9.0)}},
        "recipe": Source(name="lap", sha256=None),
        "models": {},
        "lag_mm": {},
        "z_down": False,
        "bag": None,
        **dict.fromkeys(("degraded", "commands", "acknowledgements", "frames", "gaps"), ()),
    }
    record = Record(**fields | others)
    folder = root / f"{started:%Y-%m-%d}" / folder_name(started, number, record.part)
    folder.mkdir(parents=True)
    (folder / RECORD_FILE).write_text(record.model_dump_json())
    return folder
