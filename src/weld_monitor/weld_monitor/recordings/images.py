"""Reads frames from images, videos and folders of them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.samples import Frame, Header

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset({
    ".3gp", ".avi", ".flv", ".gif", ".h264", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg",
    ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv",
})  # fmt: skip
MAX_FILES = 2_000_000
MAX_NESTING = 32


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Frames as deep as they were stored. `frame_id` is the file; stamps count from its start."""
    # The decoders take a while to load, and many commands need neither.
    for file in frame_files(path):
        if file.suffix.lower() in IMAGE_SUFFIXES:
            from weld_monitor.recordings.image_pages import read_pages

            yield from (Frame(Header(0, str(file)), pixels) for pixels in read_pages(file))
        else:
            from weld_monitor.recordings.video import file_frames

            yield from file_frames(file)


def frame_files(path: str | Path, may_be_empty: bool = False) -> list[Path]:
    """The file itself, or a folder's images and videos at any depth, with 9 before 10."""
    path = Path(path)
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"there is no file or folder '{path}': give an image, video or folder")
    files: list[Path] = []
    for file in _walk(path, ()):
        files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(f"'{path}' has over {MAX_FILES:,} files: give a part of it")
    if not (files or may_be_empty):
        raise InputError(f"'{path}' holds no images or videos: give a folder that does")
    return files


def _walk(folder: Path, parents: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in parents:
        return
    if len(parents) > MAX_NESTING:
        raise InputError(f"'{folder}' is over {MAX_NESTING} folders deep: give a folder inside")
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: natural_order(entry.name))
    for entry in entries:
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, (*parents, real))
        elif path.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES and entry.is_file():
            yield path


def natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
