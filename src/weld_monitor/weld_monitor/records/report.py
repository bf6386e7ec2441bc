"""Writes a report for each record under a folder, an index with trends, and CSV files."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from weld_monitor.core import pages, paths
from weld_monitor.core.decisions import Finding
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable
from weld_monitor.recordings.tables import write_csv
from weld_monitor.records.charts import Chart, Point, chart, title_of
from weld_monitor.records.parts import part_files, read_part
from weld_monitor.records.record import RECORD_FILE, Record, read_record
from weld_monitor.records.weld_page import render_weld

REPORT_FILE = "report.html"
INDEX_FILE = "index.html"
WELDS_FILE = "welds.csv"
FINDINGS_FILE = "findings.csv"
PARTS_FILE = "parts.csv"
_TEMPLATE = Path(__file__).with_name("index.html")
_MARK = "<!-- weld report -->"
_RESULTS = ("ok", "not_decidable", "not_ok")
_LISTED_WELDS, _LISTED_DAYS, _TRENDED_RECIPES = 2000, 31, 8
TRENDED_MEASURES = (
    *("width_mm", "height_mm", "area_mm2", "current_a", "voltage_v", "heat_input_kj_mm"),
    *("level_db", "short_circuit_hz", "anomaly_score", "offset_px", "width_px", "continuity"),
)
_log = logging.getLogger(__name__)

Row = dict[str, Any]


def _record_folders(root: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(root):
        inner.sort()
        if RECORD_FILE in files:
            inner.clear()
            yield Path(folder)


def write_report(folder: Path) -> Record:
    """Brings the report in one record's folder up to date."""
    # A report carries its record's time, so a record that changes meanwhile is not missed.
    changed_ns = (folder / RECORD_FILE).stat().st_mtime_ns
    record, report = read_record(folder), folder / REPORT_FILE
    if not report.exists() or report.stat().st_mtime_ns != changed_ns:
        paths.write_atomically(report, render_weld(folder, record).encode())
        os.utime(report, ns=(changed_ns, changed_ns))
    return record


def _identity(record: Record, report: str) -> Row:
    started = f"{record.started:%Y-%m-%d %H:%M:%S}"
    names = {name: getattr(record, name) for name in ("weld", "job", "part", "seam")}
    return {"started_utc": started, **names, "report": report}


def _row(record: Record, report: str) -> Row:
    copied = (
        "result",
        "reason",
        "finished",
        "shadow",
        "duration_s",
        "length_mm",
        "length_assumed",
        "stop_s",
        "stop_mm",
        "repairs",
    )
    means = record.means.items()
    return {
        **_identity(record, report),
        **{name: getattr(record, name) for name in copied},
        "causes": " ".join(dict.fromkeys(finding.cause for finding in record.findings)),
        "degraded": " ".join(record.degraded),
        "acknowledged": any(heard.accepted for heard in record.acknowledgements),
        "recipe": record.recipe.name,
        "recipe_sha256": record.recipe.sha256,
        **{f"{sense}.{name}": x for sense, measures in means for name, x in measures.items()},
    }


def _finding_row(record: Record, finding: Finding) -> Row:
    row = asdict(finding) | {"senses": " ".join(finding.senses)}
    for end in ("start", "end"):
        point = row.pop(f"{end}_xyz_mm") or (None, None, None)
        row |= {f"{end}_{axis}_mm": mm for axis, mm in zip("xyz", point, strict=False)}
    return row | {"robot_frame": record.robot_frame, "length_assumed": record.length_assumed}


def _part_row(root: Path, path: Path) -> Row:
    part = read_part(path)
    beside = path.parents[1].relative_to(root)
    return {
        "updated_utc": f"{part.updated:%Y-%m-%d %H:%M:%S}",
        **part.model_dump(include={"part", "job", "result", "reason", "finished", "shadow"}),
        "welds": " ".join(str(weld.weld) for weld in part.welds),
        "missing": "; ".join(part.missing),
        "repeated": "; ".join(part.repeated),
        "record": path.relative_to(root).as_posix(),
        "reports": [
            (weld, weld.record and (beside / weld.record / REPORT_FILE).as_posix())
            for weld in part.welds
        ],
    }


def _part_rows(root: Path, unreadable: list[str]) -> list[Row]:
    rows = []
    for path in part_files(root):
        try:
            rows.append(_part_row(root, path))
        except (InputError, OSError) as error:
            _log.warning("%s", printable(str(error)))
            unreadable.append(str(error))
    return sorted(rows, key=lambda row: row["updated_utc"])


def _tally(rows: Sequence[Row]) -> Row:
    results = Counter(row["result"] for row in rows)
    stops = sum(row["stop_s"] is not None for row in rows)
    return {"welds": len(rows), "stops": stops, **{name: results[name] for name in _RESULTS}}


def _trends(rows: Sequence[Row]) -> dict[str, list[Chart]]:
    """By recipe, as one job's bead is no guide to another's."""
    numbered = list(enumerate(rows, 1))[-_LISTED_WELDS:]
    usual = Counter(row["recipe"] for _, row in numbered).most_common(_TRENDED_RECIPES)
    trends: dict[str, list[Chart]] = {recipe: [] for recipe, _ in usual}
    columns = dict.fromkeys(key for _, row in numbered for key in row if "." in key)
    keys = sorted(key for key in columns if key.partition(".")[2] in TRENDED_MEASURES)
    for recipe, charts in trends.items():
        for key in keys:
            lines: dict[str, list[Point]] = {result: [] for result in _RESULTS}
            for number, row in numbered:
                if row["recipe"] == recipe and key in row:
                    lines[row["result"]].append((number, row[key]))
            if sum(map(len, lines.values())) > 1:
                span = numbered[0][0] - 0.5, numbered[-1][0] + 0.5
                charts.append(chart(title_of(key.replace(".", " ")), "No.", lines, span))
    return trends


def _render_index(rows: Sequence[Row], parts: Sequence[Row], unreadable: Sequence[str]) -> str:
    by_day = defaultdict(list)
    for row in rows:
        by_day[row["started_utc"][:10]].append(row)
    return pages.render(
        _TEMPLATE,
        mark=_MARK,
        results=_RESULTS,
        total=_tally(rows),
        days=[(day, _tally(by_day[day])) for day in sorted(by_day, reverse=True)[:_LISTED_DAYS]],
        causes=Counter(cause for row in rows for cause in row["causes"].split()).most_common(20),
        trends=_trends(rows),
        rows=rows[: -_LISTED_WELDS - 1 : -1],
        # Replays have a folder for each bag; a live cell's folders only repeat the day.
        shows_folders=any(
            row["report"].split("/")[:-2] not in ([], [row["started_utc"][:10]]) for row in rows
        ),
        parts=parts[: -_LISTED_WELDS - 1 : -1],
        part_results=Counter(part["result"] for part in parts),
        unreadable=unreadable,
    )


def _refuse_to_overwrite(root: Path) -> None:
    index = root / INDEX_FILE
    if index.exists() and _MARK.encode() in index.read_bytes():
        return
    for path in (index, root / WELDS_FILE, root / FINDINGS_FILE, root / PARTS_FILE):
        if path.exists():
            raise InputError(f"{path} was not written by 'weld report'; move it away")


def write_reports(folder: str | Path) -> Path:
    """Renders only what is new or has changed, and returns the path of the index."""
    root = Path(folder)
    folders = list(_record_folders(root))
    if not folders:
        raise InputError(
            f"no weld records under {root}; give the folder that a live run or "
            "'weld replay -o' wrote them to"
        )
    _refuse_to_overwrite(root)
    rows, findings, unreadable = [], [], []
    for each in progress(folders, "reporting"):
        try:
            record = write_report(each)
        except (InputError, OSError) as error:
            _log.warning("%s", printable(str(error)))
            unreadable.append(str(error))
            continue
        report = (each / REPORT_FILE).relative_to(root).as_posix()
        rows.append(_row(record, report))
        for finding in record.findings:
            findings.append({**_identity(record, report), **_finding_row(record, finding)})
    rows.sort(key=lambda row: row["started_utc"])
    parts = _part_rows(root, unreadable)
    paths.write_atomically(root / INDEX_FILE, _render_index(rows, parts, unreadable).encode())
    if parts:
        without_links = ({k: v for k, v in part.items() if k != "reports"} for part in parts)
        write_csv(root / PARTS_FILE, without_links)
    write_csv(root / WELDS_FILE, rows)
    write_csv(root / FINDINGS_FILE, sorted(findings, key=lambda row: row["started_utc"]))
    return root / INDEX_FILE
