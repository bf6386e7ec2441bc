"""Whether an arc burns, from the cell's signal and the senses. No one of them can deny it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.traits import ArcPerception
from weld_monitor.samples import Arc

# These know our arc from a neighbour's, and notice soon when it goes out.
_FIRST_HAND = (ArcPerception.SEES, ArcPerception.MEASURES)


@dataclass(slots=True)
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
    burning: bool = field(init=False)
    defies_signal: bool = field(init=False)
    # Whether a camera sees an arc that the signal denies, and the senses are evenly split.
    is_disputed: bool = field(init=False)

    def __post_init__(self) -> None:
        is_on, is_denied = self.welding == Arc.ON, self.signal == Arc.OFF
        self.burning = is_on and not self.missing
        self.defies_signal = is_on and is_denied
        self.is_disputed = is_denied and self.seen == Arc.ON and _majority(self.votes) == 0


def _majority(votes: Mapping[str, Arc]) -> int:
    """How many more senses find an arc than find none."""
    cast = list(votes.values())
    return cast.count(Arc.ON) - cast.count(Arc.OFF)


def view_arc(
    signal: Arc,
    signal_is_due: bool,
    news: Mapping[str, Evidence],
    perception: Mapping[str, ArcPerception],
) -> ArcView:
    """`news` has the newest evidence of each working sense, and `perception` all the senses."""
    votes = {name: evidence.arc for name, evidence in news.items()}
    majority = _majority(votes)
    cameras = {vote for name, vote in votes.items() if perception[name] == ArcPerception.SEES}
    seen = Arc.ON if Arc.ON in cameras else Arc.OFF if cameras == {Arc.OFF} else Arc.UNKNOWN
    # One sense may be deaf or slow, but a camera that sees light is not outvoted.
    missing = majority < 0 and cameras <= {Arc.OFF}
    is_witnessed = seen == Arc.ON or any(
        vote == Arc.ON and perception[name] in _FIRST_HAND for name, vote in votes.items()
    )
    if signal != Arc.UNKNOWN or signal_is_due:
        welding = Arc.ON if majority > 0 and is_witnessed else signal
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
