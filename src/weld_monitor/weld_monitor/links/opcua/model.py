"""What the server offers, which docs/opcua.md describes. Each name is also a string node id."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from enum import IntEnum
from typing import Any

from weld_monitor.core.decisions import Action, PartSummary, Phase, Verdict, WeldSummary
from weld_monitor.core.plant_results import Result, result_id
from weld_monitor.samples import Arc, CellState

NAMESPACE = "urn:weld-monitor"
VERSION = "1.0.0"
ROOT, CELL = "WeldMonitor", "Cell"
WELD_EVENT, PART_EVENT = "WeldResultEventType", "PartResultEventType"
ENUMERATIONS: dict[str, type[IntEnum]] = {
    "ActionEnum": Action,
    "PhaseEnum": Phase,
    "ArcEnum": Arc,
    "ResultEvaluationEnum": Verdict,
}
_VERDICT = "ResultEvaluationEnum"
# The symbol, and its code and name in UNECE Recommendation 20.
UNITS = {
    "A": ("AMP", "ampere"),
    "V": ("VLT", "volt"),
    "%": ("P1", "percent"),
    "mm": ("MMT", "millimetre"),
    "s": ("SEC", "second"),
    "mm/s": ("C16", "millimetre per second"),
    "m/min": ("2X", "metre per minute"),
    "l/min": ("L2", "litre per minute"),
}


@dataclass(frozen=True)
class Variable:
    """`kind` is a built-in type or an enumeration. `field` is in the command or cell state."""

    kind: str
    field: str
    meaning: str
    unit: str = ""


# These say to stop when no supervisor is heard. They keep a good status, because a bad one has no
# value, and a client may then go on with the last value that it had.
ORDERS = {
    "Permit": Variable("Boolean", "permit", "Weld only while it is true and Heartbeat changes."),
    "Action": Variable("ActionEnum", "action", "Whether to stop, continue or apply the trims."),
    "Cause": Variable("String", "cause", "Why, for programs."),
    "Reason": Variable("String", "reason", "Why, for people."),
    "Rehearsal": Variable("Boolean", "rehearsal", "No real weld may follow a rehearsal."),
    "TrimTravelSpeed": Variable("Double", "trims.travel_speed_percent", "An offset.", "%"),
    "TrimWireFeed": Variable("Double", "trims.wire_feed_percent", "An offset.", "%"),
    "TrimVoltage": Variable("Double", "trims.voltage_v", "An offset.", "V"),
    "TrimTorchOffset": Variable("Double", "trims.torch_offset_mm", "An offset.", "mm"),
    "TrimTorchHeight": Variable("Double", "trims.torch_height_mm", "An offset.", "mm"),
}
# These get a bad status when no supervisor is heard. A verdict comes before its number, so that
# whoever waits for the number finds the verdict in place.
FACTS = {
    "Latched": Variable("Boolean", "latched", "The stop needs an acknowledgement."),
    "Shadow": Variable("Boolean", "shadow", "The monitor only watches."),
    "Phase": Variable("PhaseEnum", "phase", "Of the weld."),
    "Verdict": Variable(_VERDICT, "verdict", "On the latest weld, once it is finished."),
    "Weld": Variable("UInt32", "weld", "The number of the latest weld."),
    "Position": Variable("Double", "position_mm", "Of the torch along the seam.", "mm"),
    "Job": Variable("UInt32", "job", "The job whose recipe is in use."),
    "LastVerdict": Variable(_VERDICT, "last_verdict", "On LastWeld."),
    "LastWeld": Variable("UInt32", "last_weld", "The latest weld that is finished."),
    "LastPartVerdict": Variable(_VERDICT, "last_part_verdict", "On LastPart."),
    "LastPart": Variable("String", "last_part", "The latest serial number that got a verdict."),
    "PartVerdicts": Variable("UInt32", "part_verdicts", "Counts the verdicts on parts."),
    "Sender": Variable("String", "sender", "Names one start of one supervisor."),
    "Heartbeat": Variable("UInt32", "heartbeat", "Changes at least 40 times a second."),
}
HEARTBEAT, ACKNOWLEDGE, INSPECT = "Cell.Heartbeat", "Cell.Acknowledge", "Cell.Inspect"
INPUTS = {
    HEARTBEAT: Variable("UInt32", "", "Each change reports the cell's state."),
    "Cell.Arc": Variable("ArcEnum", "arc", "Whether the cell commands an arc."),
    "Cell.Job": Variable("UInt32", "job", "The number of the job."),
    "Cell.Part": Variable("String", "part", "The part's serial number."),
    "Cell.Seam": Variable("String", "seam", "The seam's name."),
    "Cell.Current": Variable("Double", "current_a", "NaN for none.", "A"),
    "Cell.Voltage": Variable("Double", "voltage_v", "NaN for none.", "V"),
    "Cell.WireFeed": Variable("Double", "wire_feed_m_min", "NaN for none.", "m/min"),
    "Cell.TravelSpeed": Variable("Double", "travel_speed_mm_s", "NaN for none.", "mm/s"),
    "Cell.GasFlow": Variable("Double", "gas_flow_l_min", "NaN for none.", "l/min"),
    "Cell.Scan": Variable("Boolean", "scan", "Whether the cell is scanning its last weld."),
    ACKNOWLEDGE: Variable("Boolean", "", "True after false does what the method does."),
    INSPECT: Variable("Boolean", "", "True after false does what the method does."),
}
METHODS = {"Acknowledge": "Clears a latched stop.", "Inspect": "Inspects a round seam."}
# Up to IsSimulated, these are named as in the ResultMetaDataType of OPC UA for Machinery.
_RESULT_FIELDS = {
    "ResultId": "String",
    "ResultEvaluation": _VERDICT,
    "ResultEvaluationDetails": "LocalizedText",
    "PartId": "String",
    "JobId": "String",
    "CreationTime": "DateTime",
    "IsSimulated": "Boolean",
    "Shadow": "Boolean",
    "Sender": "String",
}
EVENT_FIELDS = {
    WELD_EVENT: _RESULT_FIELDS
    | {"StepId": "String", "Weld": "UInt32", "Repairs": "UInt32", "Causes": "String[]"}
    | {"DurationS": "Double", "LengthMm": "Double", "StopMm": "Double"}
    | {"ScannedMm": "Double", "LayerHeightMm": "Double", "FillPercent": "Double"},
    PART_EVENT: _RESULT_FIELDS | {"Welds": "UInt32[]", "MissingSeams": "String[]"},
}


def blank(kind: str) -> Any:
    return {"Boolean": False, "String": "", "Double": math.nan}.get(kind, 0)


def to_cell_state(inputs: Mapping[str, Any]) -> CellState:
    fields = {each.field: inputs[name] for name, each in INPUTS.items() if each.field}
    fields["arc"] = Arc(fields["arc"])
    return CellState(**fields)


def to_event(result: Result, rehearsal: bool) -> tuple[str, dict[str, Any]]:
    """The event's type and fields."""
    shared = {
        "ResultId": result_id(result),
        "ResultEvaluation": Verdict[result.result.upper()],
        "ResultEvaluationDetails": result.reason,
        "PartId": result.part,
        "JobId": str(result.job),
        "CreationTime": datetime.fromtimestamp(result.header.stamp_ns / 1e9, timezone.utc),
        "IsSimulated": rehearsal,
        "Shadow": result.shadow,
        "Sender": result.sender,
    }
    if isinstance(result, PartSummary):
        welds = [weld.weld for weld in result.welds]
        return PART_EVENT, shared | {"Welds": welds, "MissingSeams": list(result.missing)}
    return WELD_EVENT, shared | _weld_fields(result)


def _weld_fields(weld: WeldSummary) -> dict[str, Any]:
    return {
        "StepId": weld.seam,
        "Weld": weld.weld,
        "Repairs": weld.repairs,
        "Causes": list(dict.fromkeys(finding.cause for finding in weld.findings)),
        "DurationS": weld.duration_s,
        "LengthMm": weld.length_mm,
        "StopMm": weld.stop_mm,
        "ScannedMm": min((scan.bead_mm for scan in weld.scans), default=math.nan),
        "LayerHeightMm": weld.measures.get("layer_height_mm", math.nan),
        "FillPercent": weld.measures.get("fill_percent", math.nan),
    }
