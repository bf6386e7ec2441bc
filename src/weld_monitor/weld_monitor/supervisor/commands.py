"""Puts each decision into a command."""

from weld_monitor.core.decisions import Action, Phase, Verdict, WeldCommand
from weld_monitor.samples import Header
from weld_monitor.supervisor.causes import Cause
from weld_monitor.supervisor.ledger import describe
from weld_monitor.supervisor.parts import Parts
from weld_monitor.supervisor.plan_choice import PlanChoice
from weld_monitor.supervisor.trimmer import NEUTRAL
from weld_monitor.supervisor.weld import Weld

_NO_CAUSE = Cause("", "")


class CommandWriter:
    """Holds what a command repeats from one decision to the next."""

    def __init__(self, shadow: bool) -> None:
        self._shadow = shadow
        self._heartbeat = 0
        self.sender, self.rehearsal = "", False
        self.frame = Header()  # of the newest picture that was judged
        self.weld_number = 0
        self.last_weld, self.last_verdict = 0, Verdict.NONE

    def write(
        self,
        header: Header,
        latch: Cause | None,
        obstacle: Cause | None,
        weld: Weld | None,
        choice: PlanChoice,
        parts: Parts,
    ) -> WeldCommand:
        trims, action, cause = NEUTRAL, Action.CONTINUE, _NO_CAUSE
        stop = latch or obstacle
        if stop and self._shadow:
            cause = Cause(stop.name, f"would stop: {stop.reason}")
        elif stop:
            action, cause = Action.STOP, stop
        elif weld:
            trims, cause = weld.trimmer.trims, _warning(weld)
            if weld.trimmer.is_trimming:
                action = Action.ADJUST
        self._heartbeat = (self._heartbeat + 1) % 2**32
        return WeldCommand(
            header=header,
            heartbeat=self._heartbeat,
            action=action,
            permit=action != Action.STOP,
            latched=latch is not None and not self._shadow,
            shadow=self._shadow,
            trims=trims,
            cause=cause.name,
            reason=cause.reason,
            phase=weld.phase if weld else Phase.IDLE,
            weld=self.weld_number,
            position_mm=weld.position_mm if weld else 0.0,
            verdict=Verdict.NONE if weld else self.last_verdict,
            job=choice.job,
            frame=self.frame,
            last_weld=self.last_weld,
            last_verdict=self.last_verdict,
            sender=self.sender,
            rehearsal=self.rehearsal,
            last_part=parts.last_serial,
            last_part_verdict=parts.last_verdict,
            part_verdicts=parts.verdicts,
            seam_entry=choice.seam_entry,
        )


def _warning(weld: Weld) -> Cause:
    for finding in weld.present:
        if finding.reaction != "record" or finding.sensor_fault:
            return Cause(finding.cause, describe(finding))
    if weld.trimmer.is_trimming:
        return Cause("bead_drift", weld.trimmer.describe())
    return _NO_CAUSE
