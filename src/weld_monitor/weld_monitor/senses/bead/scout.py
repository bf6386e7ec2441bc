"""Finds which way z runs and how far the laser trails, if the starting recipe does not say."""

import statistics
from functools import cached_property

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.settings import BeadSettings

# A ball of spatter is shorter than this.
_LEAST_BEAD_MM = 2.0
# Once the lag is known, a profile this often is enough to tell the direction.
_VOTE_EVERY_MM = 2.0
_VOTE_EVERY_S = 0.1  # of a scan
_VOTES = 3


class _Direction:
    """The welds as they look if z runs one way. The lag is where an unbroken bead begins."""

    def __init__(self, settings: BeadSettings, z_down: bool) -> None:
        self._settings = settings.model_copy(update={"z_down": z_down})
        self._scans = settings.scan
        self.bead_from_mm: dict[int, float] = {}
        # At the end of a good weld the laser is over the bead, whatever it saw before.
        self.newest: dict[int, list[bool]] = {}

    @cached_property
    def _gauge(self) -> BeadGauge:
        return BeadGauge(self._settings)

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot go to another process."""
        return {name: value for name, value in vars(self).items() if name != "_gauge"}

    def has_found_bead(self, weld: int, at_mm: float) -> bool:
        return at_mm - self.bead_from_mm.get(weld, at_mm) >= _LEAST_BEAD_MM

    def study(self, weld: int, profile: Profile, at_mm: float, votes: bool) -> None:
        is_searching = not self.has_found_bead(weld, at_mm)
        is_bead = self._gauge.measure(profile).valid
        if votes:
            self.newest.setdefault(weld, []).append(is_bead)
            if not self._scans:  # a scan ends over bare plate, so all of it votes
                del self.newest[weld][:-_VOTES]
        if is_searching and is_bead:
            self.bead_from_mm.setdefault(weld, at_mm)
        elif is_searching:
            self.bead_from_mm.pop(weld, None)

    @property
    def beads(self) -> int:
        return sum(map(sum, self.newest.values()))


class BeadScout:
    def __init__(self, settings: BeadSettings) -> None:
        self._scans = settings.scan
        self._needs_lag = "lag_mm" not in settings.model_fields_set and not settings.scan
        # A groove's teacher finds the direction itself.
        stated = settings.z_is_distance if settings.joint == "groove" else settings.stated_z_down
        directions = (True, False) if stated is None else (stated,)
        self._directions = {z_down: _Direction(settings, z_down) for z_down in directions}
        self._voted: dict[int, float] = {}  # where, or in a scan when

    def study(self, weld: int, profile: Profile, command: WeldCommand, now_s: float) -> None:
        at_mm, line = command.position_mm, profile.lines()[-1]
        reached, every = (now_s, _VOTE_EVERY_S) if self._scans else (at_mm, _VOTE_EVERY_MM)
        is_due = weld not in self._voted or reached - self._voted[weld] >= every
        votes = is_due and len(self._directions) > 1
        if votes:
            self._voted[weld] = reached
        for direction in self._directions.values():
            if votes or (self._needs_lag and not direction.has_found_bead(weld, at_mm)):
                direction.study(weld, line, at_mm, votes)

    def merge(self, other: "BeadScout") -> None:
        for z_down, direction in self._directions.items():
            direction.bead_from_mm |= other._directions[z_down].bead_from_mm
            direction.newest |= other._directions[z_down].newest

    def conclude(self) -> Taught:
        z_down = max(self._directions, key=lambda each: self._directions[each].beads)
        chosen, other = self._directions[z_down], self._directions.get(not z_down)
        settings: dict[str, float] = {}
        notes = []
        if other and chosen.beads:
            if 2 * other.beads > chosen.beads:
                raise InputError(
                    "the good welds show a bead whichever way the profiler's z runs: set "
                    "bead.z_down to true if z is distance from the sensor, or else to false"
                )
            settings["z_down"] = z_down
            notes.append("z_down is the direction in which the good welds stand proud.")
        if self._needs_lag:
            settings["lag_mm"] = round(statistics.median(chosen.bead_from_mm.values() or [0.0]), 1)
            notes.append("lag_mm is where the bead first came into view: measure it.")
        return Taught(settings, notes=notes)
