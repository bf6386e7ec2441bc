"""Images, by cv_bridge's conventions. OpenCV is imported only for those that need converting."""

import re
from functools import cache
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr
from weld_monitor.samples import Frame, Header, Region, Regions

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
REGIONS = "weld_msgs/msg/Regions"

# Channels, and OpenCV's conversion to BGR. It names a Bayer pattern from the second row and column.
_FAMILIES = {
    "mono": (1, ""),
    "bgr": (3, ""),
    "rgb": (3, "RGB2BGR"),
    "bgra": (4, "BGRA2BGR"),
    "rgba": (4, "RGBA2BGR"),
    "bayer_rggb": (1, "BayerBG2BGR"),
    "bayer_bggr": (1, "BayerRG2BGR"),
    "bayer_gbrg": (1, "BayerGR2BGR"),
    "bayer_grbg": (1, "BayerGB2BGR"),
}
_ENCODINGS = {
    **{
        f"{name}{bits}": (f"u{bits // 8}", *how)
        for name, how in _FAMILIES.items()
        for bits in (8, 16)
    },
    **{
        f"{bits}UC{n}": (f"u{bits // 8}", n, "BGRA2BGR" if n == 4 else "")
        for bits in (8, 16)
        for n in (1, 3, 4)
    },
    "32FC1": ("f4", 1, ""),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, "YUV2BGR_UYVY")),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, "YUV2BGR_YUY2")),
}
# A plane of brightness, then one of U and V in pairs: for each pixel in nv24, or each four.
_PLANAR = ("nv12", "nv21", "nv24")
# BT.601 with video's range, as in OpenCV's conversions, of which nv24 has none.
_YUV_TO_BGR = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_ZERO = np.array([16, 128, 128])
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"


@cache
def _layout(encoding: str, big_endian: bool) -> tuple[np.dtype, int, str]:
    if encoding not in _ENCODINGS:
        raise InputError(
            f"the image encoding '{encoding[:40]}' is not a camera's; "
            "publish mono, bgr, rgb or Bayer of 8 or 16 bits, yuv422, nv12, nv21, nv24 or 32FC1"
        )
    code, channels, conversion = _ENCODINGS[encoding]
    return np.dtype(">" + code if big_endian else "<" + code), channels, conversion


def _to_bgr(pixels: np.ndarray, conversion: str) -> np.ndarray:
    import cv2

    try:
        return cv2.cvtColor(pixels, getattr(cv2, f"COLOR_{conversion}"))
    except cv2.error:
        raise InputError(
            f"a {pixels.shape[1]}x{pixels.shape[0]} image does not fit its colour encoding; "
            "check the camera driver"
        ) from None


def _misfit(image: Any) -> InputError:
    return InputError(
        f"a {image.width}x{image.height} {image.encoding} image has step {image.step} and "
        f"{len(image.data)} bytes, which do not fit; check the camera driver"
    )


def _planar_pixels(image: Any) -> np.ndarray:
    import cv2

    height, width, step = image.height, image.width, image.step
    is_full_colour = image.encoding == "nv24"
    rows = 3 * height if is_full_colour else 3 * height // 2
    if step * height == rows * width == len(image.data):  # the step is the buffer's, by height
        step = width
    is_even = is_full_colour or height % 2 == width % 2 == 0
    if not (is_even and 0 < width <= step and 0 < rows * step <= len(image.data)):
        raise _misfit(image)
    planes = image.data[: rows * step].reshape(rows, step)
    if not is_full_colour:
        return _to_bgr(planes[:, :width], f"YUV2BGR_{image.encoding.upper()}")
    colour = planes[height:].reshape(height, step, 2)[:, :width]
    matrix = np.column_stack([_YUV_TO_BGR, -_YUV_TO_BGR @ _YUV_ZERO])
    return cv2.transform(cv2.merge([planes[:height, :width], colour]), matrix)


def _jpeg_pixels(image: Any) -> np.ndarray:
    """usb_cam's raw_mjpeg is labelled yuv422. Old bytes fill its buffer after the picture."""
    data = image.data.tobytes()
    end = data.find(_JPEG_END, data.find(_JPEG_SCAN))
    return _decompressed(data[: end + len(_JPEG_END)] if end > 0 else data, image.encoding)


def _pixels(image: Any) -> np.ndarray:
    if image.encoding in _PLANAR:
        return _planar_pixels(image)
    dtype, channels, conversion = _layout(image.encoding, bool(image.is_bigendian))
    if channels == 2 and image.data[: len(_JPEG_START)].tobytes() == _JPEG_START:
        return _jpeg_pixels(image)
    height, width, step = image.height, image.width, image.step
    pixel_size = channels * dtype.itemsize
    fits = 0 < width * pixel_size <= step and 0 < height * step <= len(image.data)
    if not fits or (channels == 2 and width % 2):  # YUV pixels come in pairs
        raise _misfit(image)
    pixels: np.ndarray = np.ndarray(
        (height, width, channels), dtype, image.data, 0, (step, pixel_size, dtype.itemsize)
    )
    if channels == 1:
        pixels = pixels[:, :, 0]
    if not (dtype.isnative and pixels.flags.aligned):
        pixels = pixels.astype(dtype.newbyteorder("="))
    return _to_bgr(pixels, conversion) if conversion else pixels


def frame_from_image(image: Any) -> Frame:
    return Frame(cdr.header_from(image.header), _pixels(image))


def _decompressed(data: bytes, label: str) -> np.ndarray:
    import cv2

    from weld_monitor.core.pixels import has_overlong_png_chunk

    # Some OpenCV versions fill the missing part of a cut JPEG with grey, and report success.
    cut = data.startswith(_JPEG_START) and data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN)
    cut = cut or has_overlong_png_chunk(data)
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    try:
        pixels = None if cut else cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(
            f"a compressed image ('{label[:40]}') is cut short or is not JPEG or PNG; "
            "check the camera driver"
        )
    return pixels


def frame_from_compressed(image: Any) -> Frame:
    if "compressedDepth" in image.format:
        raise InputError("compressedDepth holds a depth map; choose a camera's image topic")
    pixels = _decompressed(image.data.tobytes(), image.format)
    # image_transport writes "<encoding>; <codec> compressed <stored encoding>". It stores colour
    # as BGR, and a Bayer mosaic as it is.
    original, _, stored = image.format.partition(";")
    if pixels.ndim == 2 and original.startswith("bayer_") and original in _ENCODINGS:
        pixels = _to_bgr(pixels, _ENCODINGS[original][2])
    elif pixels.ndim == 3 and re.search(r"compressed rgba?(8|16)", stored):
        pixels = _to_bgr(pixels, "RGB2BGR")
    return Frame(cdr.header_from(image.header), pixels)


def _encoding(pixels: np.ndarray) -> str:
    if pixels.dtype == np.float32 and pixels.ndim == 2:
        return "32FC1"
    if pixels.dtype not in (np.uint8, np.uint16) or pixels.shape[2:] not in ((), (3,)):
        raise TypeError(f"pixels of {pixels.dtype} {pixels.shape} are neither grey nor BGR")
    return f"{'mono' if pixels.ndim == 2 else 'bgr'}{8 * pixels.itemsize}"


def _image(header: Header, pixels: np.ndarray) -> Any:
    data, encoding = np.ascontiguousarray(pixels), _encoding(pixels)
    height, width = data.shape[:2]
    step = data.nbytes // max(height, 1)
    return cdr.definition(IMAGE).cls(
        cdr.header_message(header), height, width, encoding, 0, step, data.reshape(-1).view("u1")
    )


def image_from_frame(frame: Frame) -> Any:
    return _image(frame.header, frame.pixels)


def regions_from_message(message: Any) -> Regions:
    regions = tuple(Region(r.name, r.x, r.y, _pixels(r.image)) for r in message.regions)
    header = cdr.header_from(message.header)
    return Regions(header, message.frame_width, message.frame_height, regions)


def message_from_regions(regions: Regions) -> Any:
    region = cdr.definition("weld_msgs/msg/Region").cls
    return cdr.definition(REGIONS).cls(
        cdr.header_message(regions.header),
        regions.frame_width,
        regions.frame_height,
        [region(r.name, r.x, r.y, _image(regions.header, r.pixels)) for r in regions.regions],
    )
