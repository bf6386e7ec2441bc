"""Decodes video through FFmpeg."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import MAX_PIXELS, check_size
from weld_monitor.recordings.media import VIDEO_FORMATS
from weld_monitor.samples import Frame, Header


def file_frames(path: Path) -> Iterator[Frame]:
    options = {"protocol_whitelist": "file", "format_whitelist": VIDEO_FORMATS}
    # The prefix keeps a name with a colon from being taken for a URL.
    return decode_frames(f"file:{path}", str(path), "give an image or a video", options=options)


def decode_frames(address: str, name: str, remedy: str, **how: Any) -> Iterator[Frame]:
    converter = VideoReformatter()
    empty = True
    try:
        with av.open(address, "r", metadata_errors="ignore", **how) as container:
            for stream in container.streams.video[:1]:
                if stream.codec_context is None:
                    raise InputError(f"'{name}' has a video of an unknown codec: {remedy}")
                check_size(stream.width or 1, stream.height or 1, f"'{name}'")
                stream.codec_context.options["max_pixels"] = str(MAX_PIXELS)
                for picture in container.decode(stream):
                    if empty:
                        matrix = _display_matrix(picture)
                    empty = False
                    stamp_ns = max(round((picture.time or 0) * 1e9), 0)
                    yield Frame(
                        Header(stamp_ns, name), _upright(_pixels(picture, converter), matrix)
                    )
    except av.ExitError:
        raise InputError(f"'{name}' does not answer: {remedy}") from None
    except av.FFmpegError as error:
        raise InputError(f"cannot read '{name}' ({error.strerror}): {remedy}") from None
    if empty:
        raise InputError(f"'{name}' has no frames: {remedy}")


def _pixels(picture: av.VideoFrame, converter: VideoReformatter) -> np.ndarray:
    deep = picture.format.components[0].bits > 8
    if picture.format.name.startswith("gray"):
        return converter.reformat(picture, format="gray16le" if deep else "gray").to_ndarray()
    if deep:
        return converter.reformat(picture, format="rgb48le").to_ndarray()[..., ::-1].copy()
    return converter.reformat(picture, format="bgr24").to_ndarray()


def _display_matrix(picture: av.VideoFrame) -> np.ndarray | None:
    """The rotation tag, as the 2x2 matrix that takes a stored (x, y) to the one shown."""
    data: Any = picture.side_data.get("DISPLAYMATRIX")
    return None if data is None else np.frombuffer(data, np.int32).reshape(3, 3)[:2, :2].T


def _upright(pixels: np.ndarray, matrix: np.ndarray | None) -> np.ndarray:
    """Turned by quarters, and mirrored, as a player shows it."""
    if matrix is None:
        return pixels
    if abs(int(matrix[0, 1])) > abs(int(matrix[0, 0])):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[:, ::-1]
    if matrix[0, 0] < 0:
        pixels = pixels[:, ::-1]
    if matrix[1, 1] < 0:
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)
