"""The report of one weld."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from weld_monitor.core import pages
from weld_monitor.records.charts import name_and_unit, title_of
from weld_monitor.records.exhibits import exhibits, frames_of
from weld_monitor.records.record import STEP_S, TRACES_FILE, Record, Step, read_steps
from weld_monitor.records.scan_steps import along_seam
from weld_monitor.records.trace_columns import TraceColumns
from weld_monitor.records.weld_plots import WeldPlots

_TEMPLATE = Path(__file__).with_name("weld.html")
# Whole traces end about a step before their weld does.
_MISSING_FROM_S = 1.0


def _read_traces(folder: Path, record: Record) -> tuple[TraceColumns, list[Step], str]:
    """The weld's own steps, those of the scans after it, and a notice if any are lost."""
    traces, scan_steps, damage = TraceColumns(), [], []
    scanners = {scan.sense for scan in record.scans}
    for step in read_steps(folder, on_damage=lambda: damage.append(True)):
        if step.time_s <= record.duration_s + STEP_S:
            for sense in scanners:
                step.senses.pop(sense, None)
            traces.add(step)
        elif not scanners.isdisjoint(step.senses):
            scan_steps.append(step)
    read_s = traces.time_s[-1] if traces.time_s else 0.0
    if not damage and record.duration_s - read_s < _MISSING_FROM_S:
        return traces, scan_steps, ""
    fault = "damaged" if damage else "incomplete" if read_s else "missing"
    shown = f"its plots end at {read_s:.1f} s" if read_s else "it has no plots"
    return traces, scan_steps, f"the file {TRACES_FILE} is {fault}, so {shown}"


def _scan_plots(record: Record, steps: list[Step]) -> WeldPlots:
    traces = TraceColumns()
    for step in steps:
        if 0 <= step.position_mm <= record.length_mm:
            traces.add(step)
    # The map has the scan's coverage only by whole stretches.
    return WeldPlots(record.model_copy(update={"seam_map": ()}), traces)


def _trim_words(trim: str, value: float) -> str:
    name, unit = name_and_unit(trim)
    return f"{name} {value:+.2f} {unit}"


def _decisions(record: Record) -> list[tuple[float, float | None, str, str]]:
    """Each with its time, the torch's place, what was decided, and why."""
    rows: list[tuple[float, float | None, str, str]] = []
    for heard in record.acknowledgements:
        what = "acknowledged" if heard.accepted else "acknowledgement refused"
        who = f"by {heard.by} " if heard.by else ""
        rows.append((heard.time_s, None, what, f"{who}through {heard.source}: {heard.detail}"))
    for command in record.commands:
        trims = [_trim_words(name, value) for name, value in asdict(command.trims).items() if value]
        what = f"{command.action}, latched" if command.latched else command.action
        reasons = [command.reason] if command.reason else []
        if trims:
            reasons.append(f"trims: {', '.join(trims)}")
        rows.append((command.time_s, command.position_mm, what, "; ".join(reasons)))
    return sorted(rows, key=lambda row: row[0])


def render_weld(folder: Path, record: Record, layout: Any = "base.html", **values: Any) -> str:
    """`layout` is the template round it, and `values` are for that."""
    traces, scan_steps, notice = _read_traces(folder, record)
    page, frames = WeldPlots(record, traces), frames_of(folder, record)
    lanes, charts = page.lanes() if record.duration_s else {}, page.charts()
    sections = {sense: page.sections(sense) for sense in charts}
    for scan in record.scans if page.along_seam else ():
        scanned = _scan_plots(record, along_seam(scan_steps, scan))
        lanes |= scanned.lanes()
        charts[scan.sense] = scanned.charts().get(scan.sense, [])
        sections[scan.sense] = scanned.sections(scan.sense)
    losses = [notice] if notice else []
    if lost := len(record.frames) - len(frames):
        losses.append(f"the files of {lost} of its {len(record.frames)} frames are missing")
    return pages.render(
        _TEMPLATE,
        record=record,
        losses=losses,
        page=page,
        lanes=lanes,
        charts=charts,
        sections=sections,
        frames=frames,
        exhibits=exhibits(folder, record, frames),
        decisions=_decisions(record),
        title_of=title_of,
        layout=layout,
        **values,
    )
