"""Which way a profiler's z runs, by profiles of a bead or a block, or of a leading one's groove."""

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.settings import BeadSettings

# One direction must give this many times more beads than the other.
_CLEAR_LEAD = 3


class DirectionVote:
    def __init__(self, settings: BeadSettings) -> None:
        kind = GrooveGauge if settings.joint == "groove" else BeadGauge
        self._gauges = {
            z_down: kind(settings.model_copy(update={"z_down": z_down})) for z_down in (True, False)
        }
        self._beads = dict.fromkeys(self._gauges, 0)

    def add(self, profile: Profile) -> None:
        for z_down, gauge in self._gauges.items():
            seen = gauge.measure(profile)
            is_block = isinstance(seen, BeadGeometry) and seen.has_square_edge
            self._beads[z_down] += seen.valid or is_block

    @property
    def z_down(self) -> bool | None:
        """None if the profiles do not tell."""
        for z_down, beads in self._beads.items():
            if beads > _CLEAR_LEAD * self._beads[not z_down]:
                return z_down
        return None
