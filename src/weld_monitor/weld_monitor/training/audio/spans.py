"""Finds labelled sound: class folders of files, recordings with label files, or a label file."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.bags.reader import is_bag
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.text import printable, snake_case
from weld_monitor.recordings.file_kinds import FileKind, file_kind
from weld_monitor.recordings.folders import files_named, list_folder
from weld_monitor.recordings.labels import LABEL_FILE, Span, read_spans
from weld_monitor.recordings.opening import open_recording
from weld_monitor.records.record import BAGS_FOLDER
from weld_monitor.samples import Sound

# As in "012-001" or "run3_02". With one number, as in "weld_7", it is that of the weld.
_PIECE = re.compile(r"(.*\d.*?)[-_ ]+\d+")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """One recording. Those of one `run` are pieces of the same weld."""

    run: str
    spans: list[Span] = field(default_factory=list)


def find_spans(
    paths: Iterable[Path], good: str = GOOD, independent: bool = False
) -> dict[Path, Labelled]:
    """Sound with no label counts as good, but only where none has one."""
    runs: dict[Path, str] = {}
    spans = [span for path in paths for span in _spans_at(path, runs)]
    unlabelled = [span.bag for span in spans if not span.label]
    if unlabelled and len(unlabelled) < len(spans):
        raise InputError(
            f"'{unlabelled[0]}' has no label, though other sound has: "
            f"move it into a folder named for its class, or list it in a {LABEL_FILE}"
        )
    welds: dict[Path, Labelled] = {}
    for span in spans:
        label = GOOD if span.label in ("", snake_case(good)) else span.label
        path = span.bag.resolve()
        run = str(path) if independent else runs.get(span.bag, str(path))
        weld = welds.setdefault(path, Labelled(run))
        weld.spans.append(Span(span.bag, label, span.start_s, span.end_s))
    return welds


def _spans_at(path: Path, runs: dict[Path, str]) -> list[Span]:
    """Adds to `runs` what lies in class folders and is named as part of a run."""
    if not (path.exists() or files_named(path)):
        raise InputError(f"nothing at '{path}': give sound files, recordings, or folders of them")
    if path.suffix.lower() == ".csv":
        return read_spans(path)
    spans = list(_walk(path, "", 0))
    for span in spans:
        if span.bag.is_relative_to(path) and (run := _run_named(span, span.bag.relative_to(path))):
            runs[span.bag] = run
    silent = {one for one in {span.bag for span in spans} if _lacks_sound(one)}
    if len(silent) == len({span.bag for span in spans}):
        raise InputError(f"no sound in '{path}': give sound files, or recordings that have some")
    for one in sorted(silent):
        _log.warning("%s", printable(f"leaving out {one}, which has no sound"))
    return [span for span in spans if span.bag not in silent]


def _run_named(span: Span, inside: Path) -> str:
    if len(inside.parts) < 2 or snake_case(inside.parts[0]) != span.label:
        return ""
    if len(inside.parts) > 2:
        return inside.parts[1]
    piece = _PIECE.fullmatch(inside.stem)
    return piece[1] if piece else ""


def _lacks_sound(path: Path) -> bool:
    return all(stream.sample_type is not Sound for stream in open_recording(path).streams.values())


def _walk(path: Path, label: str, depth: int) -> Iterator[Span]:
    if (path / LABEL_FILE).is_file():
        spans = read_spans(path)
        is_emptied = [child.name for child in path.iterdir()] == [LABEL_FILE]
        if is_emptied and all(span.bag == path for span in spans):
            _log.warning("%s", printable(f"leaving out {path}, whose recording is gone"))
        else:
            yield from spans
    elif _is_one_weld(path):
        yield Span(path, label)
    elif path.is_dir() and depth < 8:
        label = snake_case(path.name) if depth == 1 else label
        children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
        if not label or path.name == BAGS_FOLDER:
            children = _without_unreviewed(children)
        for child in children:
            yield from _walk(child, label, depth + 1)


def _without_unreviewed(children: list[Path]) -> list[Path]:
    """Few of a cell's welds are reviewed, and the others are not known to be good."""
    labelled = {child for child in children if (child / LABEL_FILE).is_file()}
    unreviewed = {child for child in children if is_bag(child)} - labelled
    if not (labelled and unreviewed):
        return children
    total = len(labelled) + len(unreviewed)
    _log.warning("leaving out %d of %d recordings: no %s", len(unreviewed), total, LABEL_FILE)
    return [child for child in children if child not in unreviewed]


def _is_one_weld(path: Path) -> bool:
    """A folder of sound files is a class, however few they are."""
    if is_bag(path) or not path.exists():
        return True
    if path.is_file():
        return file_kind(path) in (FileKind.SOUND, FileKind.VIDEO)
    listing = list_folder(path)
    kinds = list(listing.members.values())
    has_other_sensors = len(set(kinds)) > 1 and kinds.count(FileKind.SOUND) <= 1
    return bool(listing.description) or (has_other_sensors and listing.is_one_weld())
