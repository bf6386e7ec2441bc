"""Whether an arc burns, from the cell's signal and the senses. No one of them can deny it."""

from collections.abc import Mapping
from dataclasses import dataclass

from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.traits import ArcPerception
from weld_monitor.samples import Arc

# These know our arc from a neighbour's, and notice soon when it goes out.
_FIRST_HAND = (ArcPerception.SEES, ArcPerception.MEASURES)


@dataclass(frozen=True, slots=True)
class ArcView:
    """`welding` says whether a weld is on or being tried; `missing`, that no arc is found."""

    signal: Arc
    welding: Arc
    missing: bool
    votes: Mapping[str, Arc]
    # What the cameras say: ON if any sees the arc, and OFF if all see none.
    seen: Arc
    # Whether a sense sees or measures an arc. One that is only heard may be a neighbour's.
    is_witnessed: bool

    @property
    def burning(self) -> bool:
        return self.welding == Arc.ON and not self.missing

    @property
    def defies_signal(self) -> bool:
        return self.welding == Arc.ON and self.signal == Arc.OFF

    @property
    def is_disputed(self) -> bool:
        """Whether a camera sees an arc that the signal denies, and the senses are evenly split."""
        votes = list(self.votes.values())
        is_even = votes.count(Arc.ON) == votes.count(Arc.OFF)
        return self.signal == Arc.OFF and self.seen == Arc.ON and is_even


def view_arc(
    signal: Arc,
    signal_is_due: bool,
    news: Mapping[str, Evidence],
    perception: Mapping[str, ArcPerception],
) -> ArcView:
    """`news` has the newest evidence of each working sense, and `perception` all the senses."""
    votes = {name: evidence.arc for name, evidence in news.items()}
    lit = [name for name, vote in votes.items() if vote == Arc.ON]
    lead = len(lit) - list(votes.values()).count(Arc.OFF)
    cameras = {vote for name, vote in votes.items() if perception[name] == ArcPerception.SEES}
    seen = Arc.ON if Arc.ON in cameras else Arc.OFF if cameras == {Arc.OFF} else Arc.UNKNOWN
    # One sense may be deaf or slow, but a camera that sees light is not outvoted.
    missing = lead < 0 and cameras <= {Arc.OFF}
    is_witnessed = any(perception[name] in _FIRST_HAND for name in lit)
    if signal != Arc.UNKNOWN or signal_is_due:
        welding = Arc.ON if lead > 0 and is_witnessed else signal
    elif any(votes.values()) or ArcPerception.HEARS in perception.values():
        welding = Arc.OFF if missing else max(votes.values(), default=Arc.UNKNOWN)
    else:
        welding = _guess(news, perception)
    return ArcView(signal, welding, missing, votes, seen, is_witnessed)


def _guess(news: Mapping[str, Evidence], perception: Mapping[str, ArcPerception]) -> Arc:
    """With nothing that knows an arc, a lit picture or a bead has to pass for a weld."""
    if any(perception[name] == ArcPerception.SEES for name in news):
        return Arc.ON
    others = [e.status for name, e in news.items() if perception[name] == ArcPerception.NONE]
    if not others:
        return Arc.UNKNOWN
    return Arc.ON if Status.OK in others else Arc.OFF
