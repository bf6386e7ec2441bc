"""Takes the senses' pictures, and keeps those that are a weld's evidence."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from weld_monitor.core.decisions import Finding, WeldSummary
from weld_monitor.core.evidence import EvidencePicture
from weld_monitor.records.album import GoodFrames, Occasion, good_frame_before
from weld_monitor.records.journal import Journal
from weld_monitor.records.record import Companion
from weld_monitor.records.store import Store
from weld_monitor.records.worker import Worker

_FRESH_S = 1.5


class FrameKeeper:
    """The weld's album chooses among the pictures, and the worker writes the chosen ones."""

    def __init__(self, store: Store, worker: Worker) -> None:
        self._store, self._worker = store, worker
        self._newest: dict[str, tuple[float, EvidencePicture]] = {}  # by sense, with its arrival
        self._good_frames = GoodFrames()

    def note(self, picture: EvidencePicture, now_s: float) -> None:
        self._newest[picture.sense] = now_s, picture

    def keep_if_due(self, journal: Journal, picture: EvidencePicture, now_s: float) -> None:
        """For each picture of the weld's main phase."""
        self._good_frames.offer(picture)
        occasion = Occasion.SUSPICION if picture.suspect else Occasion.ROUTINE
        if journal.album.is_due(occasion, now_s - journal.started_s):
            if not picture.suspect:  # the cameras take turns
                fresh = self._fresh((), now_s)
                picture = fresh[journal.album.taken % len(fresh)]
            self._keep(journal, occasion, picture, picture.caption, now_s)

    def keep_for_finding(self, journal: Journal, finding: Finding, now_s: float) -> None:
        occasion = Occasion.STOP if finding.reaction == "stop" else Occasion.FINDING
        caption = f"on finding {finding.cause} at {finding.start_mm:.1f} mm"
        for picture in self._fresh(finding.senses, now_s):
            self._keep(journal, occasion, picture, caption, now_s)

    def keep_for_part(self, journal: Journal, senses: Sequence[str], now_s: float) -> None:
        """`senses` have judged a whole part from one picture."""
        if not journal.album.pictures:
            for picture in self._fresh(senses, now_s):
                self._keep(journal, Occasion.ROUTINE, picture, "", now_s)
        for sense in senses:  # the next part must not be shown by this one's picture
            self._newest.pop(sense, None)

    def end(self, weld: WeldSummary) -> None:
        self._good_frames.end(weld)

    def _fresh(self, senses: Sequence[str], now_s: float) -> list[EvidencePicture]:
        """Those of the named senses or, if they have none, of the others."""
        fresh = [picture for at_s, picture in self._newest.values() if now_s - at_s <= _FRESH_S]
        return [picture for picture in fresh if picture.sense in senses] or fresh

    def _keep(
        self,
        journal: Journal,
        occasion: Occasion,
        picture: EvidencePicture,
        caption: str,
        now_s: float,
    ) -> None:
        cameras = [sense for sense in journal.folder.plan.senses.values() if sense.pictures]
        if len(cameras) > 1:
            caption = f"{picture.sense}: {caption}" if caption else picture.sense
        time_s, companions = journal.time_s(now_s), {}
        if occasion in (Occasion.FINDING, Occasion.STOP):
            companions = self._companions(journal, picture, time_s)
        position_mm = round(journal.torch_mm, 2)
        kept = journal.album.add(
            occasion, time_s, position_mm, caption, picture.sense, tuple(companions)
        )
        if kept is None:
            return
        for companion, jpeg in [(None, picture.jpeg), *companions.items()]:
            job = partial(
                self._store.add_frame, journal.folder, kept.file, companion, jpeg.tobytes()
            )
            if not self._worker.submit(job, jpeg.nbytes):
                journal.lost += 1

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
