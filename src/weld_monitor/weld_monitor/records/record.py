"""A weld's record on disk: a folder with record.json, its traces and its evidence frames."""

import gzip
import itertools
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, model_validator

from weld_monitor.core.along import Along
from weld_monitor.core.decisions import Finding, ScanPass, SeamStretch, Trims
from weld_monitor.core.errors import InputError, first_fault

RECORD_FILE = "record.json"
TRACES_FILE = "traces.jsonl.gz"
BAGS_FOLDER = "bags"
CLIPS_FOLDER = "clips"
RECIPES_FOLDER = "recipes"
STEP_S = 0.1
# The start of every name that `folder_name` gives.
_FOLDER_NAME = re.compile(r"\d{8}T\d{6}Z_weld\d+")


class Source(BaseModel):
    """A recipe, or a model or other file that it names."""

    name: str
    sha256: str | None


class Command(BaseModel):
    time_s: float
    position_mm: float
    action: str
    permit: bool
    latched: bool
    trims: Trims
    cause: str
    reason: str


class Attempt(BaseModel):
    """An acknowledgement, accepted or not."""

    time_s: float
    source: str
    accepted: bool
    detail: str
    by: str = ""


# The same frame untouched, its heat map, and a frame of an earlier weld that was `ok`.
Companion = Literal["clean", "heat", "good"]


def companion_file(file: str, companion: Companion | None) -> str:
    return file.replace(".", f"-{companion}.") if companion else file


class Picture(BaseModel):
    file: str = Field(pattern=r"^frame-\d+\.jpg$")
    time_s: float
    position_mm: float
    caption: str
    sense: str = ""
    occasion: str = ""  # routine, suspicion, finding or stop
    companions: tuple[Companion, ...] = ()

    @property
    def files(self) -> list[str]:
        return [companion_file(self.file, each) for each in (None, *self.companions)]


class Record(BaseModel):
    """Times count from `started`. Until `finished`, the result is never `ok`."""

    format_version: Literal[1] = 1
    started: datetime
    weld: int
    job: int
    part: str
    seam: str
    shadow: bool
    finished: bool
    result: Literal["ok", "not_ok", "not_decidable"]
    reason: str
    duration_s: float
    length_mm: float
    stop_s: float | None
    stop_mm: float | None
    findings: tuple[Finding, ...]
    degraded: tuple[str, ...]
    commands: tuple[Command, ...]
    acknowledgements: tuple[Attempt, ...]
    means: dict[str, dict[str, float]]  # by sense and measure, over the main phase
    frames: tuple[Picture, ...]
    recipe: Source
    models: dict[str, Source]  # by recipe key
    lag_mm: dict[str, float]  # how far behind the torch each sense looks
    z_down: bool  # of the profiles in the traces
    bag: str | None
    gaps: tuple[str, ...]  # what could not be kept
    seam_map: tuple[SeamStretch, ...] = ()
    unseen_mm: dict[str, float] = {}  # of the main phase, by sense
    repairs: int = 0  # the number of the weld that this one reworks
    length_assumed: bool | None = None  # release 0.1.0 did not say
    robot_frame: str = ""  # of the findings' coordinates
    limits: dict[str, dict[str, tuple[float | None, float | None]]] = {}  # by sense and measure
    limits_along: Along = {}
    sender: str = ""  # the start of the supervisor that numbered the weld
    scans: tuple[ScanPass, ...] = ()
    measures: dict[str, float] = {}  # of the whole weld


class SenseStep(BaseModel):
    """The means of one sense's evidence. `judged` is the share of it that had a verdict."""

    judged: float
    defects: dict[str, float]
    measures: dict[str, float]
    mel_db: list[int] = []
    profile_mm: list[tuple[float, float]] = []


class Step(BaseModel):
    """One line of the traces: a tenth of a second of the weld."""

    time_s: float
    position_mm: float
    phase: str
    trims: dict[str, float] = {}
    senses: dict[str, SenseStep] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_release_0_1(cls, line: Any) -> Any:
        """It had one microphone and one profiler, and kept their data beside `senses`."""
        for key, sense in ("mel_db", "sound"), ("profile_mm", "bead"):
            if isinstance(line, dict) and key in line:
                silent = {"judged": 0.0, "defects": {}, "measures": {}}
                line.setdefault("senses", {}).setdefault(sense, silent)[key] = line.pop(key)
        return line


def utc(stamp_ns: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(microseconds=stamp_ns // 1000)


def file_label(part: str) -> str:
    """Safe on any file system, whatever the part is called."""
    return re.sub(r"[^A-Za-z0-9]+", "-", part[:200]).strip("-")[:40]


def folder_name(started: datetime, weld: int, part: str) -> str:
    return f"{started:%Y%m%dT%H%M%S}Z_weld{weld:04d}_{file_label(part)}".rstrip("_")


def make_new_folder(wanted: Path) -> Path:
    """Adds a number to the name if it is taken."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    folder, numbers = wanted, itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = wanted.with_name(f"{wanted.name}_{next(numbers)}")
        else:
            return folder


def recorded_bags(folder: Path) -> list[Path]:
    """The MCAP file of each bag that the recorder wrote, oldest first.

    A bag that the user has renamed, even by adding to its name, is theirs.
    """
    bags = (bag for bag in sorted(folder.glob("*")) if _FOLDER_NAME.match(bag.name))
    files = (bag / f"{bag.name}_0.mcap" for bag in bags if not bag.is_symlink())
    return [file for file in files if file.is_file()]


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / RECORD_FILE).read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{folder / RECORD_FILE}: {first_fault(error)}; restore the file or move it away"
        ) from None


def read_steps(folder: Path, on_damage: Callable[[], object] = lambda: None) -> Iterator[Step]:
    """As far as the traces go: a crash may have cut them, and a full disk left them out."""
    try:
        with gzip.open(folder / TRACES_FILE) as lines:
            yield from map(Step.model_validate_json, lines)
    except FileNotFoundError:
        return
    except (EOFError, gzip.BadGzipFile, zlib.error, ValidationError):
        on_damage()
