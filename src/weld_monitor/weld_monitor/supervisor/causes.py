"""What a command gives as its cause and reason."""

from dataclasses import dataclass

from weld_monitor.supervisor.ledger import describe
from weld_monitor.supervisor.trimmer import NEUTRAL
from weld_monitor.supervisor.weld import Weld


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    reason: str


def no_recipe_reason(faults: str) -> str:
    return (
        f"no recipe{', and ' if faults else ''}{faults}. Record some good welds, run "
        "'weld teach GOOD... -o job.yaml' and start with recipe:=job.yaml; or try sim:=true"
    )


def warning_of(weld: Weld) -> Cause | None:
    for finding in weld.present:
        if finding.reaction != "record" or finding.sensor_fault:
            return Cause(finding.cause, describe(finding))
    if weld.trimmer.trims != NEUTRAL:
        return Cause("bead_drift", weld.trimmer.describe())
    return None
