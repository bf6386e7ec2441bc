"""Reads frames from images, videos and folders of them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from weld_monitor.errors import InputError
from weld_monitor.samples import Frame, Header
from weld_monitor.vision.pixels import MAX_PIXELS, check_size

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"}
)
MAX_FILES = 2_000_000
MAX_NESTING = 32
MAX_IMAGE_BYTES = 8 * MAX_PIXELS
_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Frames as deep as they were stored. `frame_id` is the file; stamps count from its start."""
    for file in frame_files(path):
        if file.suffix.lower() in IMAGE_SUFFIXES:
            yield Frame(Header(0, str(file)), read_image(file))
        else:
            # FFmpeg takes a while to load, and most runs never need it.
            from weld_monitor.vision.video import file_frames

            yield from file_frames(file)


def frame_files(path: str | Path) -> list[Path]:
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
    if not files:
        raise InputError(f"'{path}' holds no images or videos: give a folder that does")
    return files


def read_image(path: Path) -> np.ndarray:
    """Grey or BGR pixels, as deep as they were stored."""
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise InputError(f"'{path}' is over {MAX_IMAGE_BYTES:,} bytes: give a smaller image")
    try:
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), _AS_STORED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise InputError(f"'{path}' is damaged or not an image: replace or remove it")
    check_size(pixels.shape[1], pixels.shape[0], f"'{path}'")
    return pixels


def _walk(folder: Path, parents: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in parents:
        return
    if len(parents) > MAX_NESTING:
        raise InputError(f"'{folder}' is over {MAX_NESTING} folders deep: give a folder inside")
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: _natural(entry.name))
    for entry in entries:
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, (*parents, real))
        elif path.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES and entry.is_file():
            yield path


def _natural(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
