"""Centres and unwraps a seam, and cuts it into the tiles that the surface models see."""

import math

import cv2
import numpy as np

from weld_monitor.senses.ring import circles, stains
from weld_monitor.senses.ring.geometry import RingImage, Seam
from weld_monitor.senses.ring.settings import Fill

TILE_PX = 32
TILE_WIDTHS = 2.4
_STRIDE_PX = TILE_PX // 2
_MAX_TILES = 512
_FACE_GREY = 115
_BARE = np.abs(np.linspace(-0.5, 0.5, TILE_PX)) * TILE_WIDTHS > 0.75  # the face beside the seam


def unwrap_seam(image: RingImage, seam: Seam, fill: Fill) -> np.ndarray:
    """A grey strip with the outside at the top, running clockwise from +x, in even light.

    Its scale follows the seam's width, so that one model fits any camera and part size.
    """
    middle, step = seam.middle, seam.width * TILE_WIDTHS / TILE_PX
    tiles = int(np.clip(round(2 * math.pi * middle.radius / step / _STRIDE_PX), 4, _MAX_TILES))
    fine = min(math.ceil(step / 2), 8)
    across = ((np.arange(TILE_PX * fine) + 0.5) / fine - TILE_PX / 2) * step
    strip = circles.unwrap(
        image.pixels, middle.x, middle.y, middle.radius + across, tiles * _STRIDE_PX
    )
    strip = cv2.resize(strip, (TILE_PX, len(strip)), interpolation=cv2.INTER_AREA)
    strip = stains.without_cast(strip)
    strip = stains.fill_stains(strip, stains.find_stains(strip), fill, _BARE)
    strip = strip * (_FACE_GREY / circles.face_level(strip[:, _BARE]))
    return np.ascontiguousarray((strip.T[::-1] + 0.5).clip(0, 255).astype(np.uint8))


def tile_angles(strip: np.ndarray) -> np.ndarray:
    """In degrees. Tiles overlap by half, so each spot is near the middle of one."""
    return np.arange(0, strip.shape[1], _STRIDE_PX) * 360 / strip.shape[1]


def cut_tiles(strip: np.ndarray, angles_deg: np.ndarray) -> np.ndarray:
    """The tiles centred on the angles, shaped (tiles, TILE_PX, TILE_PX)."""
    middles = np.rint(angles_deg / 360 * strip.shape[1]).astype(int)
    columns = middles[:, None] + np.arange(TILE_PX) - TILE_PX // 2
    return np.ascontiguousarray(strip.take(columns, axis=1, mode="wrap").transpose(1, 0, 2))
