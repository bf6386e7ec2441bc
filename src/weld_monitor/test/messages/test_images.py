from contextlib import closing

import cv2
import numpy as np
import pytest
from counterparts import CvBridge

from weld_monitor.core.errors import InputError
from weld_monitor.messages.codec import decode, encode, encode_fields
from weld_monitor.messages.images import COMPRESSED_IMAGE, IMAGE
from weld_monitor.samples import Frame, Header

BLUE, GREEN, RED = 30, 120, 220


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)


def image(pixels, encoding, padding=0, **changes):
    rows = pixels.reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    height, width = pixels.shape[:2]
    fields = {"height": height, "width": width, "encoding": encoding, "step": rows.shape[1]}
    return {**fields, "data": rows.tobytes(), **changes}


def pixels_of(fields):
    return decode(IMAGE, encode_fields(IMAGE, fields)).pixels


def decompressed(form, data):
    fields = {"format": form, "data": bytes(data)}
    return decode(COMPRESSED_IMAGE, encode_fields(COMPRESSED_IMAGE, fields)).pixels


def mosaic(pattern):
    tile = np.array([{"r": RED, "g": GREEN, "b": BLUE}[c] for c in pattern], np.uint8)
    return np.tile(tile.reshape(2, 2), (4, 5))


@pytest.fixture(scope="module")
def cv_bridge():
    with closing(CvBridge()) as bridge:
        yield bridge


def test_padded_rows_give_exact_pixels():
    pixels = noise(5, 641, 3)
    fields = image(pixels, "bgr8", padding=1)
    assert fields["step"] == 1924
    np.testing.assert_array_equal(pixels_of(fields), pixels)


@pytest.mark.parametrize("padding", [0, 1, 2])
def test_big_endian_mono16_is_the_same_as_little_endian(padding):
    pixels = noise(4, 6, dtype=np.uint16)
    big = pixels_of(image(pixels.astype(">u2"), "mono16", padding, is_bigendian=1))
    assert big.dtype == np.uint16
    np.testing.assert_array_equal(big, pixels)
    np.testing.assert_array_equal(pixels_of(image(pixels, "mono16", padding)), pixels)


def test_twelve_bit_values_reach_the_camera_stage_unscaled():
    pixels = noise(4, 6, dtype=np.uint16) >> 4
    np.testing.assert_array_equal(pixels_of(image(pixels, "mono16")), pixels)


def test_a_frame_is_a_view_of_its_message():
    data = encode_fields(IMAGE, image(noise(48, 64), "8UC1"))
    pixels = decode(IMAGE, data).pixels
    np.testing.assert_array_equal(pixels, noise(48, 64))
    assert np.shares_memory(pixels, np.frombuffer(data, np.uint8))


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_gives_the_right_colours(pattern):
    assert (pixels_of(image(mosaic(pattern), f"bayer_{pattern}8")) == (BLUE, GREEN, RED)).all()


@pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra"])
def test_channels_become_bgr(order):
    colour = [{"r": RED, "g": GREEN, "b": BLUE, "a": 255}[c] for c in order]
    pixels = np.full((2, 3, len(order)), colour, np.uint8)
    assert (pixels_of(image(pixels, f"{order}8")) == (BLUE, GREEN, RED)).all()


@pytest.mark.parametrize(
    ("encoding", "red"), [("yuv422", (90, 81, 240, 81)), ("yuv422_yuy2", (81, 90, 81, 240))]
)
def test_yuv_gives_the_right_colours(encoding, red):
    pixels = np.tile(np.array(red, np.uint8), (2, 2)).reshape(2, 4, 2)
    np.testing.assert_allclose(pixels_of(image(pixels, encoding))[1, 3], (0, 0, 255), atol=2)


@pytest.mark.parametrize(
    "changes",
    [
        {"step": 0},
        {"data": bytes(23)},
        {"width": 0},
        {"height": 2**32 - 1},
        {"encoding": "32FC1"},
        {"encoding": "64FC2"},
        {"encoding": "nv12"},
        {"encoding": "nv24"},
        {"encoding": "yuv422", "width": 3},
    ],
)
def test_an_impossible_image_is_refused(changes):
    with pytest.raises(InputError):
        pixels_of({**image(noise(4, 6), "mono8"), **changes})


@pytest.mark.parametrize(
    "form", ["jpeg", "bgr8; jpeg compressed bgr8", "rgb8; jpeg compressed bgr8", ""]
)
def test_jpeg_is_decoded_whatever_its_format_says(form):
    jpeg = cv2.imencode(".jpg", np.full((16, 16, 3), (BLUE, GREEN, RED), np.uint8))[1]
    np.testing.assert_allclose(decompressed(form, jpeg)[8, 8], (BLUE, GREEN, RED), atol=3)


def test_png_keeps_sixteen_bits():
    pixels = noise(4, 6, dtype=np.uint16)
    png = cv2.imencode(".png", pixels)[1]
    np.testing.assert_array_equal(decompressed("16UC1; png compressed ", png), pixels)


def test_a_compressed_mosaic_gets_its_colours():
    png = cv2.imencode(".png", mosaic("rggb"))[1]
    assert (decompressed("bayer_rggb8; png compressed ", png) == (BLUE, GREEN, RED)).all()


def test_compressed_depth_is_refused_by_name():
    with pytest.raises(InputError, match="compressedDepth"):
        decompressed("16UC1; compressedDepth png", bytes(40))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_cut_picture_is_refused(suffix, kept):
    data = cv2.imencode(suffix, noise(64, 64))[1]
    with pytest.raises(InputError, match="cut short"):
        decompressed("", data[: int(kept * len(data))])


@pytest.mark.parametrize(
    ("encoding", "channels", "wanted"),
    [
        ("mono8", 1, "mono8"),
        ("mono16", 1, "mono16"),
        ("8UC1", 1, "passthrough"),
        ("16UC1", 1, "passthrough"),
        ("bgr8", 3, "bgr8"),
        ("rgb8", 3, "bgr8"),
        ("rgb16", 3, "bgr16"),
        ("bgra8", 4, "bgr8"),
        ("rgba8", 4, "bgr8"),
        ("yuv422", 2, "bgr8"),
        *((f"bayer_{pattern}8", 1, "bgr8") for pattern in ("rggb", "bggr", "gbrg", "grbg")),
    ],
)
def test_pixels_are_those_of_cv_bridge(cv_bridge, encoding, channels, wanted):
    dtype = np.uint16 if "16" in encoding else np.uint8
    fields = image(noise(8, 10, channels, dtype=dtype), encoding)
    np.testing.assert_array_equal(pixels_of(fields), cv_bridge.convert(fields, wanted))


@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv24"])
@pytest.mark.parametrize("padding", [0, 6])
def test_planar_yuv_has_the_colours_of_packed_yuv(encoding, padding):
    y = noise(4, 6) // 2 + 60
    uv = (noise(2, 3, 2) // 4 + 96).repeat(2, axis=0)
    packed = np.dstack([uv.reshape(4, 6), y])
    if encoding == "nv24":
        colour = np.pad(uv.repeat(2, axis=1), ((0, 0), (0, padding), (0, 0)))
    else:
        order = uv[::2] if encoding == "nv12" else uv[::2, :, ::-1]
        colour = np.pad(order.reshape(2, 6), ((0, 0), (0, padding)))
    fields = image(y, encoding, padding)
    fields["data"] += colour.tobytes()
    expected = pixels_of(image(packed, "yuv422"))
    np.testing.assert_allclose(pixels_of(fields).astype(int), expected, atol=1)
    if not padding:
        by_buffer = {**fields, "step": len(fields["data"]) // 4}
        assert np.array_equal(pixels_of(by_buffer), pixels_of(fields))


@pytest.mark.parametrize("order", "<>")
def test_float_pixels_keep_their_values_and_can_be_sent_on(order):
    levels = (noise(4, 6) / 255).astype(f"{order}f4")
    pixels = pixels_of(image(levels, "32FC1", padding=3, is_bigendian=order == ">"))
    assert pixels.dtype == np.float32 and np.array_equal(pixels, levels)
    assert np.array_equal(decode(*encode(Frame(Header(), pixels))).pixels, levels)


@pytest.mark.parametrize("encoding", ["yuv422", "yuv422_yuy2"])
def test_a_jpeg_that_is_labelled_yuv_is_read_as_a_jpeg(encoding):
    colour = np.full((64, 64, 3), (BLUE, GREEN, RED), np.uint8)
    jpeg = cv2.imencode(".jpg", colour)[1].tobytes()
    fields = image(noise(64, 64, 2), encoding)
    for data in (jpeg, jpeg + (b"\xff\xda" + fields["data"])[: -len(jpeg)]):
        pixels = pixels_of({**fields, "data": data})
        np.testing.assert_allclose(pixels.astype(int), colour, atol=3)
    with pytest.raises(InputError, match="cut short"):
        pixels_of({**fields, "data": jpeg[:-20].ljust(len(fields["data"]), b"\0")})
