"""The map of a finished weld, and whether it bears out an `ok`."""

import math
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from weld_monitor.core.decisions import SeamStretch
from weld_monitor.core.traits import ArcPerception
from weld_monitor.supervisor.course import Zone
from weld_monitor.supervisor.plan import Plan, WatchedSense

STEP_S = 0.01
# `min_coverage` holds over any stretch this long, or this many of the sense's timeouts.
_WINDOW_S, _WINDOW_TIMEOUTS = 1.0, 4
# The map is this fine, or coarser for a long weld.
_MAP_STEP_S, _MAP_STEPS = 0.1, 500
# A torch that travelled the first distance stands at the seam's end within the second.
_TRAVELLED_MM, _STANDING_MM = 5.0, 0.5
ZONES = list(Zone)


class SeamMap:
    """A finished weld in small steps of time. `edges_mm` has one more entry than the steps."""

    def __init__(
        self,
        plan: Plan,
        edges_mm: np.ndarray,
        zones: np.ndarray,
        judged: dict[str, np.ndarray],
        vouched: dict[str, np.ndarray],
    ) -> None:
        self._plan, self._edges_mm, self._zones = plan, edges_mm, zones
        self._judged, self._vouched = judged, vouched
        self._main = zones == ZONES.index(Zone.MAIN)
        self.burnt_s = np.count_nonzero(zones != ZONES.index(Zone.UNWELDED)) * STEP_S
        self.has_main_phase = bool(self._main.any())

    def doubt(self) -> str:
        """Why the map does not bear out an `ok`, or nothing."""
        for name, judged in self._judged.items():
            sense = self._plan.senses[name]
            if sense.settings.required and (hole := self._hole(judged, [sense])):
                return f"{name} {hole}"
        if self._plan.scan_vouches:
            return ""
        vouching = [name for name, vouched in self._vouched.items() if vouched.any()]
        if not (self._plan.scanners or any(judged.any() for judged in self._judged.values())):
            return "no sense could judge any of the weld: check the sensors with 'weld doctor'"
        if not vouching:
            remedies = ["teach a recipe"] + [
                f"set {name}.{key}"
                for name, sense in {**self._plan.senses, **self._plan.scanners}.items()
                if (key := sense.settings.key_needed_to_vouch)
            ]
            remedy = ", or ".join(remedies)
            return f"no sense has a model or limits that could find a fault: {remedy}"
        vouched = np.any([self._vouched[name] for name in vouching], axis=0)
        hole = self._hole(vouched, (self._plan.senses[name] for name in vouching))
        return f"the senses that can find a fault {hole}" if hole else ""

    def _hole(self, judged: np.ndarray, by: Iterable[WatchedSense]) -> str:
        senses = list(by)
        due = self._main
        if lead_mm := min(sense.traits.lead_mm for sense in senses):
            # A leading sense is already past the seam's start when the arc lights.
            due = due & (self._edges_mm[:-1] >= lead_mm)
        if all(sense.traits.lag_mm for sense in senses):
            # The end of the seam reaches a trailing sense only if the torch runs out.
            allowed_mm = max(sense.traits.max_unseen_mm for sense in senses)
            seen_to_mm = self._edges_mm[np.flatnonzero(judged)[-1] + 1] if judged.any() else 0.0
            main_end_mm = self._edges_mm[np.flatnonzero(due)[-1] + 1]
            if main_end_mm - seen_to_mm > allowed_mm:
                return (
                    f"did not judge the last {main_end_mm - seen_to_mm:.1f} mm, where the recipe "
                    f"allows {allowed_mm:g} mm: let the torch run out, or set max_unseen_mm"
                )
            due = due & (self._edges_mm[1:] <= seen_to_mm)
        if all(sense.traits.arc == ArcPerception.MEASURES for sense in senses):
            due = due & ~self._last_halt()
        if all(sense.traits.arc == ArcPerception.SEES for sense in senses):
            due = due & ~self._ending()
        steps = np.flatnonzero(due)
        if not len(steps):
            return "judged none of the main phase"
        timeout_s = max(sense.settings.timeout_s for sense in senses)
        window = min(round(max(_WINDOW_S, _WINDOW_TIMEOUTS * timeout_s) / STEP_S), len(steps))
        counts = np.cumsum(np.r_[0, judged[steps]])
        shares = (counts[window:] - counts[:-window]) / window
        worst = int(shares.argmin())
        if shares[worst] >= self._plan.supervisor.min_coverage - 1e-9:
            return ""
        start_mm, end_mm = self._edges_mm[[steps[worst], steps[worst + window - 1] + 1]]
        return f"judged only {shares[worst]:.0%} of the seam from {start_mm:.0f} to {end_mm:.0f} mm"

    def _last_halt(self) -> np.ndarray:
        """A power source may end its arc there, and hold its values until the signal falls."""
        halt = np.zeros_like(self._main)
        first, last = np.flatnonzero(self._main)[[0, -1]]
        end_mm = self._edges_mm[last + 1]
        if end_mm - self._edges_mm[first] >= _TRAVELLED_MM:
            earliest = last + 1 - round(self._plan.supervisor.crater_fill_s / STEP_S)
            halt[max(earliest, np.searchsorted(self._edges_mm, end_mm - _STANDING_MM)) :] = True
        return halt

    def _ending(self) -> np.ndarray:
        """A camera cannot judge a fading arc. `ending_s` excuses up to half of the main phase."""
        ending = np.zeros_like(self._main)
        if ending_s := self._plan.supervisor.ending_s:
            main, burning = np.flatnonzero(self._main), self._zones != ZONES.index(Zone.UNWELDED)
            earliest = np.flatnonzero(burning)[-1] + 1 - round(ending_s / STEP_S)
            ending[max(earliest, main[len(main) // 2]) :] = True
        return ending

    def unseen_mm(self) -> dict[str, float]:
        """How much of the main phase each sense did not judge."""
        lengths_mm = np.diff(self._edges_mm)
        return {
            name: round(float(lengths_mm[self._main & ~judged].sum()), 1)
            for name, judged in self._judged.items()
        }

    def stretches(self) -> tuple[SeamStretch, ...]:
        """A coarse step is unwelded if any of it is, and judged by those that judged most of it."""
        steps = len(self._zones)
        size = max(round(_MAP_STEP_S / STEP_S), math.ceil(steps / _MAP_STEPS))
        starts = np.arange(0, steps, size)
        ends = np.minimum(starts + size, steps)
        zones = np.minimum.reduceat(self._zones, starts)
        shares = {
            name: np.add.reduceat(judged, starts, dtype=int) / (ends - starts)
            for name, judged in self._judged.items()
        }

        def content(index: int) -> tuple[Zone, tuple[str, ...]]:
            zone = ZONES[zones[index]]
            senses = tuple(name for name in shares if shares[name][index] >= 0.5)
            return zone, () if zone == Zone.UNWELDED else senses

        stretches = []
        for (zone, senses), group in groupby(range(len(starts)), content):
            indices = list(group)
            first, last = int(starts[indices[0]]), int(ends[indices[-1]])
            start_mm, end_mm = self._edges_mm[[first, last]].round(2).tolist()
            times_s = round(first * STEP_S, 2), round(last * STEP_S, 2)
            stretches.append(SeamStretch(start_mm, end_mm, *times_s, zone.value, senses))
        return tuple(stretches)
