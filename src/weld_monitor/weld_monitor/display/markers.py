"""The seam and the status as RViz markers, at ten times life size so that RViz's defaults fit."""

import math
import textwrap

import numpy as np

from weld_monitor.core.decisions import Action, WeldCommand, WeldSummary
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.display.colours import AMBER, GREEN, RED, Colour, colour_of, stretches
from weld_monitor.display.path_markers import Marker, path_markers
from weld_monitor.samples import Header

FIXED_FRAME = "weld_monitor"
SEAM_FRAME = "weld_seam"
_METRES_A_MM = 0.01
_BEAD_WIDTH_MM, _BEAD_HEIGHT_MM = 8.0, 3.0
_CUBE, _CYLINDER, _TEXT = 1, 3, 9
_DELETE_ALL = 3
_STEEL = (0.3, 0.32, 0.35)
_ACTION_COLOURS = {Action.CONTINUE: GREEN, Action.ADJUST: AMBER, Action.STOP: RED}
# A cylinder stands along z; this quarter turn about y lays it along the seam.
_LYING = {"y": math.sqrt(0.5), "w": math.sqrt(0.5)}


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


def scene(command: WeldCommand, summary: WeldSummary | None, path: TorchPath) -> list[Marker]:
    """The seam has the shape of the torch's path if that is known, and is straight if not."""
    lines = [command.action.name, *textwrap.wrap(command.reason, 60)[:4]]
    if summary and summary.length_assumed:
        lines.append("lengths are assumed")
    status = _label((40, 0, 32), 3, _ACTION_COLOURS[command.action], "\n".join(lines))
    if summary and path.frame:
        origin_mm = np.subtract(path.points_mm[0], (0, 0, _BEAD_HEIGHT_MM))
        seam = path_markers(path, summary, SEAM_FRAME, origin_mm, _METRES_A_MM)
    else:
        seam = _straight_seam(command, summary)
    return _numbered([status, *seam], SEAM_FRAME)


def scene_on_robot(summary: WeldSummary, path: TorchPath) -> list[Marker]:
    """At life size in the robot's frame, for an RViz that shows the cell."""
    return _numbered(path_markers(path, summary, path.frame, np.zeros(3), 0.001), path.frame)


def _straight_seam(command: WeldCommand, summary: WeldSummary | None) -> list[Marker]:
    length_mm = max(command.position_mm, summary.length_mm if summary else 0.0)
    plate_mm = max(length_mm, 80.0)
    markers = [_marker(_CUBE, (plate_mm / 2, 0, -_BEAD_HEIGHT_MM), (plate_mm + 20, 50, 6), _STEEL)]
    if summary:
        for start, end, colour in stretches(summary, length_mm):
            size = (2 * _BEAD_HEIGHT_MM, _BEAD_WIDTH_MM, end - start)
            markers.append(_marker(_CYLINDER, ((start + end) / 2, 0, 0), size, colour))
        markers += [
            _label((f.start_mm, 0, 8 + 3 * (index % 4)), 2, colour_of([f]), f.cause)
            for index, f in enumerate(summary.findings)
        ]
    return markers


def _numbered(markers: list[Marker], frame: str) -> list[Marker]:
    numbered = [{**marker, "ns": "weld", "id": index} for index, marker in enumerate(markers, 1)]
    return [{"header": Header(0, frame), "action": _DELETE_ALL}, *numbered]
