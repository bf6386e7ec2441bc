"""Tries a taught recipe on each new weld's bag, while the recipe in use goes on guarding."""

import itertools
import json
import logging
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from weld_monitor.bags.reader import METADATA_FILE
from weld_monitor.console.accounts import console_home
from weld_monitor.console.lesson import Lesson
from weld_monitor.console.rejudging import BaggedWeld, Result
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.records import search
from weld_monitor.records.index import RecordIndex
from weld_monitor.records.record import read_record
from weld_monitor.records.reviews import bag_of

MAX_TRIED = 1000
_LOOK_S = 1.0
# One that cannot keep up leaves out the welds before these.
_BACKLOG = 20
_log = logging.getLogger(__name__)


def _home() -> Path:
    return console_home() / "trials"


class Tried(BaseModel):
    record: str
    started: float
    part: str
    current: Result
    new: Result
    gaps: tuple[str, ...] = ()  # what the recorder could not keep, which may explain a difference

    @property
    def differs(self) -> bool:
        return (self.current.result, self.current.stopped) != (self.new.result, self.new.stopped)


class Trial(BaseModel):
    number: int
    lesson: str
    job: int
    records: Path
    by: str
    began: datetime = Field(default_factory=lambda: datetime.now(timezone.utc))
    ended: datetime | None = None
    ended_by: str = ""

    @property
    def welds(self) -> search.Selection:
        """Those of its job that were made while it ran."""
        end = self.ended or datetime.now(timezone.utc)
        between = "finished AND job = ? AND started BETWEEN ? AND ?"
        return search.Selection().where(between, self.job, self.began.timestamp(), end.timestamp())

    @property
    def _results(self) -> Path:
        return _home() / f"{self.number}.jsonl"

    def save(self) -> None:
        write_atomically(_home() / f"{self.number}.json", self.model_dump_json(indent=1).encode())

    def end(self, by: str) -> None:
        self.ended, self.ended_by = datetime.now(timezone.utc), by
        self.save()

    def note(self, tried: Tried) -> None:
        # Each starts a line, so one that a power cut left unfinished spoils no other.
        with self._results.open("a", encoding="utf-8") as file:
            file.write(f"\n{tried.model_dump_json()}")

    def tried(self) -> dict[str, Tried]:
        """By record, oldest first."""
        found = {}
        for line in self._results.read_bytes().splitlines() if self._results.exists() else ():
            with suppress(ValidationError):
                tried = Tried.model_validate_json(line)
                found[tried.record] = tried
        return found


def trials_on(records: Path) -> list[Trial]:
    """Newest first. One whose file is damaged is left out: it never had a say over the cell."""
    found = []
    for path in _home().glob("*.json"):
        with suppress(ValidationError, OSError):
            found.append(Trial.model_validate_json(path.read_bytes()))
    return sorted((each for each in found if each.records == records), key=lambda t: -t.number)


def running_trial(records: Path) -> Trial | None:
    return next((trial for trial in trials_on(records)[:1] if not trial.ended), None)


def begin_trial(lesson: Lesson, records: Path, by: str) -> Trial:
    """It takes the place of one that is running."""
    if running := running_trial(records):
        running.end(by)
    number = next(n for n in itertools.count(1) if not any(_home().glob(f"{n}.json*")))
    trial = Trial(number=number, lesson=lesson.name, job=lesson.order().job, records=records, by=by)
    trial.save()
    return trial


class TrialRunner(threading.Thread):
    """Hands each new bag to a process of the lowest priority, which lives as long as the trial."""

    def __init__(self, index: RecordIndex) -> None:
        super().__init__(daemon=True)
        self._index, self._closed = index, threading.Event()
        self._process: subprocess.Popen[str] | None = None

    def close(self) -> None:
        self._closed.set()
        while self.is_alive():
            if process := self._process:
                process.kill()
            self.join(0.1)

    def run(self) -> None:
        last_warning = ""
        while not self._closed.wait(_LOOK_S):
            try:
                if trial := running_trial(self._index.root):
                    self._try_next(trial)
                else:
                    self._end_process()
            except (InputError, OSError) as error:
                if str(error) != last_warning:
                    _log.warning("the trial cannot go on: %s", error)
                last_warning = str(error)
        self._end_process()

    def _try_next(self, trial: Trial) -> None:
        if len(tried := trial.tried()) >= MAX_TRIED:
            trial.end("")
            return
        self._index.refresh()
        for row in reversed(search.welds(self._index, trial.welds.where("has_bag"), _BACKLOG)):
            if row["folder"] in tried:
                continue
            folder = self._index.root / row["folder"]
            record = read_record(folder)
            bag = bag_of(folder, record)
            if not (bag and (bag / METADATA_FILE).exists()):  # which is written last
                continue
            passes = search.earlier_passes(self._index, row)
            weld = BaggedWeld(bag=bag, job=record.job, seam=record.seam, earlier_passes=passes)
            new = self._ask(Lesson(trial.lesson).recipe, weld)
            if not self._closed.is_set():
                current = Result(result=row["result"], stopped=row["stopped"], reason=row["reason"])
                names = {"record": row["folder"], "started": row["started"], "part": row["part"]}
                trial.note(Tried(**names, current=current, new=new, gaps=record.gaps))
            return

    def _ask(self, recipe: Path, weld: BaggedWeld) -> Result:
        if self._process is None:
            command = [sys.executable, "-m", "weld_monitor.console.trial_process"]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        assert self._process.stdin and self._process.stdout
        question = json.dumps([str(recipe), weld.model_dump(mode="json")])
        try:
            print(question, file=self._process.stdin, flush=True)
            return Result.model_validate_json(self._process.stdout.readline())
        except (BrokenPipeError, ValidationError):
            self._end_process()
            return Result(result="not_decidable", reason="the trial's process ended on this weld")

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()
