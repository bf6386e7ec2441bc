"""The seam and the status as RViz markers, at ten times life size so that RViz's defaults fit."""

import math
import textwrap
from itertools import pairwise
from typing import Any

from weld_monitor.core.decisions import Action, Finding, WeldCommand, WeldSummary
from weld_monitor.samples import Header

FIXED_FRAME = "weld_monitor"
SEAM_FRAME = "weld_seam"
_METRES_A_MM = 0.01
_BEAD_WIDTH_MM, _BEAD_HEIGHT_MM = 8.0, 3.0
_CUBE, _CYLINDER, _TEXT = 1, 3, 9
_DELETE_ALL = 3
GREEN, AMBER, RED = (0.15, 0.65, 0.3), (0.95, 0.65, 0.1), (0.85, 0.15, 0.15)
BLUE, GREY, _STEEL = (0.25, 0.5, 0.9), (0.6, 0.6, 0.6), (0.3, 0.32, 0.35)
_ACTION_COLOURS = {Action.CONTINUE: GREEN, Action.ADJUST: AMBER, Action.STOP: RED}
# A cylinder stands along z; this quarter turn about y lays it along the seam.
_LYING = {"y": math.sqrt(0.5), "w": math.sqrt(0.5)}

Colour = tuple[float, float, float]
Marker = dict[str, Any]


def _metres(millimetres: tuple[float, float, float]) -> dict[str, float]:
    return {axis: value * _METRES_A_MM for axis, value in zip("xyz", millimetres, strict=True)}


def _marker(
    shape: int,
    at_mm: tuple[float, float, float],
    size_mm: tuple[float, float, float],
    colour: Colour,
    text: str = "",
) -> Marker:
    return {
        "header": Header(0, SEAM_FRAME),
        "type": shape,
        "pose": {
            "position": _metres(at_mm),
            "orientation": _LYING if shape == _CYLINDER else {"w": 1.0},
        },
        "scale": _metres(size_mm),
        "color": {**dict(zip("rgb", colour, strict=True)), "a": 1.0},
        "text": text,
    }


def _label(
    at_mm: tuple[float, float, float], height_mm: float, colour: Colour, text: str
) -> Marker:
    # For text, RViz reads x as the width of a space, and z as the height of a letter.
    return _marker(_TEXT, at_mm, (height_mm / 3, 0, height_mm), colour, text)


def _colour(findings: list[Finding], clean: Colour) -> Colour:
    defects = [finding for finding in findings if not finding.sensor_fault]
    if defects:
        return RED if any(finding.reaction == "stop" for finding in defects) else AMBER
    return GREY if findings else clean


def scene(command: WeldCommand, summary: WeldSummary | None) -> list[Marker]:
    """A stretch with no finding is blue while welding, and green only once the weld is ok."""
    length_mm = max(command.position_mm, summary.length_mm if summary else 0.0)
    plate_mm = max(length_mm, 80.0)
    status = "\n".join([command.action.name, *textwrap.wrap(command.reason, 60)[:4]])
    markers = [
        _marker(_CUBE, (plate_mm / 2, 0, -_BEAD_HEIGHT_MM), (plate_mm + 20, 50, 6), _STEEL),
        _label((40, 0, 32), 3, _ACTION_COLOURS[command.action], status),
    ]
    if summary:
        clean = BLUE if not summary.finished else GREEN if summary.result == "ok" else GREY
        spans = [(f.start_mm - 0.5, f.end_mm + 0.5, f) for f in summary.findings]
        inner = (edge for span in spans for edge in span[:2] if 0 < edge < length_mm)
        for start, end in pairwise(sorted({0.0, length_mm, *inner})):
            middle = (start + end) / 2
            colour = _colour([f for a, b, f in spans if a <= middle <= b], clean)
            size = (2 * _BEAD_HEIGHT_MM, _BEAD_WIDTH_MM, end - start)
            markers.append(_marker(_CYLINDER, (middle, 0, 0), size, colour))
        markers += [
            _label((f.start_mm, 0, 8 + 3 * (index % 4)), 2, _colour([f], clean), f.cause)
            for index, f in enumerate(summary.findings)
        ]
    numbered = [{**marker, "ns": "weld", "id": index} for index, marker in enumerate(markers, 1)]
    return [{"header": Header(0, SEAM_FRAME), "action": _DELETE_ALL}, *numbered]
