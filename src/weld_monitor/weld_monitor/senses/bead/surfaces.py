"""One piece of evidence for a cloud of many lines, which all arrive at the same time."""

from collections.abc import Sequence
from dataclasses import replace

from weld_monitor.core.evidence import UNJUDGED, Evidence, Status

# A defect must last for this many lines, as one stray line is no defect.
_LINES_HELD = 3
_LEAST_JUDGED_SHARE = 0.8


def merged_evidence(lines: Sequence[Evidence]) -> Evidence:
    """The worst that the lines show, with the measures of the newest that was judged."""
    judged = [line for line in lines if line.status == Status.OK]
    if not judged:
        return lines[-1]
    held = min(_LINES_HELD, len(judged))
    defects = {}
    for name in dict.fromkeys(name for line in judged for name in line.defects):
        series = [line.defects.get(name, 0.0) for line in judged]
        defects[name] = max(min(series[i : i + held]) for i in range(len(series) - held + 1))
    reasons = {name: reason for line in judged for name, reason in line.reasons.items()}
    merged = replace(judged[-1], defects=defects, reasons=reasons)
    if len(judged) >= _LEAST_JUDGED_SHARE * len(lines):
        return merged
    if merged.suspicion():
        return replace(merged, measures={**merged.measures, UNJUDGED: 1 - len(judged) / len(lines)})
    return next(line for line in lines if line.status != Status.OK)
