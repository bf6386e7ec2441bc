"""Tells which files of a folder belong to one weld, by their kinds and names."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.bags.reader import is_bag
from weld_monitor.recordings.file_kinds import FileKind, file_kind
from weld_monitor.recordings.images import IMAGE_SUFFIXES, natural_order

DESCRIPTION_FILES = ("recording.yaml", "recording.yml")
# More files of one kind than this are separate welds, not sensors of one weld.
MOST_SENSORS_OF_A_KIND = 4
_WELD_NUMBER = re.compile(
    r"(?:.*?(?<![a-z]))?(?:weld|run|part|seam|layer|pass|bead|trial|test|sample)[-_ ]?\d+"
    r"|\d+(?:[-_]\d+)*",
    re.IGNORECASE,
)
_REPORT_TABLES = ("welds.csv", "findings.csv", "parts.csv")
Members = dict[Path, FileKind]


@dataclass
class Listing:
    """What lies directly in a folder. A subfolder of images counts as one of its `members`."""

    folder: Path
    description: Path | None = None
    members: Members = field(default_factory=dict)
    unknown_tables: list[Path] = field(default_factory=list)
    images: list[Path] = field(default_factory=list)
    bags: list[Path] = field(default_factory=list)
    subfolders: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [path for path, kind in self.members.items() if kind != FileKind.IMAGES]

    def is_one_weld(self) -> bool:
        if self.description:
            return True
        if self.bags:
            return False
        if not self.files:
            return bool(self.images) and not (self.members or self.subfolders)
        return _belong_together(self.members) and not _weld_numbers_differ(self.members)

    def welds(self) -> dict[Path, Members]:
        """The separate welds. Several files that share a name go by it, with no extension."""
        named: dict[str, Members] = defaultdict(dict)
        for path, kind in self.members.items():
            named[_weld_name(path)][path] = kind
        welds = {}
        for name, members in named.items():
            if len(members) > 1 and _belong_together(members) and not (self.folder / name).exists():
                welds[self.folder / name] = members
            else:
                welds |= {path: {path: kind} for path, kind in members.items()}
        return welds


def list_folder(folder: Path) -> Listing:
    listing = Listing(folder)
    for path in _visible(folder):
        if path.name.lower() in DESCRIPTION_FILES:
            listing.description = path
        elif is_bag(path):
            listing.bags.append(path)
        elif path.is_dir():
            if _holds_only_images(path):
                listing.members[path] = FileKind.IMAGES
            else:
                listing.subfolders.append(path)
        elif path.is_file():
            kind = file_kind(path)
            if kind == FileKind.IMAGES:
                listing.images.append(path)
            elif kind == FileKind.UNKNOWN_TABLE:
                listing.unknown_tables.append(path)
            elif kind:
                listing.members[path] = kind
    return listing


def files_named(path: Path) -> Members:
    """The files that `path` stands for, where it is only the name that they share."""
    return list_folder(path.parent).welds().get(path, {}) if path.parent.is_dir() else {}


def images_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if _is_image(path) and path.is_file()]


def _visible(folder: Path) -> list[Path]:
    # ~$ marks the lock file of an open spreadsheet.
    paths = (path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__MACOSX")))
    # Our own reports may lie among the recordings that they are about.
    if (folder / "index.html").is_file():
        paths = (path for path in paths if path.name not in _REPORT_TABLES)
    if (folder / "record.json").is_file():
        paths = (path for path in paths if not _is_image(path))
    return sorted(paths, key=lambda path: natural_order(path.name))


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _holds_only_images(folder: Path) -> bool:
    try:
        paths = _visible(folder)
    except OSError:
        return False
    others = (path for path in paths if not _is_image(path))
    return any(map(_is_image, paths)) and not any(map(_could_be_recorded, others))


def _could_be_recorded(path: Path) -> bool:
    if path.is_dir() or is_bag(path) or path.name.lower() in DESCRIPTION_FILES:
        return True
    return path.is_file() and file_kind(path) not in (None, FileKind.UNKNOWN_TABLE)


def _belong_together(members: Members) -> bool:
    sensors = {
        path: FileKind.VIDEO if kind == FileKind.IMAGES else kind for path, kind in members.items()
    }
    counts = Counter(sensors.values())
    if max(counts.values()) == 1:
        return True
    if len(counts) == 1 or max(counts.values()) > MOST_SENSORS_OF_A_KIND:
        return False
    # With a.wav and a.csv named as a pair, b.wav is another weld and not another microphone.
    stems = Counter(_stem(path) for path in members)
    return not any(stems[_stem(path)] > 1 and counts[kind] > 1 for path, kind in sensors.items())


def _weld_numbers_differ(members: Members) -> bool:
    """As weld1.mp4 and weld2.mp4 do. The time stamps of different recorders may differ too."""
    numbers: dict[object, set[str]] = defaultdict(set)
    for path, kind in members.items():
        if match := _WELD_NUMBER.match(_stem(path)):
            words = re.sub(r"[\d_ -]+", "", match[0]).lower()
            numbers[words or kind].add(match[0].lower())
    return any(len(found) > 1 for found in numbers.values())


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _weld_name(path: Path) -> str:
    match = _WELD_NUMBER.match(_stem(path))
    return match[0] if match else _stem(path)
