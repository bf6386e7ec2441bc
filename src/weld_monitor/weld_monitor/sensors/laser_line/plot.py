"""A picture of a calibration: what was found in the frames, and how well it fits one plane."""

import numpy as np
from matplotlib.figure import Figure

from weld_monitor.core.text import printable
from weld_monitor.sensors.laser_line.calibrate import Fit

_MOST_NAMED = 12


def plot_fit(fit: Fit) -> Figure:
    figure = Figure((13, 5), layout="constrained")
    found, misses = figure.subplots(1, 2)
    for index, each in enumerate(fit.views):
        style = {"color": f"C{index % 10}", "linestyle": "", "marker": "."}
        found.plot(*each.view.corners.T, markersize=4, **style)  # type: ignore[arg-type]
        if plane := fit.left_out.get(each.view.name):
            found.plot(*each.line.T, markersize=1, **style)  # type: ignore[arg-type]
            along = np.linalg.norm(each.line_mm - each.line_mm[0], axis=1)
            name = printable(each.view.name[-30:]).replace("$", r"\$")
            misses.plot(along, plane.misses_mm(each.line_mm), color=style["color"], label=name)
    camera = fit.rig.camera
    found.set(xlim=(0, camera.width), ylim=(camera.height, 0), aspect="equal")
    found.set(title="Corners and lines that were used", xlabel="column", ylabel="row")
    misses.axhline(0, color="black", linewidth=0.5)
    misses.set(title="Each line, from the plane of the other frames")
    misses.set(xlabel="along the line (mm)", ylabel="off the plane (mm)")
    if len(fit.left_out) <= _MOST_NAMED:
        figure.legend(loc="outside right upper", fontsize="small")
    return figure
