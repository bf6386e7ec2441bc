"""Reads frames from images, videos and folders of them."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import MAX_PIXELS, check_size, has_overlong_png_chunk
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
_MAX_IMAGE_BYTES = 8 * MAX_PIXELS
_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Frames as deep as they were stored. `frame_id` is the file; stamps count from its start."""
    for file in frame_files(path):
        if file.suffix.lower() in IMAGE_SUFFIXES:
            yield from (Frame(Header(0, str(file)), pixels) for pixels in _pages(file))
        else:
            # FFmpeg takes a while to load, and most runs never need it.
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


def page_count(path: Path) -> int:
    """The frames in an image file: more than one for a TIFF stack."""
    if path.suffix.lower() not in (".tif", ".tiff"):
        return 1
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(path) as image:
                size = image.size
                return sum(page.size == size for page in ImageSequence.Iterator(image))
    except (OSError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError):
        return 1  # reading it says what is wrong


def _pages(path: Path) -> Iterator[np.ndarray]:
    """OpenCV decodes, as it keeps 16-bit colour. Pillow reads the header first, and TIFF stacks."""
    with path.open("rb") as file:
        try:
            with suppress(UnidentifiedImageError):  # such as float colour, which OpenCV may know
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    image = Image.open(file)
                check_size(*image.size, f"'{path}'")
                if image.format == "TIFF" and getattr(image, "is_animated", False):
                    yield from _stack(image)
                    return
                image.verify()
            file.seek(0)
            data = file.read(min(path.stat().st_size, _MAX_IMAGE_BYTES))
            is_cut = has_overlong_png_chunk(data)
            pixels = None if is_cut else cv2.imdecode(np.frombuffer(data, np.uint8), _AS_STORED)
        except Image.DecompressionBombError:
            raise InputError(f"'{path}' has over {MAX_PIXELS:,} pixels: shrink it") from None
        except (OSError, SyntaxError, TypeError, ValueError, cv2.error):
            pixels = None
    if pixels is None:
        raise InputError(f"'{path}' is damaged or not an image: replace or remove it")
    yield pixels


def _stack(image: Image.Image) -> Iterator[np.ndarray]:
    size = image.size
    for page in ImageSequence.Iterator(image):
        if page.size == size:  # any other page is a thumbnail
            is_grey = Image.getmodebase(page.mode) == "L" and len(page.getbands()) == 1
            yield np.array(page) if is_grey else np.array(page.convert("RGB"))[..., ::-1].copy()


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
