"""The recipe's `supervisor` and `trims` sections."""

import difflib
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from weld_monitor.core.evidence import UNUSUAL
from weld_monitor.core.settings import Section, SectionName
from weld_monitor.core.text import snake_case

Reaction = Literal["record", "warn", "adjust", "stop"]
Seconds = Annotated[float, Field(gt=0, le=600)]
_Percent = Annotated[float, Field(ge=0.01)]

BEAD_DRIFT = "bead_drift"
# Signs that the process is off, which alone do not show that the weld is bad.
SYMPTOMS = ("heat_input", "current", "voltage", "wire_feed", "gas_flow", "arc_instability", UNUSUAL)
_REACTIONS: dict[str, Reaction] = {BEAD_DRIFT: "adjust", **dict.fromkeys(SYMPTOMS, "warn")}
_DEFECT_HOLDS_S = {"burn_through": 0.05}
_KNOWN = (
    *("anomaly", "burn_through", "contamination", "high_travel_speed", "humping", "necking"),
    *("lack_of_fusion", "lack_of_penetration", "lack_of_shielding_gas", "misalignment"),
    *("gap_too_wide", "gap_too_narrow", "joint_mismatch", "joint_off_course"),
    *("layer_height", "uneven_layer"),
    *("excess_weld_metal", "peaked_bead", "toe_angle", "undercut", "underfill", *_REACTIONS),
)


def _defect_name(typed: str) -> str:
    """Users' models may have any class, so only a near miss of a built-in name is refused."""
    name = snake_case(typed)
    for nearest in difflib.get_close_matches(name, _KNOWN, n=1, cutoff=0.88):
        if nearest != name:
            raise ValueError(f"the nearest defect is '{nearest}'; vision.defects renames a class")
    return name


Defect = Annotated[str, AfterValidator(_defect_name)]


class SupervisorSettings(Section):
    """How evidence becomes a command."""

    reactions: dict[Defect, Reaction] = {}
    """The reaction to each defect. Unless listed, `bead_drift` adjusts, and `unusual` and the
    electrical limits warn."""
    default_reaction: Literal["record", "warn", "stop"] = "stop"
    """The reaction to any other defect."""
    hold_s: Seconds = 0.4
    """How long one sense must be sure of a defect. Weaker evidence takes longer, and two senses
    that agree take less."""
    defect_holds_s: dict[Defect, Seconds] = {}
    """`hold_s` for single defects. Unless listed, `burn_through` has 0.05."""
    sense_holds_s: dict[SectionName, Seconds] = {}
    """The least hold of each named sense. Unless listed, it is 0.25 for the kind bead, 1.0 for
    sound (0.4 with a taught model) and 0.5 for electrical (0.4 with a signature)."""
    usual_changes_percent: dict[SectionName, dict[SectionName, _Percent]] = {}
    """How much each sense's measures change from one stretch of a good weld to the next. Changes of
    several times as much, in several senses at one place, are an `anomaly`."""
    gross_defects: list[Defect] = Field(["burn_through"], max_length=100)
    """The defects that are judged from the first lit sample to the last, in ignition and crater."""
    ignition_s: float = Field(0.5, ge=0, le=60)
    """How long after the arc lights only gross defects are judged."""
    ending_s: float = Field(0.0, ge=0, le=5)
    """How long before the arc goes out a good weld may begin to look odd. Any other suspicion that
    is still open at the end leaves the weld not decidable."""
    crater_s: float = Field(0.2, ge=0, le=60)
    """How long the arc must stay out for the weld to be over."""
    no_arc_s: Seconds = 1.5
    """How long the cell's arc signal and the senses may disagree before that stops the weld."""
    signal_slack_s: float = Field(0.5, ge=0, le=60)
    """How long the signal may lead or outlast the arc in an ok weld, if the torch may be moving
    and the recipe has no `procedure.seam_length_mm`."""
    arc_gap_s: Seconds = 0.2
    """How long the arc may be out in any one second of the main phase."""
    crater_fill_s: Seconds = 2.0
    """How long the arc may fill the crater, after `procedure.seam_length_mm` or the signal."""
    run_out_wait_s: float = Field(2.0, ge=0, le=60)
    """How long the verdict waits for a standing torch to carry a trailing sensor to the end."""
    scan_wait_s: float = Field(120.0, gt=0, le=7200)
    """How long the verdict waits for a scan to begin, or for a scan that stands to go on."""
    min_coverage: float = Field(0.8, ge=0, le=1)
    """The share of every second of the main phase that each required sense must judge."""

    def reaction(self, defect: str) -> Reaction:
        return self.reactions.get(defect) or _REACTIONS.get(defect, self.default_reaction)

    def defect_hold_s(self, defect: str) -> float:
        return self.defect_holds_s.get(defect) or _DEFECT_HOLDS_S.get(defect, self.hold_s)


class TrimSettings(Section):
    """Closed-loop trims. Each is off until the recipe gives it the range of the procedure."""

    travel_speed_percent: float = Field(0.0, ge=0, le=50)
    """The largest trim of travel speed, either way."""
    wire_feed_percent: float = Field(0.0, ge=0, le=50)
    """The largest trim of wire feed, either way."""
    voltage_v: float = Field(0.0, ge=0, le=10)
    """The largest trim of voltage, either way."""
    torch_offset_mm: float = Field(0.0, ge=0, le=20)
    """The largest sideways trim of the torch."""
    torch_height_mm: float = Field(0.0, ge=0, le=20)
    """The largest trim of the torch's height."""
    slew_s: Seconds = 1.5
    """The least time in which a trim goes from neutral to its largest."""
    voltage_per_feed_percent_v: float = Field(0.1, ge=0, le=1)
    """The voltage that keeps the arc's length for each percent of wire feed."""
    response_s: float = Field(0.3, ge=0, le=60)
    """How long robot and pool take to follow a trim. The profiler's lag is added to it."""
    area_deadband_percent: float = Field(3.0, ge=0, le=50)
    """The error of the bead's area at which trimming begins."""
    position_deadband_mm: float = Field(0.25, ge=0, le=10)
    """The error of offset or standoff at which trimming begins."""
    remedies: dict[Defect, Annotated[float, Field(ge=-50, le=50)]] = {}
    """For each other defect whose reaction is `adjust`, the change of deposit in percent."""
