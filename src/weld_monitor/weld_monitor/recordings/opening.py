"""Tells what a path holds, and opens it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from weld_monitor.bags.reader import METADATA_FILE, is_bag
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.file_kinds import FileKind, file_kind
from weld_monitor.recordings.folders import DESCRIPTION_FILES, Listing, files_named, list_folder
from weld_monitor.recordings.images import natural_order
from weld_monitor.recordings.logs import USUAL_COLUMNS, ColumnChoices
from weld_monitor.recordings.recording import Recording
from weld_monitor.recordings.weld_files import FileRecording

Opener = Callable[[Path], Recording]
MAX_FOLDER_DEPTH = 32
_KINDS = "a bag, a video, a sound file, a log, a table of profiles, or one weld's folder of them"


def open_recording(path: Path | str, columns: ColumnChoices = USUAL_COLUMNS) -> Recording:
    """A bag, one file, a weld folder, or the files of a folder that share a name."""
    path = Path(path)
    if path.is_file() and path.name.lower() in DESCRIPTION_FILES:
        path = path.parent
    if is_plain_bag(path):
        return BagRecording(path)
    if path.is_dir():
        return _open_folder(list_folder(path), columns)
    if path.is_file():
        kind = file_kind(path)
        if kind is None:
            raise InputError(f"{path} is not a recording: give {_KINDS}")
        return FileRecording(path, {path: kind}, {}, columns)
    if members := files_named(path):
        return FileRecording(path, members, {}, columns)
    raise InputError(f"{path} does not exist: give {_KINDS}")


def is_plain_bag(path: Path) -> bool:
    """Whether it is a bag, and no weld folder that holds one."""
    return path.name == METADATA_FILE or (is_bag(path) and not _is_described(path))


def versions_of(path: Path) -> list[tuple[Path, int, int]]:
    """Each file of the recording, with its size and when it last changed."""
    versions = []
    with suppress(OSError):  # opening it says what is wrong
        for file in _files_of(path):
            status = file.stat()
            versions.append((file.resolve(), status.st_size, status.st_mtime_ns))
    return versions


def _files_of(path: Path) -> list[Path]:
    """Every file that the recording at `path` may be read from."""
    if path.name.lower() in (*DESCRIPTION_FILES, METADATA_FILE):
        path = path.parent
    if path.is_dir():
        return sorted(filter(Path.is_file, path.rglob("*")))
    return [path] if path.is_file() else sorted(files_named(path))


def find_recordings(given: Iterable[Path]) -> list[Path]:
    """A folder that is no recording stands for the recordings under it, if it has any."""
    found = (_under(path, ()) or _unknown_tables(path) or [path] for path in given)
    return list(dict.fromkeys(path for paths in found for path in paths))


def _unknown_tables(path: Path) -> list[Path]:
    """They may be logs whose columns a recipe names."""
    return list(list_folder(path).unknown_tables) if path.is_dir() else []


def _is_described(path: Path) -> bool:
    return any((path / name).is_file() for name in DESCRIPTION_FILES)


def _open_folder(listing: Listing, columns: ColumnChoices) -> Recording:
    if listing.is_one_weld():
        return FileRecording.of_folder(listing, columns)
    found = _under(listing.folder, ())
    if len(found) == 1:
        return open_recording(found[0], columns)
    if not found:
        raise InputError(f"{listing.folder} holds no recording: give {_KINDS}")
    raise InputError(
        f"{listing.folder} holds {len(found)} separate recordings, such as {found[0].name} and "
        f"{found[1].name}: give one, or add a {DESCRIPTION_FILES[0]} if they are one weld"
    )


def _under(path: Path, parents: tuple[Path, ...]) -> list[Path]:
    try:
        if not path.is_dir():
            return [path] if is_bag(path) else []
        if (path / METADATA_FILE).is_file():
            return [path]
        if path.resolve() in parents or len(parents) == MAX_FOLDER_DEPTH:
            return []
        listing = list_folder(path)
    except OSError:
        return [path]  # opening it gives the error, and the rest of the batch goes on
    if listing.description:
        return [path]
    if is_bag(path):  # the parts of a bag that has lost its metadata
        found = [path, *listing.welds()]
        inside = [*listing.subfolders, *(bag for bag in listing.bags if bag.is_dir())]
    else:
        found = [path] if listing.is_one_weld() else _loose_recordings(listing)
        inside = [*listing.subfolders, *listing.bags]
    found += [one for child in inside for one in _under(child, (*parents, path.resolve()))]
    return sorted(found, key=lambda one: [natural_order(part) for part in one.parts])


def _loose_recordings(listing: Listing) -> list[Path]:
    found = list(listing.welds())
    # Among logs, a table with no known column is a bad log. Among bags, it is someone's results.
    if {FileKind.LOG, FileKind.PROFILES} & set(listing.members.values()):
        found += listing.unknown_tables
    return found
