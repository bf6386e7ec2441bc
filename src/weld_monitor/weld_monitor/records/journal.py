"""What the recorder knows of one weld. Every method is quick, and none touches the disk."""

import math
from dataclasses import replace

from weld_monitor.core.decisions import Acknowledgement, Finding, Phase, WeldCommand, WeldSummary
from weld_monitor.records.album import Album
from weld_monitor.records.record import Attempt, Command
from weld_monitor.records.store import Snapshot, WeldFolder

MAX_COMMANDS = 500
MAX_ACKNOWLEDGEMENTS = 100
# Trims creep. The traces have them in full.
_TRIM_INTERVAL_S = 1.0
_UNFINISHED = "the record ends before the weld did"


class Journal:
    def __init__(self, folder: WeldFolder, summary: WeldSummary, now_s: float, frames: int) -> None:
        self.folder = folder
        self.summary = replace(summary, findings=(), stop_s=math.nan)
        self.album = Album(frames)
        self.started_s = now_s - summary.duration_s
        self.alive_s = now_s
        self.is_over = False
        self.lost = 0  # steps and frames that the worker had no room for
        self.torch_mm = 0.0  # in the latest command
        self._reached = summary.duration_s, summary.length_mm
        self._seam_entry = 0
        self._commands: list[Command] = []
        self._noted: WeldCommand | None = None
        self._noted_s = now_s
        self._acknowledgements: list[Attempt] = []

    def time_s(self, now_s: float) -> float:
        return round(now_s - self.started_s, 3)

    def is_continued_by(self, summary: WeldSummary) -> bool:
        """Weld numbers begin again when the supervisor does, which a sender's name shows."""
        same = _identity(summary) == _identity(self.summary)
        if summary.sender:
            return same
        opens_a_weld = not (summary.duration_s or summary.findings or summary.finished)
        return same and not (opens_a_weld or self.is_over)

    def note_summary(self, summary: WeldSummary, now_s: float) -> tuple[Finding, ...]:
        """Returns the new findings."""
        new = summary.findings[len(self.summary.findings) :]
        self.summary, self.alive_s = summary, now_s
        return new

    def note_command(self, command: WeldCommand, now_s: float) -> bool:
        """Keeps the command if it tells the cell something new, and says whether it did."""
        self.torch_mm = command.position_mm
        if command.phase != Phase.IDLE:
            self.alive_s, self._seam_entry = now_s, command.seam_entry
        if command.phase not in (Phase.IDLE, Phase.SCAN):
            self._reached = now_s - self.started_s, command.position_mm
        last, is_recent = self._noted, now_s - self._noted_s < _TRIM_INTERVAL_S
        is_same_decision = last is not None and _decision(last) == _decision(command)
        if last and is_same_decision and (is_recent or last.trims == command.trims):
            return False
        self._noted, self._noted_s = command, now_s
        # Past the limit, the newest replaces the one before it, so the last word is always kept.
        self._commands[MAX_COMMANDS - 1 :] = [
            Command(
                time_s=self.time_s(now_s),
                position_mm=round(max(self._reached[1], self.summary.length_mm), 2),
                action=command.action.name.lower(),
                permit=command.permit,
                latched=command.latched,
                trims=command.trims,
                cause=command.cause,
                reason=command.reason,
            )
        ]
        return True

    def note_acknowledgement(self, heard: Acknowledgement, now_s: float) -> None:
        time_s = self.time_s(now_s)
        self._acknowledgements[MAX_ACKNOWLEDGEMENTS - 1 :] = [
            Attempt(
                time_s=time_s,
                source=heard.source,
                accepted=heard.accepted,
                detail=heard.detail,
                by=heard.by,
            )
        ]

    def snapshot(self) -> Snapshot:
        summary = self.summary
        if not summary.finished:
            duration_s, length_mm = self._reached
            # A defect that has been found stands, however the weld went on.
            defects = [f for f in summary.findings if f.rejects_part]
            found = [f"{f.cause} at {f.start_mm:.1f} mm: {f.detail}" for f in defects[:1]]
            summary = replace(
                summary,
                result="not_ok" if defects else "not_decidable",
                reason="; ".join([*found, _UNFINISHED]),
                duration_s=max(duration_s, summary.duration_s),
                length_mm=max(length_mm, summary.length_mm),
            )
        gaps = []
        if self.lost:
            gaps.append(f"{self.lost} steps or frames are missing: the disk was too slow")
        if len(self._commands) == MAX_COMMANDS:
            gaps.append(f"only the first {MAX_COMMANDS - 1} commands and the last are listed")
        return Snapshot(
            summary,
            tuple(self._commands),
            tuple(self._acknowledgements),
            self.album.pictures,
            tuple(gaps),
            self.is_over,
            self._seam_entry,
        )


def _identity(summary: WeldSummary) -> tuple[object, ...]:
    return summary.sender, summary.weld, summary.part, summary.seam


def _decision(command: WeldCommand) -> tuple[object, ...]:
    return command.action, command.permit, command.latched, command.cause
