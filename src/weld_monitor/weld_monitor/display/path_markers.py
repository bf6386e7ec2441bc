"""A weld on the path that the torch took, as RViz markers."""

from typing import Any

import numpy as np

from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.display.colours import Colour, colour_of, stretches
from weld_monitor.samples import Header

_LINE_STRIP, _SPHERE, _TEXT = 4, 2, 9
_LINE_MM, _SPOT_MM, _LETTER_MM, _LABEL_ABOVE_MM = 1.5, 4.0, 3.0, 8.0
_MOST_POINTS = 4000
Marker = dict[str, Any]


def path_markers(
    path: TorchPath, summary: WeldSummary, frame: str, origin_mm: np.ndarray, metres_a_mm: float
) -> list[Marker]:
    """A line for each stretch, and a labelled spot where each finding began."""

    def point(at_mm: Any) -> dict[str, float]:
        return dict(zip("xyz", ((at_mm - origin_mm) * metres_a_mm).tolist(), strict=True))

    def marker(shape: int, size_mm: float, colour: Colour, **rest: Any) -> Marker:
        scale = dict.fromkeys("xyz", size_mm * metres_a_mm)
        if shape == _TEXT:  # x is the width of a space
            scale["x"] /= 3
        colours = {**dict(zip("rgb", colour, strict=True)), "a": 1.0}
        return {"header": Header(0, frame), "type": shape, "scale": scale, "color": colours, **rest}

    markers, step = [], len(path.points_mm) // _MOST_POINTS + 1
    length_mm = summary.length_mm if summary.finished else path.places_mm[-1]
    for start_mm, end_mm, colour in stretches(summary, length_mm):
        first, last = path.index_at(start_mm), path.index_at(end_mm)
        line = [*path.points_mm[first:last:step], path.points_mm[last]]
        if len(line) > 1:
            markers.append(marker(_LINE_STRIP, _LINE_MM, colour, points=list(map(point, line))))
    for finding in summary.findings:
        at_mm, colour = np.array(path.point_at(finding.start_mm)), colour_of([finding])
        above = {"position": point(np.add(at_mm, (0, 0, _LABEL_ABOVE_MM)))}
        markers.append(marker(_SPHERE, _SPOT_MM, colour, pose={"position": point(at_mm)}))
        markers.append(marker(_TEXT, _LETTER_MM, colour, pose=above, text=finding.cause))
    return markers
