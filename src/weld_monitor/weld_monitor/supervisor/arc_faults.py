"""Where the arc and the cell's word about it part ways, in one weld."""

from dataclasses import dataclass

from weld_monitor.core.decisions import Phase
from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.course import Zone
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.torch import Torch

SENSOR_FAULT = "sensor_fault"
# Gaps in the arc add up over this time.
_GAP_WINDOW_S = 1.0


@dataclass(frozen=True, slots=True)
class ArcFault:
    cause: str
    detail: str


class ArcWatch:
    def __init__(self, plan: Plan, torch: Torch) -> None:
        self._plan, self._settings, self._torch = plan, plan.supervisor, torch
        self._checked_s = torch.course.now_s
        self._defied_s = dict.fromkeys(Zone, 0.0)
        self._was_signalled = False
        # How long the cell has welded with no arc while its torch moved, or may have.
        self._dry_start_s = self._dry_end_s = 0.0
        self._surely_dry_s = 0.0  # at the start, with a camera as witness
        self.disputed_at_s = 0.0  # when a camera last saw an arc that the others denied
        self._disputed_s = 0.0  # for how long, while the torch may have moved

    def check(self, arc: ArcView) -> ArcFault | None:
        """Call it each time that the torch has been followed. A fault stops the weld."""
        course = self._torch.course
        elapsed_s, self._checked_s = course.now_s - self._checked_s, course.now_s
        self._was_signalled |= arc.signal == Arc.ON
        if arc.is_disputed:
            self.disputed_at_s = course.now_s
            if self._torch.is_moving is not False:
                self._disputed_s += elapsed_s
        if arc.welding != Arc.ON:
            return None
        if not arc.burning:
            return self._missing_arc(arc, elapsed_s)
        self._dry_end_s = 0.0
        if arc.defies_signal:
            self._defied_s[course.zone] += elapsed_s
        return self._wrong_signal(arc) or self._gaps()

    def _missing_arc(self, arc: ArcView, elapsed_s: float) -> ArcFault | None:
        torch, limit_s = self._torch, self._settings.no_arc_s
        out_s = torch.stitches.unplanned_s(torch.course.zone_from_s, torch.course.now_s)
        if torch.phase(arc) == Phase.CRATER:
            return None
        if torch.is_moving is not False and torch.has_reached_main:
            self._dry_end_s = out_s
            if torch.is_moving:
                limit_s = self._settings.arc_gap_s
        elif torch.is_moving is not False:
            self._dry_start_s += elapsed_s
            if torch.is_moving and arc.seen == Arc.OFF and not arc.is_witnessed:
                self._surely_dry_s += elapsed_s
        if out_s <= limit_s:
            return None
        detail = f"the cell signals an arc, but the senses have found none for {out_s:.1f} s"
        return ArcFault("arc_lost" if torch.has_lit else "no_ignition", detail)

    def _wrong_signal(self, arc: ArcView) -> ArcFault | None:
        if not arc.defies_signal:
            return None
        defied_s, limit_s = self._defied_s[Zone.CRATER], self._settings.crater_fill_s
        if self._torch.course.zone != Zone.CRATER:
            defied_s = self._defied_s[Zone.IGNITION] + self._defied_s[Zone.MAIN]
            limit_s = self._settings.no_arc_s
        if defied_s <= limit_s:
            return None
        senses = " and ".join(name for name, vote in arc.votes.items() if vote == Arc.ON)
        detail = f"the cell's arc signal has been off for {limit_s:g} s of an arc found by {senses}"
        return ArcFault(SENSOR_FAULT, detail)

    def _gaps(self) -> ArcFault | None:
        """Counts the gaps in the main phase that the arc has come back from."""
        course, limit_s = self._torch.course, self._settings.arc_gap_s
        since_s, out_s, gap_s = course.now_s - _GAP_WINDOW_S, 0.0, 0.0
        if course.zone_from_s < since_s:
            return None
        for zone, start_s, end_s in course.stretches():
            if zone == Zone.MAIN:
                out_s += gap_s
            if end_s < since_s:
                break
            gap_s = (
                self._torch.stitches.unplanned_s(start_s, end_s) if zone == Zone.UNWELDED else 0.0
            )
        if out_s <= limit_s:
            return None
        detail = f"the arc was out for {out_s:.2f} s in mid-seam, over the {limit_s:g} s allowed"
        return ArcFault("arc_lost", detail)

    def doubt(self) -> str:
        """Says so if seam may have gone by unwelded at either end, or welded unjudged."""
        if self._defied_s[Zone.MAIN] and not self._was_signalled:
            return "the cell's arc signal stayed off, so this may be only a piece of the seam"
        slack_s = self._settings.signal_slack_s
        if self._disputed_s > slack_s:
            return f"a camera saw an arc for {self._disputed_s:.1f} s after the cell's signal fell"
        if self._plan.procedure.seam_length_mm:
            return self._torch.stitches.doubt() or self._torch.shortfall()
        if self._dry_start_s > slack_s or self._surely_dry_s > self._settings.arc_gap_s:
            return f"the arc lit {self._dry_start_s:.1f} s late, and the torch may have moved on"
        if self._dry_end_s > slack_s:
            return (
                f"the arc went out {self._dry_end_s:.1f} s early, and the torch may have moved on"
            )
        return ""
