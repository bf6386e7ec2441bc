"""Plots of one profile with its dimensions, and of a seam with its findings."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.survey import Stretch

_LISTED = {
    "width_mm": "width {:.2f} mm",
    "height_mm": "height {:.2f} mm",
    "area_mm2": "area {:.2f} mm²",
    "layer_height_mm": "layer {:.2f} mm",
    "left_leg_mm": "left leg {:.2f} mm",
    "right_leg_mm": "right leg {:.2f} mm",
    "throat_mm": "throat {:.2f} mm",
    "convexity_mm": "convexity {:.2f} mm",
    "left_toe_angle_deg": "left toe {:.0f}°",
    "right_toe_angle_deg": "right toe {:.0f}°",
    "undercut_mm": "undercut {:.2f} mm",
    "underfill_mm": "underfill {:.2f} mm",
    "misalignment_mm": "misalignment {:.2f} mm",
    "floor_mm": "floor {:.2f} mm",
    "quality": "quality {:.2f}",
}
_ALONG = {"width_mm": "width, mm", "height_mm": "height, mm", "area_mm2": "area, mm²"}
_COLOURS = {"start": "tab:green", "stop": "tab:green", "not measured": "tab:gray"}


def _draw_section(axes: Axes, profile: Profile, bead: BeadGeometry, z_down: bool) -> None:
    shown = np.ones(len(profile.x), bool)
    if bead.valid:
        reach = 1.3 * max(bead.width_mm, bead.height_mm)
        shown = np.hypot(profile.x - bead.root_x_mm, profile.z - bead.root_z_mm) < reach
        toes_x, toes_z = (
            (bead.left_toe_x_mm, bead.right_toe_x_mm),
            (bead.left_toe_z_mm, bead.right_toe_z_mm),
        )
        axes.plot(toes_x, toes_z, "o-", color="tab:red", markersize=4, label="width")
        rise = (bead.root_x_mm, bead.crown_x_mm), (bead.root_z_mm, bead.crown_z_mm)
        axes.plot(*rise, "o-", color="tab:green", markersize=4, label="height")
        axes.legend(loc="upper left")
    axes.plot(profile.x[shown], profile.z[shown], ".", markersize=2.5, zorder=1)
    values = ((text, getattr(bead, name)) for name, text in _LISTED.items())
    listing = "\n".join(text.format(value) for text, value in values if np.isfinite(value))
    axes.text(1.02, 1, listing, transform=axes.transAxes, verticalalignment="top")
    axes.set(xlabel="x, mm", ylabel="z, mm")
    axes.set_aspect("equal", adjustable="datalim")
    if z_down:
        axes.invert_yaxis()


def plot_measurements(
    title: str,
    profile: Profile,
    bead: BeadGeometry,
    z_down: bool,
    beads: Sequence[BeadGeometry],
    positions_mm: np.ndarray | None,
    stretches: Sequence[Stretch],
) -> Figure:
    """One section, and under it the whole seam if there is more than one profile."""
    rows = len(_ALONG) if len(beads) > 1 else 0
    figure = Figure(figsize=(10, 4.5 + 1.6 * rows), layout="constrained")
    grid = figure.subplots(1 + rows, squeeze=False, height_ratios=[2.6] + [1] * rows)
    section, *along = grid[:, 0]
    section.set_title(
        title if bead.valid else f"{title}: {bead.reason}", parse_math=False, wrap=True
    )
    _draw_section(section, profile, bead, z_down)
    places = np.arange(len(beads)) if positions_mm is None else positions_mm
    names = list(dict.fromkeys(stretch.finding for stretch in stretches))
    for axes, (field, label) in zip(along, _ALONG.items(), strict=False):
        axes.plot(places, [getattr(each, field) for each in beads], ".-", markersize=2, linewidth=1)
        axes.set(ylabel=label, xlim=(places[0], places[-1]))
    if not along:
        return figure
    along[-1].set_xlabel("profile, from 0" if positions_mm is None else "along the seam, mm")
    # One lane for each kind of finding, as they overlap.
    lanes = along[-1].twinx()
    lanes.set(
        ylim=(len(names) - 0.5, -0.5) if names else (0, 1),
        yticks=range(len(names)),
        yticklabels=names,
    )
    for lane, name in enumerate(names):
        spans = [(s.start_mm, s.end_mm - s.start_mm) for s in stretches if s.finding == name]
        lanes.broken_barh(
            spans, (lane - 0.4, 0.8), color=_COLOURS.get(name, "tab:red"), alpha=0.3, linewidth=2
        )
    return figure
