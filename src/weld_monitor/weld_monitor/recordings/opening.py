"""Tells what a path holds, and opens it."""

from collections.abc import Iterable
from pathlib import Path

from weld_monitor.bags.reader import is_bag
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.recording import Recording

MAX_FOLDER_DEPTH = 6


def open_recording(path: Path | str) -> Recording:
    return BagRecording(Path(path))


def find_recordings(given: Iterable[Path]) -> list[Path]:
    """A folder that is no recording stands for the recordings under it, if it has any."""
    return list(dict.fromkeys(found for path in given for found in _under(path) or [path]))


def _under(path: Path, depth: int = 0) -> list[Path]:
    if is_bag(path):
        return [path]
    if not path.is_dir() or depth == MAX_FOLDER_DEPTH:
        return []
    inside = (child for child in sorted(path.iterdir()) if not child.name.startswith("."))
    return [found for child in inside for found in _under(child, depth + 1)]
