"""Checks the unit and the z direction of a profiler against its section of the recipe."""

from weld_monitor.doctor.diagnosis import Diagnosis, cause_and_remedy
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.direction import DirectionVote
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.settings import BeadSettings


def check_profile(name: str, settings: BeadSettings, sample: Profile) -> Diagnosis:
    check, line = f"{name} profile", max(sample.lines(), key=lambda line: len(line.x))
    bead = BeadGauge(settings).measure(line)
    if bead.is_in_wrong_unit:
        return Diagnosis(check, "fail", *cause_and_remedy(bead.reason))
    target = "the open joint" if settings.joint == "groove" else "a gauge block or a good weld"
    vote = DirectionVote(settings)
    vote.add(line)
    if vote.z_down is None:
        if settings.is_direction_settled:
            return Diagnosis(check, "ok", f"z is taken as the recipe says; now: {bead.reason}")
        detail = f"the direction of z is only assumed, so {name} cannot vouch for a weld"
        remedy = f"lay {target} under the laser and check again, or teach"
        return Diagnosis(check, "warning", detail, remedy)
    meaning = "distance from the sensor" if vote.z_down else "height"
    detail = f"z is {meaning}, if {target} lies under the laser"
    if settings.is_direction_settled and vote.z_down == settings.z_is_distance:
        return Diagnosis(check, "ok", detail)
    remedy = f"if it does, set {name}.z_down to {str(vote.z_down).lower()}"
    return Diagnosis(check, "warning", detail, remedy)
