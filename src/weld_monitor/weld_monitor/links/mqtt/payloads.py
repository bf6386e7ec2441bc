"""The JSON messages, which docs/mqtt.md describes. Within a version, keys are only added."""

import json
import math
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from weld_monitor.core.decisions import Finding, PartSummary, WeldCommand, WeldSummary
from weld_monitor.core.plant_results import Result, result_id
from weld_monitor.core.watchdog import is_stand_in

VERSION = 1
_CUT_SHORT = "the monitor ended before it gave a verdict"


@dataclass(frozen=True)
class Letter:
    """A draft is sent only if its `sender` ends before it gives the final one."""

    id: str
    kind: str  # the last level of its topic
    sender: str
    body: str
    is_draft: bool = False


def letters(result: Result, rehearsal: bool) -> list[Letter]:
    if isinstance(result, PartSummary):
        return [_letter("part", result, rehearsal, _part(result))] if result.finished else []
    has_stopped = math.isfinite(result.stop_s)
    stops = [_letter("stop", result, rehearsal, _stop(result))] if has_stopped else []
    if result.finished:
        return [*stops, _letter("weld", result, rehearsal, _weld(result))]
    has_defect = any(f.reaction == "stop" and not f.sensor_fault for f in result.findings)
    doubt = replace(result, result="not_ok" if has_defect else "not_decidable", reason=_CUT_SHORT)
    return [*stops, replace(_letter("weld", result, rehearsal, _weld(doubt)), is_draft=True)]


def _letter(kind: str, result: Result, rehearsal: bool, fields: dict[str, Any]) -> Letter:
    name = result_id(result) + ("/stop" if kind == "stop" else "")
    body = {
        "version": VERSION,
        "type": kind,
        "id": name,
        "time": _time(result.header.stamp_ns),
        "sender": result.sender,
        "rehearsal": rehearsal,
        "shadow": result.shadow,
        "job": result.job,
        "part": result.part,
    }
    return Letter(name, kind, result.sender, _json(body | fields))


def _weld(weld: WeldSummary) -> dict[str, Any]:
    return {
        "weld": weld.weld,
        "seam": weld.seam,
        "finished": weld.finished,
        "result": weld.result,
        "reason": weld.reason,
        "repairs": weld.repairs,
        "duration_s": _number(weld.duration_s),
        "length_mm": _number(weld.length_mm),
        "stop_s": _number(weld.stop_s),
        "stop_mm": _number(weld.stop_mm),
        "findings": [_finding(finding) for finding in weld.findings],
        "degraded": weld.degraded,
        "unseen_mm": {sense: _number(mm) for sense, mm in weld.unseen_mm.items()},
        "scans": [
            {"sense": scan.sense, "direction": scan.direction, "bead_mm": _number(scan.bead_mm)}
            for scan in weld.scans
        ],
        "measures": {name: _number(value) for name, value in weld.measures.items()},
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "cause": finding.cause,
        "sensor_fault": finding.sensor_fault,
        "senses": finding.senses,
        "reaction": finding.reaction,
        "start_mm": _number(finding.start_mm),
        "end_mm": _number(finding.end_mm),
        "detail": finding.detail,
    }


def _stop(weld: WeldSummary) -> dict[str, Any]:
    finding = next((each for each in weld.findings if each.reaction == "stop"), None)
    return {
        "weld": weld.weld,
        "seam": weld.seam,
        "cause": finding.cause if finding else "",
        "reason": finding.detail if finding else weld.reason,
        "stop_s": _number(weld.stop_s),
        "stop_mm": _number(weld.stop_mm),
    }


def _part(part: PartSummary) -> dict[str, Any]:
    return {
        "result": part.result,
        "reason": part.reason,
        "welds": [
            {"weld": weld.weld, "seam": weld.seam, "result": weld.result, "repairs": weld.repairs}
            for weld in part.welds
        ],
        "missing": part.missing,
        "repeated": part.repeated,
    }


def state(command: WeldCommand | None, rehearsal: bool) -> str:
    """Without a command, the monitor is offline. What is not known is left out."""
    body: dict[str, Any] = {
        "version": VERSION,
        "type": "state",
        "online": command is not None,
        "rehearsal": rehearsal,
        "permit": command is not None and command.permit,
        "cause": command.cause if command else "offline",
    }
    if command and not is_stand_in(command):
        body |= {
            "sender": command.sender,
            "shadow": command.shadow,
            "latched": command.latched,
            "phase": command.phase.name.lower(),
            "job": command.job,
            "weld": command.weld,
            "last_weld": command.last_weld,
            "last_verdict": command.last_verdict.name.lower(),
            "last_part": command.last_part,
            "last_part_verdict": command.last_part_verdict.name.lower(),
            "part_verdicts": command.part_verdicts,
        }
    return _json(body)


def _number(value: float) -> float | None:
    return round(value, 3) if math.isfinite(value) else None


def _time(stamp_ns: int) -> str:
    return datetime.fromtimestamp(stamp_ns / 1e9, timezone.utc).isoformat(timespec="milliseconds")


def _json(body: dict[str, Any]) -> str:
    return json.dumps(body, allow_nan=False, separators=(",", ":"))
