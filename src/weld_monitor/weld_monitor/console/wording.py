"""What the operator reads: the cell's state in a word, and what to check."""

from dataclasses import dataclass

from weld_monitor.core.decisions import Action, Phase, WeldCommand
from weld_monitor.core.text import sentence, spoken, with_spoken

_GAS = "Check the gas supply, the hose and the nozzle, and shield the weld from draughts."
_FIT_UP = "Check the fit-up, the clamps and the torch's path."
_COLD = "Check current, travel speed and the torch's angle."
_WIRE = "Check the wire feed, the contact tip and the earth clamp."
_UNLIKE = "Inspect the seam at this place: it is unlike the good welds that were taught."
# By cause: a headline, and what to check.
_CAUSES = {
    "starting": ("Waiting for the sensors", "If this lasts, check their power and cables."),
    "sensor_fault": ("Sensor fault", "Check its lens or window, its cable and its driver."),
    "no_recipe": ("No recipe", "Ask an engineer to teach this job."),
    "unknown_job": ("Unknown job", "Check the job number that the robot sends."),
    "two_senders": ("Two monitors are sending", "End the other monitor or recording."),
    "no_storage": ("The disk cannot be written", "Ask an engineer to make room on it."),
    "interrupted": ("The monitor was interrupted", "Inspect the part that was being welded."),
    "shutdown": ("The monitor has shut down", "Start it again."),
    "heartbeat_lost": ("The monitor does not answer", "Start it again."),
    "old_command": ("The commands are old", "Check the clock, and end any recording."),
    "rehearsal": ("A rehearsal is sending", "End it, and start the monitor."),
    "no_ignition": ("No ignition", _WIRE),
    "arc_lost": ("Arc lost", _WIRE),
    "burn_through": ("Burn-through", "Check the gap, the current and the travel speed."),
    "contamination": ("Contamination", "Check the part for oil, rust, paint and moisture."),
    "porosity": ("Porosity", _GAS),
    "lack_of_shielding_gas": ("Lack of shielding gas", _GAS),
    "gas_flow": ("Gas flow out of limits", _GAS),
    "lack_of_fusion": ("Lack of fusion", _COLD),
    "lack_of_penetration": ("Lack of penetration", _COLD),
    "heat_input": ("Heat input out of limits", _COLD),
    "misalignment": ("Misalignment", _FIT_UP),
    "gap_too_wide": ("The gap ahead is too wide", _FIT_UP),
    "gap_too_narrow": ("The gap ahead is too narrow", _FIT_UP),
    "joint_mismatch": ("The plates ahead are not level", _FIT_UP),
    "joint_off_course": ("The joint ahead is off course", _FIT_UP),
    "bead_drift": ("The bead is drifting", _FIT_UP),
    "undercut": ("Undercut", "Check the voltage, the travel speed and the torch's angle."),
    "layer_height": ("The layer's height is off", "Check the wire feed and the torch's height."),
    "uneven_layer": ("The layer is uneven", "Inspect the wall's top at this place."),
    "humping": ("Humping", "Check the travel speed."),
    "current": ("Current out of limits", _WIRE),
    "voltage": ("Voltage out of limits", _WIRE),
    "wire_feed": ("Wire feed out of limits", _WIRE),
    "arc_instability": ("Unsteady arc", _WIRE),
    "worn_tip": ("Worn contact tip", _WIRE),
    "anomaly": ("Unlike a good weld", _UNLIKE),
    "unusual": ("Slightly unusual", _UNLIKE),
}
_WAITS = {"ready": "Waiting for the next weld", "scanning": "The verdict waits for the scan"}
_WORDS = {
    "ready": "Ready",
    "welding": "Welding",
    "scanning": "Scan",
    "adjusting": "Adjusting",
    "warning": "Warning",
    "would_stop": "Would stop",
    "stopped": "Stopped",
    "not_ready": "Not ready",
}


@dataclass(frozen=True)
class Banner:
    state: str
    word: str
    headline: str
    reason: str
    check: str


def _state(command: WeldCommand) -> str:
    if command.latched:
        return "stopped"
    if not command.permit:
        return "not_ready"
    if command.action == Action.ADJUST:
        return "adjusting"
    if command.phase == Phase.IDLE:
        # In shadow mode the permit stands even when the monitor could judge nothing.
        return "not_ready" if command.cause else "ready"
    if command.cause:
        return "warning"
    return "scanning" if command.phase == Phase.SCAN else "welding"


def banner(command: WeldCommand, would_stop: bool = False) -> Banner:
    state = "would_stop" if would_stop and command.permit else _state(command)
    if not command.cause:
        headline = _WAITS.get(state, "Nothing found wrong")
        return Banner(state, _WORDS[state], headline, "", "")
    unlisted = spoken(command.cause).capitalize(), "Inspect the seam at this place."
    headline, check = _CAUSES.get(command.cause, unlisted)
    reason = with_spoken(command.reason, [command.cause])
    reason = reason.removeprefix(f"{spoken(command.cause)} ")
    return Banner(state, _WORDS[state], headline, sentence(reason), check)
