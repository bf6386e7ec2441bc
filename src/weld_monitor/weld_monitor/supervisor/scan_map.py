"""Lays one sense's scan over the seam: where the bead is, which way it ran, and what it covers."""

import math
from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np

from weld_monitor.core.decisions import ScanPass, SeamStretch
from weld_monitor.core.evidence import SCANNED, Evidence, Status
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.supervisor.course import Zone
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.scan_wait import Sweep
from weld_monitor.supervisor.welded import Welded

FORWARD, BACKWARD, UNKNOWN = "forward", "backward", "unknown"
# Bare plate for longer than the first parts two beads. Anything shorter than the second is spatter.
_GAP_MM, _LEAST_BEAD_MM = 8.0, 3.0
_CELL_MM = 0.5
_WINDOW_S = 1.0  # of welding, as for the senses that watch the arc
_PATH_POINTS = 9
# The scan's path may differ in shape from the weld's by this share of its length, or this much.
_STRAY_SHARE, _STRAY_MM = 0.2, 5.0


class ScanMap:
    """The bead's middle is taken for the seam's, since it overhangs both ends alike.

    `samples` has those on the bead, in the seam's order, each with its place and whether it lies
    between the ramps. Bare plate within the bead is among them.
    """

    def __init__(
        self, name: str, plan: Plan, sweep: Sweep, welded: Welded, weld_path: TorchPath
    ) -> None:
        self._name, self._plan, self._welded = name, plan, welded
        self._traits = traits = plan.scanners[name].traits
        tolerated_mm = plan.procedure.length_tolerance_percent / 100 * welded.length_mm
        self._slack_mm = max(tolerated_mm, traits.max_unseen_mm)
        self._longest_mm = welded.length_mm + self._slack_mm + 2 * traits.ramp_mm
        self._why_unjudged = _commonest_reason(sweep)
        judged = [each for each in sweep.samples if each.status == Status.OK]
        first_mm, last_mm = self._bead(judged)
        self._bead_mm, self._stray_mm = last_mm - first_mm, 0.0
        self.direction: str = plan.procedure.scan_direction or UNKNOWN
        if self.direction == UNKNOWN and not self._wrong_length():
            self._compare_paths(weld_path, sweep.path, (first_mm + last_mm) / 2)
        sign = -1 if self.direction == BACKWARD else 1
        self._start_mm = (first_mm + last_mm - sign * (welded.start_mm + welded.end_mm)) / 2
        seen = [e for e in sweep.samples if e.status == Status.OK or e.shows_bare_plate()]
        on_bead = [each for each in seen if first_mm <= each.measures[SCANNED] <= last_mm][::sign]
        scanned_mm = np.array([each.measures[SCANNED] for each in on_bead])
        places_mm = sign * (scanned_mm - self._start_mm)
        self._places_mm = places_mm[[each.is_judged_whole() for each in on_bead]]
        from_ends_mm = np.minimum(scanned_mm - first_mm, last_mm - scanned_mm)
        in_full = welded.holds(places_mm, traits.ramp_mm) & (from_ends_mm >= traits.ramp_mm)
        shown_mm = places_mm.clip(welded.start_mm, welded.end_mm).tolist()
        self.samples = list(zip(on_bead, shown_mm, in_full.tolist(), strict=True))

    def _bead(self, judged: list[Evidence]) -> tuple[float, float]:
        """From and to where. The open joint or another bead may lie in the scan's way too."""
        raised = _runs([each for each in judged if "height_mm" in each.measures])
        choices = [_runs(judged), raised, sorted(raised, key=lambda run: run[1] - run[0])[-1:]]
        spans = [(runs[0][0], runs[-1][1]) for runs in choices if runs] or [(0.0, 0.0)]
        return next((each for each in spans if each[1] - each[0] <= self._longest_mm), spans[-1])

    def _compare_paths(self, weld: TorchPath, scan: TorchPath, middle_mm: float) -> None:
        """Only their shapes count, as the laser does not lie where the torch is."""
        if not (weld.points_mm and scan.points_mm):
            return
        welded = self._welded
        along_mm = np.linspace(0, welded.length_mm, _PATH_POINTS)
        seam = np.array([weld.point_at(mm) for mm in welded.start_mm + along_mm])
        swept = np.array([scan.point_at(mm) for mm in middle_mm - welded.length_mm / 2 + along_mm])
        seam, swept = seam - seam.mean(axis=0), swept - swept.mean(axis=0)
        strays_mm = {
            direction: float(np.linalg.norm(swept[::sign] - seam, axis=1).mean())
            for direction, sign in ((FORWARD, 1), (BACKWARD, -1))
        }
        likelier, other = sorted(strays_mm, key=strays_mm.__getitem__)
        self._stray_mm = strays_mm[likelier]
        # On a turntable the torch stands, and tells nothing.
        if strays_mm[other] - self._stray_mm > _STRAY_SHARE * welded.length_mm:
            self.direction = likelier

    def _wrong_length(self) -> bool:
        return not self._welded.length_mm - self._slack_mm <= self._bead_mm <= self._longest_mm

    def _are_judged(self, cells_mm: np.ndarray) -> np.ndarray:
        """Two profiles speak for the seam between them, if that is within `max_unseen_mm`."""
        reach_mm = max(self._traits.max_unseen_mm, _CELL_MM) / 2
        before = np.searchsorted(self._places_mm, cells_mm - reach_mm)
        return np.asarray(np.searchsorted(self._places_mm, cells_mm + reach_mm, "right") > before)

    def doubt(self) -> str:
        """Why the scan does not bear out an `ok`, or nothing."""
        name, welded = self._name, self._welded
        if not len(self._places_mm):
            return f"{name} found no bead in the scan ({self._why_unjudged})"
        if self._wrong_length():
            return (
                f"the scan shows {self._bead_mm:.1f} mm of bead, and the weld is "
                f"{welded.length_mm:.1f} mm long: scan it from end to end, and report the travel "
                f"speed or set {name}.scan_speed_mm_s"
            )
        if self._stray_mm > max(_STRAY_SHARE * welded.length_mm, _STRAY_MM):
            return f"the scan strays {self._stray_mm:.0f} mm from the shape of the weld's path"
        if not any(is_in_full for _, _, is_in_full in self.samples):
            return f"the weld is no longer than its two ramps: lower {name}.ramp_mm"
        return self._hole()

    def _hole(self) -> str:
        cells_mm = _cells(self._welded.start_mm, self._welded.end_mm)
        cells_mm = cells_mm[self._welded.holds(cells_mm, self._slack_mm / 2)]
        if not len(cells_mm):
            return f"{self._name}.max_unseen_mm excuses the whole weld: lower it"
        window_mm = _WINDOW_S * self._plan.procedure.travel_speed_mm_s
        window = min(math.ceil(window_mm / _CELL_MM), len(cells_mm))
        shares = np.convolve(self._are_judged(cells_mm), np.ones(window), "valid") / window
        worst = int(shares.argmin())
        if shares[worst] >= self._plan.supervisor.min_coverage - 1e-9:
            return ""
        return (
            f"{self._name} judged only {shares[worst]:.0%} of the seam from {cells_mm[worst]:.0f} "
            f"to {cells_mm[worst + window - 1]:.0f} mm in the scan"
        )

    def marked(self, seam_map: tuple[SeamStretch, ...]) -> tuple[tuple[SeamStretch, ...], float]:
        """The map with this sense in it, and how much of the main phase it did not judge."""
        stretches, unseen_mm = [], 0.0
        for each in seam_map:
            share = float(self._are_judged(_cells(each.start_mm, each.end_mm)).mean())
            if each.zone == Zone.MAIN.value:
                unseen_mm += (1 - share) * (each.end_mm - each.start_mm)
            if each.zone != Zone.UNWELDED.value and share >= self._plan.supervisor.min_coverage:
                each = replace(each, judged_by=(*each.judged_by, self._name))
            stretches.append(each)
        return tuple(stretches), round(unseen_mm, 1)

    def result(self) -> ScanPass:
        measured = [
            e.measures for e, _, in_full in self.samples if in_full and e.status == Status.OK
        ]
        names = sorted(set[str]().union(*measured) - {SCANNED})
        means = {n: round(fmean([m[n] for m in measured if n in m]), 3) for n in names}
        lengths_mm = round(self._bead_mm, 1), round(self._start_mm, 2)
        return ScanPass(self._name, self.direction, *lengths_mm, means)


def _cells(start_mm: float, end_mm: float) -> np.ndarray:
    return np.linspace(start_mm, end_mm, int((end_mm - start_mm) / _CELL_MM) + 1)


def _runs(samples: list[Evidence]) -> list[tuple[float, float]]:
    scanned_mm = np.array([each.measures[SCANNED] for each in samples])
    runs = np.split(scanned_mm, np.flatnonzero(np.diff(scanned_mm) > _GAP_MM) + 1)
    spans = [(run.item(0), run.item(-1)) for run in runs if len(run)]
    return [(start, end) for start, end in spans if end - start >= _LEAST_BEAD_MM]


def _commonest_reason(sweep: Sweep) -> str:
    if len(sweep.samples) == 1:
        return "by the cell's travel speed, it stood still"
    reasons = Counter(each.detail for each in sweep.samples if each.status != Status.OK)
    return reasons.most_common(1)[0][0] if reasons else "it is too short"
