"""Keeps a record of each weld and, if the recipe says so, its bag."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from weld_monitor.core.decisions import (
    Acknowledgement,
    PartSummary,
    Phase,
    WeldCommand,
    WeldSummary,
)
from weld_monitor.core.evidence import Evidence, EvidencePicture
from weld_monitor.core.topics import Topic
from weld_monitor.messages.cdr import Buffer
from weld_monitor.records.clips import Clips
from weld_monitor.records.frame_keeper import FrameKeeper
from weld_monitor.records.journal import Journal
from weld_monitor.records.parts import PartStore
from weld_monitor.records.plan import RecordPlan
from weld_monitor.records.record import BAGS_FOLDER, STEP_S, folder_name, utc
from weld_monitor.records.recording import Recording
from weld_monitor.records.resuming import find_begun
from weld_monitor.records.settings import RecordSettings
from weld_monitor.records.store import Store, WeldFolder
from weld_monitor.records.traces import StepCollector
from weld_monitor.records.worker import Warnings, Worker

_QUEUE_LIMIT_BYTES = 32 * 2**20
_LIVE_SAVE_S, _REPLAY_SAVE_S = 1.0, 30.0
_RETRY_S = 5.0
_SUPERVISOR_SILENCE_S = 5.0
# For so long after a stopped weld's end or its acknowledgement, commands still join its record.
_RECORD_AFTER_VERDICT_S = 0.5


def _started(summary: WeldSummary) -> datetime:
    return utc(summary.header.stamp_ns) - timedelta(seconds=summary.duration_s)


class Recorder:
    """Call it from one thread. It keeps samples by reference, so they must not change afterwards.

    `written` lists the folders of the records that are over. If `synchronous`, all is written at
    once, without folders for days, and errors of the disk are raised.
    """

    def __init__(
        self,
        settings: RecordSettings,
        plan: RecordPlan,
        folder: str | Path | None = None,
        synchronous: bool = False,
    ) -> None:
        self._settings = settings
        self.folder = Path(folder) if folder else settings.root()
        self.is_enabled = settings.enabled or synchronous  # a replay has been asked for its records
        self._live = not synchronous
        self._warnings = Warnings()
        self._store = Store(self.folder, settings.min_free_gb, self._warnings, self._live)
        self._parts = PartStore(self.folder)
        self.written = self._store.written
        self._worker = Worker("records", _QUEUE_LIMIT_BYTES, self._warnings, synchronous)
        self._recording = None
        if self.is_enabled and settings.bags:
            bags = self.folder / BAGS_FOLDER
            self._recording = Recording(bags, settings, self._warnings, synchronous)
        self.clips = None  # a replay has its recording instead
        if self.is_enabled and self._live and settings.clips_gb:
            self.clips = Clips(self.folder, settings, self._warnings)
        self._handlers: dict[type, Callable[[Any, float], None]] = {
            Evidence: self._on_evidence,
            EvidencePicture: self._on_picture,
            WeldCommand: self._on_command,
            WeldSummary: self._on_summary,
            PartSummary: self._on_part,
            Acknowledgement: self._on_acknowledgement,
        }
        self._journal: Journal | None = None
        self._welding = False
        self._command = WeldCommand()
        self._frames = FrameKeeper(self._store, self._worker)
        self._steps = StepCollector()
        self._arc_s = -math.inf  # when the arc last burned
        self._listening_until_s = -math.inf
        self._step_s = self._save_s = self._retry_s = -math.inf  # when next due
        self.set_plan(plan)
        if self.is_enabled:
            self._worker.submit(self._store.keep_reserve)

    @property
    def records_bags(self) -> bool:
        """If not, there is no need to encode anything for `record`."""
        return self._recording is not None

    def set_plan(self, plan: RecordPlan) -> None:
        """For the welds that start from now on."""
        self._plan = plan
        if self.is_enabled:
            self._worker.submit(partial(self._store.provenance, plan))

    def record(self, topic: str, type_name: str, data: Buffer, now_s: float) -> None:
        if self._recording:
            self._recording.add(topic, type_name, data, now_s)

    def film(self, topic: Topic, sample: Any, now_s: float) -> None:
        if self.clips and (self._welding or self.clips.is_waiting):
            self.clips.add(topic, sample, now_s)

    def observe(self, item: object, now_s: float) -> None:
        handler = self._handlers.get(type(item))
        if handler and self.is_enabled:
            handler(item, now_s)
            if self.clips:
                self.clips.tick(now_s)
            if self._welding and self._journal and now_s >= self._step_s:
                self._step(self._journal, now_s)
            elif self._store.unsaved and now_s >= self._retry_s:
                self._retry_s = now_s + _RETRY_S
                self._worker.submit(self._store.retry)

    def catch_up(self, latest: WeldSummary, now_s: float) -> None:
        """Takes up a weld that began, or ended, while no recorder was running."""
        if self._journal is None:
            begun = find_begun(self.folder, _started(latest).date(), latest.sender, latest.weld)
            if not (begun and begun.record.finished):
                self.observe(latest, now_s)

    def describe(self) -> dict[str, str]:
        facts = {"folder": str(self.folder), "records": str(self._store.count)}
        if self._recording:
            facts["bags_gb"] = f"{self._recording.used_bytes / 1e9:.2f}"
            facts["quota_gb"] = f"{self._settings.quota_gb:g}"
            facts["dropped_from_bags"] = str(self._recording.dropped)
        if unsaved := len(self._store.unsaved):
            facts["unsaved_records"] = str(unsaved)
        if warnings := self._warnings.current():
            facts["warning"] = "; ".join(warnings)
        return facts if self.is_enabled else {"records": "off"}

    def close(self) -> None:
        if self._recording:
            self._recording.close()
        if self._welding and self._journal:
            self._end(self._journal, self._journal.alive_s)
        self._worker.submit(self._store.retry, essential=True)
        self._worker.close()
        if self.clips:
            self.clips.close()
        self.is_enabled, self._recording, self.clips = False, None, None

    def trace(self, topic: Topic, item: Any, now_s: float) -> None:
        if self._welding:
            self._steps.offer_raw(topic, item, now_s)

    def _on_evidence(self, evidence: Evidence, now_s: float) -> None:
        if self._welding:
            self._steps.add(evidence)
        elif self._plan.judges_parts(evidence.sense):
            # Its weld begins and ends after the part is judged.
            self._steps.start_with(evidence)

    def _on_picture(self, picture: EvidencePicture, now_s: float) -> None:
        self._frames.note(picture, now_s)
        if self._welding and self._journal and self._command.phase == Phase.MAIN:
            self._frames.keep_if_due(self._journal, picture, now_s)

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self._command, journal = command, self._journal
        if journal is None or command.weld != journal.summary.weld:
            return
        if self._welding:
            journal.note_command(command, now_s)
            if command.phase in (Phase.IGNITION, Phase.MAIN):
                self._arc_s = now_s
        elif now_s <= self._listening_until_s and journal.note_command(command, now_s):
            self._save(journal, now_s)

    def _on_acknowledgement(self, heard: Acknowledgement, now_s: float) -> None:
        if (journal := self._journal) and heard.weld == journal.summary.weld:
            journal.note_acknowledgement(heard, now_s)
            self._listening_until_s = now_s + _RECORD_AFTER_VERDICT_S
            self._save(journal, now_s)

    def _on_part(self, part: PartSummary, now_s: float) -> None:
        self._worker.submit(partial(self._parts.save, part), essential=True)

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        journal = self._journal
        if journal is None or not journal.is_continued_by(summary):
            if journal and self._welding:
                self._end(journal, now_s)
            journal = self._begin(summary, now_s)
        elif journal.summary.finished:  # it has caught up already
            return
        elif journal.is_over:  # the supervisor was only silent for a while
            journal.is_over, self._welding = False, True
        known = len(journal.summary.findings)
        for number, finding in enumerate(journal.note_summary(summary, now_s), known + 1):
            if any(map(self._plan.scans, finding.senses)):  # the cameras no longer see the place
                continue
            if self.clips:
                self.clips.want(journal.folder, number, finding, now_s)
            self._frames.keep_for_finding(journal, finding, now_s)
        if summary.finished:
            if senses := list(filter(self._plan.judges_parts, self._steps.senses)):
                self._frames.keep_for_part(journal, senses, now_s)
            self._end(journal, now_s)
        else:
            self._save(journal, now_s)

    def _begin(self, summary: WeldSummary, now_s: float) -> Journal:
        stamp_ns = summary.header.stamp_ns
        started = _started(summary)
        name = folder_name(started, summary.weld, summary.part)
        bag = None
        if self._recording and not summary.finished:
            bag = self._recording.start(name, stamp_ns - round(now_s * 1e9), self._arc_s)
        parent = self.folder / f"{started:%Y-%m-%d}" if self._live else self.folder
        folder = WeldFolder(parent / name, started, self._plan, bag, summary.sender, summary.weld)
        journal = self._journal = Journal(folder, summary, now_s, self._settings.frames)
        self._welding, self._step_s = True, now_s + STEP_S
        self._steps.begin_weld(self._plan)
        if self._command.weld == summary.weld:
            journal.note_command(self._command, now_s)
        return journal

    def _step(self, journal: Journal, now_s: float) -> None:
        if now_s - journal.alive_s > _SUPERVISOR_SILENCE_S:
            self._end(journal, now_s)
            return
        self._add_step(journal, now_s)
        if now_s >= self._save_s:
            self._save(journal, now_s)

    def _add_step(self, journal: Journal, now_s: float) -> None:
        make_step, size_bytes = self._steps.take(now_s - journal.started_s, self._command)
        job = partial(self._store.add_step, journal.folder, make_step)
        if not self._worker.submit(job, size_bytes):
            journal.lost += 1
        self._step_s = now_s + STEP_S - (now_s - self._step_s) % STEP_S

    def _save(self, journal: Journal, now_s: float) -> None:
        self._save_s = now_s + (_LIVE_SAVE_S if self._live else _REPLAY_SAVE_S)
        job = partial(self._store.save, journal.folder, journal.snapshot())
        if not self._worker.submit(job, essential=journal.is_over) and journal.is_over:
            self._warnings.add("records are being lost: the disk does not answer")

    def _end(self, journal: Journal, now_s: float) -> None:
        self._welding, journal.is_over = False, True
        self._frames.end(journal.summary)
        was_stopped = math.isfinite(journal.summary.stop_s)
        self._listening_until_s = now_s + _RECORD_AFTER_VERDICT_S if was_stopped else -math.inf
        if self._recording:
            self._recording.finish(now_s)
        if self._steps.senses:
            self._add_step(journal, now_s)
        self._save(journal, now_s)
        self._worker.submit(partial(self._parts.note_weld, journal.summary, journal.folder))
