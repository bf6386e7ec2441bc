"""Writes records so that neither a crash nor a full disk loses one. It runs on a worker."""

import errno
import gzip
import math
import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from weld_monitor.core import paths
from weld_monitor.core.decisions import Finding, WeldSummary
from weld_monitor.records import record as layout
from weld_monitor.records import resuming
from weld_monitor.records.plan import RecordPlan
from weld_monitor.records.provenance import Provenance, provenance
from weld_monitor.records.record import Attempt, Command, Companion, Picture, Record, Step
from weld_monitor.records.recording import WeldBag
from weld_monitor.records.traces import short
from weld_monitor.records.worker import Warnings

_RESERVE_FILE, _RESERVE_BYTES = ".reserve", 2**21
_RESERVE_SHARE = 0.25  # of what is free, on a disk too small for all of it
_MAX_UNSAVED = _MAX_LISTED = 1000
# The bag has a thread of its own, which a very short weld can outrun.
_BAG_WAIT_S = 1.0


@dataclass(eq=False)
class WeldFolder:
    """One weld's files. Only the store changes it."""

    wanted: Path
    started: datetime
    plan: RecordPlan
    bag: WeldBag | None
    sender: str
    number: int
    path: Path | None = None
    begun: Record | None = None  # by the recorder that ran before this one
    lines: list[str] = field(default_factory=list)  # of the traces, not yet written
    frames: set[str] = field(default_factory=set)
    # By sense and measure: the sum and the number of its values.
    totals: dict[tuple[str, str], tuple[float, int]] = field(default_factory=dict)
    gaps: dict[str, None] = field(default_factory=dict)
    main_from_mm: float = math.inf
    is_listed: bool = False

    def frame_file(self, name: str) -> str:
        return resuming.next_frame_name(name, self.begun) if self.begun else name


@dataclass(frozen=True)
class Snapshot:
    """What is known of a weld at one moment."""

    summary: WeldSummary
    commands: tuple[Command, ...]
    acknowledgements: tuple[Attempt, ...]
    frames: tuple[Picture, ...]
    gaps: tuple[str, ...]
    is_over: bool
    seam_entry: int


class Store:
    """If `live`, it holds back disk space that it frees for records when none is left.

    Records that cannot be written even then wait in memory for `retry`.
    """

    def __init__(self, root: Path, min_free_gb: float, warnings: Warnings, live: bool) -> None:
        self._root, self._min_free_gb = root, min_free_gb
        self._warnings, self._live = warnings, live
        self._may_resume = live  # only its first weld can have begun without it
        self._provenances: dict[RecordPlan, Provenance] = {}
        self.unsaved: dict[WeldFolder, Snapshot] = {}
        self.written: list[Path] = []
        self.count = 0

    def provenance(self, plan: RecordPlan) -> Provenance:
        if plan not in self._provenances:
            self._provenances[plan] = provenance(plan.name, plan.recipe)
        return self._provenances[plan]

    def add_step(self, weld: WeldFolder, make: Callable[[], Step]) -> None:
        self._resume(weld)
        step = make()
        weld.lines.append(step.model_dump_json(exclude_defaults=True) + "\n")
        self._add_to_totals(weld, step)

    def _resume(self, weld: WeldFolder) -> None:
        may_resume, self._may_resume = self._may_resume, False
        if not (may_resume and weld.sender):
            return
        if found := resuming.find_begun(self._root, weld.started.date(), weld.sender, weld.number):
            weld.path, weld.begun = found
            for step in layout.read_steps(weld.path):
                self._add_to_totals(weld, step)

    def _add_to_totals(self, weld: WeldFolder, step: Step) -> None:
        if step.phase == "main":
            weld.main_from_mm = min(weld.main_from_mm, step.position_mm)
        for sense, said in step.senses.items():
            seen_mm = step.position_mm - weld.plan.lag_mm.get(sense, 0)
            sees_main_phase = step.phase == "main" and seen_mm >= weld.main_from_mm
            if sees_main_phase or weld.plan.judges_parts(sense):
                for name, value in said.measures.items():
                    total, count = weld.totals.get((sense, name), (0.0, 0))
                    weld.totals[sense, name] = total + value, count + 1

    def add_frame(
        self, weld: WeldFolder, name: str, companion: Companion | None, content: bytes
    ) -> None:
        self._resume(weld)
        name = layout.companion_file(weld.frame_file(name), companion)
        # A recorder that was killed may have left a frame that its record does not list.
        if self._write_if_room(weld, name, content, "wb"):
            weld.frames.add(name)

    def _folder(self, weld: WeldFolder) -> Path:
        weld.path = weld.path or layout.make_new_folder(weld.wanted)
        return weld.path

    def _has_room(self) -> bool:
        return shutil.disk_usage(self._root).free >= self._min_free_gb * 1e9

    def _write_if_room(self, weld: WeldFolder, name: str, content: bytes, mode: str = "ab") -> bool:
        """Traces and frames give way to results when the disk runs short."""
        if weld.gaps:  # after a failed write, nothing more in the traces could be read
            return False
        try:
            folder = self._folder(weld)
            if not self._has_room():
                raise OSError(errno.ENOSPC, f"under {self._min_free_gb:g} GB is free; make room")
            with (folder / name).open(mode) as file:
                file.write(content)
        except OSError as error:
            weld.gaps[f"traces and frames are missing: {error.strerror}"] = None
            self._warnings.add(f"records lack their traces and frames: {error.strerror}")
        return not weld.gaps

    def save(self, weld: WeldFolder, snapshot: Snapshot) -> None:
        self._resume(weld)
        if self._live and snapshot.is_over and weld.bag:
            weld.bag.tried.wait(_BAG_WAIT_S)
        if lines := "".join(weld.lines):
            weld.lines.clear()
            # Gzip members can be appended, and one that is cut spoils none before it.
            self._write_if_room(weld, layout.TRACES_FILE, gzip.compress(lines.encode(), 3, mtime=0))
        try:
            self._write_with_reserve(weld, snapshot)
        except OSError:
            if snapshot.is_over and (weld in self.unsaved or len(self.unsaved) < _MAX_UNSAVED):
                self.unsaved[weld] = snapshot
            raise

    def _write_with_reserve(self, weld: WeldFolder, snapshot: Snapshot) -> None:
        try:
            self._write(weld, snapshot)
        except OSError as error:
            reserve = self._root / _RESERVE_FILE
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not reserve.exists():
                raise
            reserve.unlink()
            self._warnings.add("the disk is full, and records are using their reserve; make room")
            self._write(weld, snapshot)

    def retry(self) -> None:
        for weld, snapshot in list(self.unsaved.items()):
            self.save(weld, snapshot)

    def _write(self, weld: WeldFolder, snapshot: Snapshot) -> None:
        folder, record = self._folder(weld), self._record(weld, snapshot)
        paths.write_atomically(
            folder / layout.RECORD_FILE, record.model_dump_json(indent=1).encode()
        )
        self.unsaved.pop(weld, None)
        if snapshot.is_over and not weld.is_listed:
            weld.is_listed = True
            self.count += 1
            self.written.append(folder)
            if self._live:
                del self.written[:-_MAX_LISTED]
        for name in weld.frames - {file for picture in record.frames for file in picture.files}:
            weld.frames.remove(name)
            (folder / name).unlink(missing_ok=True)
        recipe = self._root / layout.RECIPES_FOLDER / f"{record.recipe.sha256}.json"
        if not recipe.exists():
            paths.write_atomically(recipe, self.provenance(weld.plan).text)
        self.keep_reserve()

    def keep_reserve(self) -> None:
        """Makes the reserve, or enlarges one that was made when there was less room."""
        if not self._live:
            return
        reserve = self._root / _RESERVE_FILE
        with suppress(OSError):
            self._root.mkdir(parents=True, exist_ok=True)
            size = min(_RESERVE_BYTES, int(shutil.disk_usage(self._root).free * _RESERVE_SHARE))
            if size > (reserve.stat().st_size if reserve.exists() else 0):
                paths.write_atomically(reserve, bytes(size))

    def _record(self, weld: WeldFolder, snapshot: Snapshot) -> Record:
        values: dict[str, Any] = {
            each.name: getattr(snapshot.summary, each.name) for each in fields(WeldSummary)
        }
        for name in ("stop_s", "stop_mm"):
            values[name] = values[name] if math.isfinite(values[name]) else None
        values["findings"] = tuple(map(_with_short_coordinates, values["findings"]))
        means: dict[str, dict[str, float]] = defaultdict(dict)
        for (sense, name), (total, count) in weld.totals.items():
            means[sense][name] = short(total / count)
        means |= {scan.sense: dict(scan.means) for scan in snapshot.summary.scans}
        limits = weld.plan.limits_of(snapshot.seam_entry)
        bag, origin = weld.bag, self.provenance(weld.plan)
        frames = (p.model_copy(update={"file": weld.frame_file(p.file)}) for p in snapshot.frames)
        record = Record(
            **values,
            started=weld.started,
            commands=snapshot.commands,
            acknowledgements=snapshot.acknowledgements,
            means=means,
            frames=tuple(picture for picture in frames if picture.file in weld.frames),
            recipe=origin.recipe,
            models=origin.models,
            lag_mm=weld.plan.lag_mm,
            limits={sense: dict(own) for sense, own in limits.fixed.items()},
            limits_along=limits.along,
            z_down=False,
            bag=str(bag.folder.relative_to(self._root)) if bag and bag.folder else None,
            gaps=(*snapshot.gaps, *weld.gaps, *(bag.gaps() if bag else ())),
        )
        return resuming.joined(weld.begun, record) if weld.begun else record


def _with_short_coordinates(finding: Finding) -> Finding:
    """They travel as float32."""
    start, end = (
        [round(mm, 2) for mm in xyz] for xyz in (finding.start_xyz_mm, finding.end_xyz_mm)
    )
    return replace(finding, start_xyz_mm=tuple(start), end_xyz_mm=tuple(end))
