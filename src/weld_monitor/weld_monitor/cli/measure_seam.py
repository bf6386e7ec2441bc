"""weld measure --seam and --plot: the measured profiles as one seam."""

import argparse
import logging
import math
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np

from weld_monitor.cli.plots import save_figure
from weld_monitor.cli.profile_options import Setup
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.profiles import Scan
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.iso5817 import load_limits
from weld_monitor.senses.bead.scaling import Scaling
from weld_monitor.senses.bead.survey import Grade, Stretch, find_welds

_log = logging.getLogger(__name__)
# Each profile's printed row, and its bead.
Measured = list[tuple[dict[str, Any], BeadGeometry]]


def _along_seam(measured: Measured) -> tuple[list[BeadGeometry], np.ndarray | None]:
    """In the order of their places, if these are known."""
    placed = [(row["position_mm"], bead) for row, bead in measured]
    placed = sorted((each for each in placed if math.isfinite(each[0])), key=lambda each: each[0])
    positions = np.array([position for position, _ in placed])
    if len(placed) < max(2, len(measured) / 2) or positions[0] == positions[-1]:
        return [bead for _, bead in measured], None
    return [bead for _, bead in placed], positions


def survey(
    args: argparse.Namespace, setup: Setup, measured: Measured
) -> tuple[list[Stretch], list[Grade]]:
    """Nothing unless the options ask for it, and the profiles have places."""
    beads, positions = _along_seam(measured)
    if positions is None and args.seam:
        raise InputError(
            "the profiles have no place along the seam: give --step, or --speed if they have a time"
        )
    if positions is None or not (args.seam or args.plot):
        return [], []
    limits = load_limits(setup.bead.limits)
    stretches, grades = [], []
    for weld in find_welds(beads, positions, setup.bead):
        graded, missed = weld.screen(limits, setup.procedure.plate_thickness_mm)
        stretches += sorted(weld.stretches + missed, key=attrgetter("start_mm"))
        grades += graded
    if not stretches:
        _log.warning("no bead was found along the seam")
    elif not limits.checked:
        _log.warning("the limits are second-hand: check them against your copy of ISO 5817")
    return stretches, grades


def plot(
    args: argparse.Namespace,
    setup: Setup,
    measured: Measured,
    stretches: list[Stretch],
    scans: Iterable[Scan],
) -> None:
    """`scans` reads the file again, so that a long one need not be held in memory."""
    from weld_monitor.senses.bead.plots import plot_measurements

    if args.profile is None:
        valid = [(row, bead) for row, bead in measured if bead.valid]
        candidates = sorted(valid, key=lambda each: each[1].area_mm2) or measured
    else:
        candidates = [(row, bead) for row, bead in measured if row["profile"] == args.profile]
    if not candidates:
        raise InputError(
            f"{args.files[0]} has no profile {args.profile:g}: choose one that is listed"
        )
    row, bead = candidates[len(candidates) // 2]
    scan = next(scan for scan in scans if scan.number == row["profile"])
    profile = Scaling(setup.bead).windowed(scan.profile)
    title = f"{args.files[0].name}, profile {scan.number}"
    figure = plot_measurements(
        title, profile, bead, setup.bead.z_is_distance, *_along_seam(measured), stretches
    )
    save_figure(args.plot, figure, dpi=110)
