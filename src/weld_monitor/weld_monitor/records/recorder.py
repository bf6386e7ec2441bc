"""Keeps a record of each weld and, if the recipe says so, its bag."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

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
from weld_monitor.records.album import GoodFrames, Occasion, good_frame_before
from weld_monitor.records.clips import Clips
from weld_monitor.records.journal import Journal
from weld_monitor.records.parts import PartStore
from weld_monitor.records.plan import RecordPlan, Trace
from weld_monitor.records.record import BAGS_FOLDER, STEP_S, Companion, folder_name, utc
from weld_monitor.records.recording import Recording
from weld_monitor.records.resuming import find_begun
from weld_monitor.records.settings import RecordSettings
from weld_monitor.records.store import Store, WeldFolder
from weld_monitor.records.traces import condense
from weld_monitor.records.worker import Warnings, Worker

_QUEUE_LIMIT_BYTES = 32 * 2**20
_EVIDENCE_BYTES = 1024
_MAX_EVIDENCE_A_STEP = 5000
_LIVE_SAVE_S, _REPLAY_SAVE_S = 1.0, 30.0
_RETRY_S = 5.0
_SUPERVISOR_SILENCE_S = 5.0
# A stopped weld's record takes the commands that follow its end or an acknowledgement so soon.
_RECORD_AFTER_VERDICT_S = 0.5
_FRESH_PICTURE_S = 1.5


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
        self._evidence: list[Evidence] = []
        self._pictures: dict[str, tuple[float, EvidencePicture]] = {}  # each sense's newest
        self._good_frames = GoodFrames()
        self._traced: dict[str, tuple[Trace, Any]] = {}  # by sense, for the next step
        self._trace_s: dict[str, float] = {}  # when next due
        self._arc_s = self._listening_until_s = -math.inf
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
            if not (begun and begun[1].finished):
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
        for name, sense in self._plan.senses.items() if self._welding else ():
            trace = sense.trace
            if trace and trace.topic == topic and now_s >= self._trace_s.get(name, now_s):
                self._trace_s[name] = now_s + trace.period_s
                self._traced[name] = trace, item

    def _on_evidence(self, evidence: Evidence, now_s: float) -> None:
        if not self._welding:
            # Its weld begins and ends after the part is judged.
            if self._plan.judges_parts(evidence.sense):
                self._evidence = [evidence]
        elif len(self._evidence) < _MAX_EVIDENCE_A_STEP:
            self._evidence.append(evidence)

    def _on_picture(self, picture: EvidencePicture, now_s: float) -> None:
        self._pictures[picture.sense] = now_s, picture
        journal = self._journal
        if self._welding and journal and self._command.phase == Phase.MAIN:
            self._good_frames.offer(picture)
            occasion = Occasion.SUSPICION if picture.suspect else Occasion.ROUTINE
            if journal.album.is_due(occasion, now_s - journal.started_s):
                if not picture.suspect:  # the cameras take turns
                    fresh = self._fresh_pictures((), now_s)
                    picture = fresh[journal.album.taken % len(fresh)]
                self._keep(journal, occasion, picture, picture.caption, now_s)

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
            occasion = Occasion.STOP if finding.reaction == "stop" else Occasion.FINDING
            caption = f"on finding {finding.cause} at {finding.start_mm:.1f} mm"
            for picture in self._fresh_pictures(finding.senses, now_s):
                self._keep(journal, occasion, picture, caption, now_s)
        if summary.finished:
            inspectors = [e.sense for e in self._evidence if self._plan.judges_parts(e.sense)]
            if inspectors and not journal.album.pictures:
                for picture in self._fresh_pictures(inspectors, now_s):
                    self._keep(journal, Occasion.ROUTINE, picture, "", now_s)
            if inspectors:  # the next part must not be shown by this one's picture
                self._pictures.pop(inspectors[0], None)
            self._end(journal, now_s)
        else:
            self._save(journal, now_s)

    def _fresh_pictures(self, senses: Sequence[str], now_s: float) -> list[EvidencePicture]:
        """Those of the named senses or, if they have none, of the others."""
        fresh = [p for at_s, p in self._pictures.values() if now_s - at_s <= _FRESH_PICTURE_S]
        return [picture for picture in fresh if picture.sense in senses] or fresh

    def _begin(self, summary: WeldSummary, now_s: float) -> Journal:
        stamp_ns = summary.header.stamp_ns
        started = _started(summary)
        name = folder_name(started, summary.weld, summary.part)
        take = None
        if self._recording and not summary.finished:
            take = self._recording.start(name, stamp_ns - round(now_s * 1e9), self._arc_s)
        parent = self.folder / f"{started:%Y-%m-%d}" if self._live else self.folder
        folder = WeldFolder(parent / name, started, self._plan, take, summary.sender, summary.weld)
        journal = self._journal = Journal(folder, summary, now_s, self._settings.frames)
        self._welding, self._step_s = True, now_s + STEP_S
        self._traced, self._trace_s = {}, {}
        if self._command.weld == summary.weld:
            journal.note_command(self._command, now_s)
        return journal

    def _keep(
        self,
        journal: Journal,
        occasion: Occasion,
        picture: EvidencePicture,
        caption: str,
        now_s: float,
    ) -> None:
        if sum(bool(sense.pictures) for sense in self._plan.senses.values()) > 1:
            caption = ": ".join(filter(None, (picture.sense, caption)))
        position_mm = round(self._command.position_mm, 2)
        time_s = journal.time_s(now_s)
        companions = {}
        if occasion in (Occasion.FINDING, Occasion.STOP):
            companions = self._companions(journal, picture, time_s)
        album = journal.album
        if kept := album.add(occasion, time_s, position_mm, caption, picture.sense, (*companions,)):
            for companion, jpeg in [(None, picture.jpeg), *companions.items()]:
                add = self._store.add_frame
                job = partial(add, journal.folder, kept.file, companion, jpeg.tobytes())
                journal.lost += not self._worker.submit(job, jpeg.nbytes)

    def _companions(
        self, journal: Journal, picture: EvidencePicture, time_s: float
    ) -> dict[Companion, np.ndarray]:
        jpegs: dict[Companion, np.ndarray] = {
            "clean": picture.clean_jpeg,
            "heat": picture.heat_jpeg,
        }
        good = self._good_frames.of(journal.summary, picture.sense)
        findings = journal.summary.findings
        if good and not good_frame_before(journal.album.pictures, picture.sense, time_s, findings):
            jpegs["good"] = good.jpeg
        return {companion: jpeg for companion, jpeg in jpegs.items() if jpeg.size}

    def _step(self, journal: Journal, now_s: float) -> None:
        if now_s - journal.alive_s > _SUPERVISOR_SILENCE_S:
            self._end(journal, now_s)
            return
        self._add_step(journal, now_s)
        if now_s >= self._save_s:
            self._save(journal, now_s)

    def _add_step(self, journal: Journal, now_s: float) -> None:
        evidence, self._evidence = self._evidence, []
        time_s = now_s - journal.started_s
        # Raw data waits for a step in which its sense has spoken.
        spoke = self._traced.keys() & {each.sense for each in evidence}
        traced = {sense: self._traced.pop(sense) for sense in spoke}
        make = partial(condense, time_s, self._command, evidence, traced)
        job = partial(self._store.add_step, journal.folder, make)
        journal.lost += not self._worker.submit(job, len(evidence) * _EVIDENCE_BYTES)
        self._step_s = now_s + STEP_S - (now_s - self._step_s) % STEP_S

    def _save(self, journal: Journal, now_s: float) -> None:
        self._save_s = now_s + (_LIVE_SAVE_S if self._live else _REPLAY_SAVE_S)
        job = partial(self._store.save, journal.folder, journal.account())
        if not self._worker.submit(job, essential=journal.is_over) and journal.is_over:
            self._warnings.add("records are being lost: the disk does not answer")

    def _end(self, journal: Journal, now_s: float) -> None:
        self._welding, journal.is_over = False, True
        self._good_frames.end(journal.summary)
        was_stopped = math.isfinite(journal.summary.stop_s)
        self._listening_until_s = now_s + _RECORD_AFTER_VERDICT_S if was_stopped else -math.inf
        if self._recording:
            self._recording.finish(now_s)
        if self._evidence:
            self._add_step(journal, now_s)
        self._save(journal, now_s)
        self._worker.submit(partial(self._parts.note_weld, journal.summary, journal.folder))
