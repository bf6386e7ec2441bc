"""Decodes one image file, which may be a stack of several pages."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import MAX_PIXELS, check_size, has_overlong_png_chunk

_MAX_IMAGE_BYTES = 8 * MAX_PIXELS
_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR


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


def read_pages(path: Path) -> Iterator[np.ndarray]:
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
