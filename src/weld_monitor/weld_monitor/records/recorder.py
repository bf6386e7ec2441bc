"""Keeps a record of each weld and, if the recipe says so, its bag."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.decisions import Acknowledgement, Phase, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence
from weld_monitor.messages.cdr import Buffer
from weld_monitor.records.album import Occasion, jpeg
from weld_monitor.records.journal import Journal
from weld_monitor.records.record import BAGS_FOLDER, STEP_S, folder_name
from weld_monitor.records.recording import Recording
from weld_monitor.records.store import Store, WeldFolder
from weld_monitor.records.traces import condense
from weld_monitor.records.worker import Warnings, Worker
from weld_monitor.samples import Frame, Moment, Profile

_QUEUE_LIMIT_BYTES = 32 * 2**20
_EVIDENCE_BYTES = 1024
_MAX_EVIDENCE_A_STEP = 5000
_LIVE_SAVE_S, _REPLAY_SAVE_S = 1.0, 30.0
_RETRY_S, _PROFILE_S = 5.0, 1.0
_SUPERVISOR_SILENCE_S = 5.0
# A stopped weld's record takes the commands that follow its end or an acknowledgement so soon.
_AFTERWORD_S = 0.5
_FRESH_FRAME_S = 1.0
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Recorder:
    """Call it from one thread. It keeps samples by reference, so they must not change afterwards.

    `pictures` maps "vision" and "ring" to those stages' `picture`. Live, they are called from
    another thread. `written` lists the folders of the records that are over. If `synchronous`,
    all is written at once, without folders for days, and errors of the disk are raised.
    """

    def __init__(
        self,
        recipe: Recipe,
        folder: str | Path | None = None,
        synchronous: bool = False,
        pictures: Mapping[str, Callable[[], np.ndarray | None]] | None = None,
    ) -> None:
        self._settings = settings = recipe.records
        self.folder = Path(folder) if folder else settings.root()
        self.pictures = {} if pictures is None else pictures
        self._enabled = settings.enabled or synchronous  # a replay has been asked for its records
        self._live = not synchronous
        self._warnings = Warnings()
        self._store = Store(self.folder, settings.min_free_gb, self._warnings, self._live)
        self.written = self._store.written
        self._worker = Worker("records", _QUEUE_LIMIT_BYTES, self._warnings, synchronous)
        # Pictures show a stage's newest state, so they cannot queue behind the disk.
        self._painter = None if synchronous else ThreadPoolExecutor(1, "pictures")
        self._recording = None
        if self._enabled and settings.bags:
            bags = self.folder / BAGS_FOLDER
            self._recording = Recording(bags, settings, self._warnings, synchronous)
        self._handlers: dict[str, Callable[[Any, float], None]] = {
            "Frame": self._on_frame,
            "Profile": self._on_profile,
            "Evidence": self._on_evidence,
            "ArcSound": self._on_sound,
            "WeldCommand": self._on_command,
            "WeldSummary": self._on_summary,
            "Acknowledgement": self._on_acknowledgement,
        }
        self._journal: Journal | None = None
        self._welding = False
        self._command = WeldCommand()
        self._evidence: list[Evidence] = []
        self._frame: np.ndarray | None = None
        self._profile: Profile | None = None
        self._mel_db: np.ndarray | None = None
        self._frame_s = self._arc_s = self._listening_until_s = -math.inf
        self._step_s = self._save_s = self._profile_s = self._retry_s = -math.inf  # when next due
        self.set_recipe(recipe)

    @property
    def records_bags(self) -> bool:
        """If not, there is no need to encode anything for `record`."""
        return self._recording is not None

    def set_recipe(self, recipe: Recipe) -> None:
        """For the welds that start from now on. The `records` section stays the first recipe's."""
        self._recipe = recipe
        if self._enabled:
            self._worker.submit(partial(self._store.provenance, recipe))

    def record(self, topic: str, type_name: str, data: Buffer, moment: Moment) -> None:
        if self._recording:
            self._recording.add(topic, type_name, data, moment.now_s)

    def observe(self, item: object, moment: Moment) -> None:
        handler = self._handlers.get(type(item).__name__)
        if handler and self._enabled:
            now_s = moment.now_s
            handler(item, now_s)
            if self._welding and self._journal and now_s >= self._step_s:
                self._step(self._journal, now_s)
            elif self._store.unsaved and now_s >= self._retry_s:
                self._retry_s = now_s + _RETRY_S
                self._worker.submit(self._store.retry)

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
        return facts if self._enabled else {"records": "off"}

    def close(self) -> None:
        if self._recording:
            self._recording.close()
        if self._welding and self._journal:
            self._end(self._journal, self._journal.alive_s)
        self._worker.submit(self._store.retry, essential=True)
        self._worker.close()
        if self._painter:
            self._painter.shutdown()
        self._enabled, self._recording = False, None

    def _on_frame(self, frame: Frame, now_s: float) -> None:
        self._frame, self._frame_s = frame.pixels, now_s

    def _on_profile(self, profile: Profile, now_s: float) -> None:
        if self._welding and now_s >= self._profile_s:
            self._profile, self._profile_s = profile, now_s + _PROFILE_S

    def _on_sound(self, sound: Any, _: float) -> None:
        self._mel_db = sound.mel_db

    def _on_evidence(self, evidence: Evidence, now_s: float) -> None:
        journal = self._journal
        if not (self._welding and journal):
            if evidence.sense == "ring":  # its weld begins and ends after the picture is judged
                self._evidence = [evidence]
            return
        if len(self._evidence) < _MAX_EVIDENCE_A_STEP:
            self._evidence.append(evidence)
        if evidence.sense == "vision" and self._command.phase == Phase.MAIN:
            defects, time_s = evidence.defects, now_s - journal.started_s
            worst = max(defects, key=defects.__getitem__, default="")
            if worst and defects[worst] >= 0.5:
                if journal.album.is_due(Occasion.SUSPICION, time_s):
                    caption = f"{worst} in this frame, p={defects[worst]:.2f}"
                    self._photograph(journal, Occasion.SUSPICION, caption, now_s)
            elif journal.album.is_due(Occasion.ROUTINE, time_s):
                self._photograph(journal, Occasion.ROUTINE, evidence.detail, now_s)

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
            self._listening_until_s = now_s + _AFTERWORD_S
            self._save(journal, now_s)

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        journal = self._journal
        if journal is None or not journal.is_continued_by(summary):
            if journal and self._welding:
                self._end(journal, now_s)
            journal = self._begin(summary, now_s)
        for finding in journal.note_summary(summary, now_s):
            occasion = Occasion.STOP if finding.reaction == "stop" else Occasion.FINDING
            caption = f"on finding {finding.cause} at {finding.start_mm:.1f} mm"
            self._photograph(journal, occasion, caption, now_s)
        if summary.finished:
            if self._is_ring() and not journal.album.pictures:
                self._photograph(journal, Occasion.ROUTINE, "", now_s)
            self._end(journal, now_s)
        else:
            self._save(journal, now_s)

    def _is_ring(self) -> bool:
        return any(evidence.sense == "ring" for evidence in self._evidence)

    def _begin(self, summary: WeldSummary, now_s: float) -> Journal:
        stamp_ns = summary.header.stamp_ns
        started = _EPOCH + timedelta(microseconds=stamp_ns // 1000, seconds=-summary.duration_s)
        name = folder_name(started, summary.weld, summary.part)
        take = None
        if self._recording:
            take = self._recording.start(name, stamp_ns - round(now_s * 1e9), self._arc_s)
        parent = self.folder / f"{started:%Y-%m-%d}" if self._live else self.folder
        folder = WeldFolder(parent / name, started, self._recipe, take)
        journal = self._journal = Journal(folder, summary, now_s, self._settings.frames)
        self._welding, self._step_s, self._profile_s = True, now_s + STEP_S, now_s
        if self._command.weld == summary.weld:
            journal.note_command(self._command, now_s)
        return journal

    def _photograph(self, journal: Journal, occasion: Occasion, caption: str, now_s: float) -> None:
        is_ring = self._is_ring()
        if not is_ring and now_s - self._frame_s > _FRESH_FRAME_S:
            return
        position_mm = round(self._command.position_mm, 2)
        if picture := journal.album.add(occasion, journal.time_s(now_s), position_mm, caption):
            draw = self.pictures.get("ring" if is_ring else "vision")
            make: Callable[[], bytes | None] = partial(jpeg, draw, self._frame)
            if self._painter:
                make = self._painter.submit(make).result
            job = partial(self._store.add_frame, journal.folder, picture.file, make)
            journal.lost += not self._worker.submit(job, 2**17)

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
        make = partial(condense, time_s, self._command, evidence, self._mel_db, self._profile)
        job = partial(self._store.add_step, journal.folder, make)
        journal.lost += not self._worker.submit(job, len(evidence) * _EVIDENCE_BYTES)
        self._mel_db = self._profile = None
        self._step_s = now_s + STEP_S - (now_s - self._step_s) % STEP_S

    def _save(self, journal: Journal, now_s: float) -> None:
        self._save_s = now_s + (_LIVE_SAVE_S if self._live else _REPLAY_SAVE_S)
        job = partial(self._store.save, journal.folder, journal.account())
        if not self._worker.submit(job, essential=journal.is_over) and journal.is_over:
            self._warnings.add("records are being lost: the disk does not answer")

    def _end(self, journal: Journal, now_s: float) -> None:
        self._welding, journal.is_over = False, True
        was_stopped = math.isfinite(journal.summary.stop_s)
        self._listening_until_s = now_s + _AFTERWORD_S if was_stopped else -math.inf
        if self._recording:
            self._recording.finish(now_s)
        if self._evidence:
            self._add_step(journal, now_s)
        self._save(journal, now_s)
