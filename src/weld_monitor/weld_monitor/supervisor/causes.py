"""Why the permit is withheld."""

from dataclasses import dataclass

from weld_monitor.core.jobs import JobTable
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.plan_choice import PlanChoice

STARTING = "starting"


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    reason: str


def find_obstacle(
    plans: JobTable[Plan], choice: PlanChoice, denied_s: float, now_s: float
) -> Cause | None:
    """`denied_s` is how long the cell alone has denied an arc that a camera sees."""
    sensors = choice.sensors
    if not plans.knows(choice.job):
        if sensors.cell.ever_heard:
            return Cause("unknown_job", f"job {choice.job} is not in the recipe's table of jobs")
        return Cause(STARTING, "waiting for the cell's job number")
    faults = sensors.faults(now_s)
    if plans.untaught:
        return Cause("no_recipe", _no_recipe_reason(faults))
    if faults:
        return Cause(STARTING if sensors.are_starting() else SENSOR_FAULT, faults)
    if denied_s > choice.plan.supervisor.no_arc_s:
        return Cause(SENSOR_FAULT, "a camera sees an arc, but the cell reports none, and 0 A")
    return None


def _no_recipe_reason(faults: str) -> str:
    missing = f"no recipe, and {faults}" if faults else "no recipe"
    return (
        f"{missing}. Record some good welds, run 'weld teach GOOD... -o job.yaml' and start with "
        "recipe:=job.yaml; or try sim:=true"
    )
