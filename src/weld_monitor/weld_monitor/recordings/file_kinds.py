"""Tells what one file is, by its header where the name leaves doubt."""

import re
from enum import Enum
from pathlib import Path

from weld_monitor.recordings.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from weld_monitor.recordings.logs import LOG_COLUMNS
from weld_monitor.recordings.profile_matrix import is_matrix
from weld_monitor.recordings.profiles import PROFILE_COLUMNS
from weld_monitor.recordings.sound import SUFFIXES as SOUND_SUFFIXES
from weld_monitor.recordings.tables import table_kind

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".tdms"}
_MAYBE_TABLE_SUFFIXES = {".txt", ".dat", ".log", ".asc"}
_DOCUMENT_SUFFIXES = {
    ".bak", ".doc", ".docx", ".html", ".ini", ".json", ".jsonl", ".md", ".npz", ".onnx", ".part",
    ".pdf", ".py", ".rst", ".svg", ".tmp", ".xml", ".yaml", ".yml", ".zip",
}  # fmt: skip
_PAPERWORK = re.compile(r"(.*[-_ .])?(labels?|notes?|readme|licen[cs]e)", re.IGNORECASE)


class FileKind(Enum):
    VIDEO = "video"
    IMAGES = "images"
    SOUND = "sound"
    LOG = "log"
    PROFILES = "profiles"
    UNKNOWN_TABLE = "table"


def is_paperwork(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENT_SUFFIXES or bool(_PAPERWORK.fullmatch(path.stem))


def file_kind(path: Path) -> FileKind | None:
    """None for a file that no sensor wrote. A damaged file is taken for what its name says."""
    suffix = path.suffix.lower()
    if is_paperwork(path):
        return None
    if suffix in IMAGE_SUFFIXES:
        return FileKind.IMAGES
    if suffix in _TABLE_SUFFIXES:
        return _table_kind(path) or FileKind.UNKNOWN_TABLE
    if suffix in _MAYBE_TABLE_SUFFIXES:
        return _table_kind(path) or _media_kind(path)
    if suffix in VIDEO_SUFFIXES:
        return _media_kind(path) or FileKind.VIDEO
    return FileKind.SOUND if suffix in SOUND_SUFFIXES else _media_kind(path)


def _table_kind(path: Path) -> FileKind | None:
    # A log comes first, as a robot's log has x and z too.
    kind = table_kind(path, {"log": LOG_COLUMNS, "profiles": PROFILE_COLUMNS})
    if kind:
        return FileKind(kind)
    return FileKind.PROFILES if is_matrix(path) else None


def _media_kind(path: Path) -> FileKind | None:
    from weld_monitor.recordings.media import track_types

    tracks = track_types(path)
    if "video" in tracks:
        return FileKind.VIDEO
    return FileKind.SOUND if "audio" in tracks else None
