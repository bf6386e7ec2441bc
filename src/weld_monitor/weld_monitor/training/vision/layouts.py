"""Finds labelled frames in class folders, the Bacioiu JSON layout and bags with label files."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from weld_monitor.bags.reader import is_bag
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.evidence import GOOD, UNKNOWN
from weld_monitor.core.text import printable
from weld_monitor.recordings.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_frames
from weld_monitor.recordings.labels import (
    LABEL_FILE,
    Span,
    by_recording,
    read_spans,
    samples_in_spans,
    snake_case,
)
from weld_monitor.records.record import BAGS_FOLDER, RECORD_FILE
from weld_monitor.samples import Frame

_log = logging.getLogger(__name__)
_SPLITS = {"train", "valid", "val", "validation", "test"}
_GOOD_NAMES = {"good_weld", "good_welds", "ok", "normal"}
_CLASS_LIST = "labels.txt"
_INDEX = TypeAdapter(dict[str, int])


@dataclass(frozen=True)
class Recording:
    """A file of one weld run: an image or video with one label, or a bag with labelled spans."""

    run: str
    path: Path
    label: str = ""
    spans: tuple[Span, ...] = ()
    listed: frozenset[str] = frozenset()  # every class in the list that its label came from

    def frames(self, topic: str | None) -> Iterator[tuple[str, Frame]]:
        if not self.spans:
            return ((self.label, frame) for frame in read_frames(self.path))
        found = samples_in_spans(self.spans, (Frame,), {Frame: topic} if topic else None)
        return ((class_name(span.label), frame) for span, _, frame in found)

    @property
    def labels(self) -> set[str]:
        return {class_name(span.label) for span in self.spans} or {self.label}


def class_name(text: str) -> str:
    name = snake_case(text)
    if name in ("", UNKNOWN):
        raise InputError(f"'{text}' cannot name a class: rename it")
    return GOOD if name in _GOOD_NAMES else name


def find_recordings(paths: Iterable[Path], independent: bool = False) -> list[Recording]:
    """With `independent`, each loose image in a class folder is a weld of its own."""
    found: list[Recording] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"nothing at '{path}': give a folder of labelled frames or bags")
        found += _recordings(path, independent)
    filled = {label for one in found for label in one.labels}
    if empty := sorted({label for one in found for label in one.listed} - filled):
        raise InputError(
            f"the class '{empty[0]}' is empty: add frames, or cut it from {_CLASS_LIST}"
        )
    return list(dict.fromkeys(found))


def _recordings(path: Path, independent: bool) -> list[Recording]:
    if path.is_file():
        return _from_index(path) if path.suffix.lower() == ".json" else _from_spans(path)
    if (path / LABEL_FILE).is_file():
        return _from_spans(path / LABEL_FILE)
    folders = [child for child in _children(path) if child.is_dir()]
    if any(path.glob(f"*/*/{RECORD_FILE}")):
        bags = sorted(bag for bag in path.glob(f"{BAGS_FOLDER}/*") if bag.is_dir())
        return _from_labelled_bags(path, bags)
    if any((folder / LABEL_FILE).is_file() or is_bag(folder) for folder in folders):
        return _from_labelled_bags(path, folders)
    is_split = bool(folders) and all(folder.name.lower() in _SPLITS for folder in folders)
    if is_split or any(path.glob(f"*/*/{LABEL_FILE}")):
        return [found for folder in folders for found in _recordings(folder, independent)]
    if (index := path / f"{path.resolve().name}.json").is_file():
        return _from_index(index)
    if not folders:
        raise InputError(
            f"no labelled frames in '{path}': give a folder for each class, a JSON index, "
            f"or bags with a {LABEL_FILE}"
        )
    return [found for folder in folders for found in _from_class_folder(folder, independent)]


def _children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith((".", "__")))


def _is_footage(path: Path) -> bool:
    return path.suffix.lower() in (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES) and path.name[0] != "."


def _from_class_folder(folder: Path, independent: bool) -> list[Recording]:
    label, found = class_name(folder.name), []
    for child in _children(folder):
        if child.is_dir():
            files = sorted(filter(_is_footage, child.rglob("*")))
            found += [Recording(child.name, file, label) for file in files]
        elif _is_footage(child):
            if child.suffix.lower() in VIDEO_SUFFIXES:
                run = child.stem
            elif independent:
                run = f"{label}/{child.stem}"
            else:
                run = re.sub(r"[\W_]*\d+\W*$", "", child.stem) or label
            found.append(Recording(run, child, label))
    if not found:
        raise InputError(f"the class '{folder.name}' is empty: fill or remove {folder}")
    return found


def _from_labelled_bags(parent: Path, folders: list[Path]) -> list[Recording]:
    """Few of a cell's welds are reviewed, and the quota may delete a bag from under its labels."""
    labelled = [folder for folder in folders if (folder / LABEL_FILE).is_file()]
    if not labelled:
        raise InputError(
            f"no recording in '{parent}' has a {LABEL_FILE}: review welds that have bags in the "
            "console, or write one for each"
        )
    if unlabelled := len(folders) - len(labelled):
        _log.warning("leaving out %d of %d recordings: no %s", unlabelled, len(folders), LABEL_FILE)
    found = []
    for folder in labelled:
        own = _from_spans(folder / LABEL_FILE)
        is_emptied = _children(folder) == [folder / LABEL_FILE]
        if is_emptied and [one.path for one in own] == [folder.resolve()]:
            _log.warning("%s", printable(f"leaving out {folder}, whose recording is gone"))
        else:
            found += own
    return found


def _from_spans(path: Path) -> list[Recording]:
    spans = sorted(by_recording(read_spans(path)).items())
    return [Recording(str(bag), bag, spans=tuple(own)) for bag, own in spans]


def _from_index(index: Path) -> list[Recording]:
    try:
        numbers = _INDEX.validate_json(index.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        cause = f"{index}: {first_fault(error)}"
        raise InputError(
            f"{cause}: give one object that maps RUN/IMAGE to a class number"
        ) from None
    names = _class_list(index)
    found, listed = [], frozenset(names.values())
    for image, number in sorted(numbers.items()):
        if number not in names:
            raise InputError(f"{index}: '{image}' has class {number}: add it to {_CLASS_LIST}")
        path = index.parent / image.replace("\\", "/")
        found.append(Recording(path.parent.name, path, names[number], listed=listed))
    return found


def _class_list(index: Path) -> dict[int, str]:
    for folder in index.resolve().parents[:2]:
        if (path := folder / _CLASS_LIST).is_file():
            text = path.read_text("utf-8-sig", "replace")
            lines = (re.fullmatch(r"(.*?)[\s,;:=]+(\d+)\s*", line) for line in text.splitlines())
            return {int(line[2]): class_name(line[1]) for line in lines if line}
    raise InputError(f"no {_CLASS_LIST} beside or above {index}: list 'NAME NUMBER' for each class")
