"""The colour of each stretch of a seam."""

from collections.abc import Iterator
from itertools import pairwise

from weld_monitor.core.decisions import Finding, WeldSummary

GREEN, AMBER, RED = (0.15, 0.65, 0.3), (0.95, 0.65, 0.1), (0.85, 0.15, 0.15)
BLUE, GREY = (0.25, 0.5, 0.9), (0.6, 0.6, 0.6)
Colour = tuple[float, float, float]


def colour_of(findings: list[Finding]) -> Colour:
    defects = [finding for finding in findings if not finding.sensor_fault]
    if defects:
        return RED if any(finding.reaction == "stop" for finding in defects) else AMBER
    return GREY


def stretches(summary: WeldSummary, length_mm: float) -> Iterator[tuple[float, float, Colour]]:
    """One with no finding is blue while welding, and green only once the weld is ok."""
    clean = BLUE if not summary.finished else GREEN if summary.result == "ok" else GREY
    spans = [(f.start_mm - 0.5, f.end_mm + 0.5, f) for f in summary.findings]
    inner = (edge for span in spans for edge in span[:2] if 0 < edge < length_mm)
    for start_mm, end_mm in pairwise(sorted({0.0, length_mm, *inner})):
        findings = [f for a, b, f in spans if a <= (start_mm + end_mm) / 2 <= b]
        yield start_mm, end_mm, colour_of(findings) if findings else clean
