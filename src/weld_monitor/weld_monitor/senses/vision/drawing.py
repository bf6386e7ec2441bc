"""Shows regions on their frame."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from weld_monitor.core.pixels import bgr_copy
from weld_monitor.samples import Region

# Okabe and Ito's palette, in BGR: colour-blind users can tell these apart.
_COLOURS = ((233, 180, 86), (0, 159, 230), (115, 158, 0), (66, 228, 240), (167, 121, 204))
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_regions(
    pixels: np.ndarray, regions: Sequence[Region], captions: Mapping[str, str] | None = None
) -> np.ndarray:
    """A BGR copy of the frame with each region's own pixels, its outline and its caption.

    A caption is the region's name unless `captions` has another for that name.
    """
    picture = bgr_copy(pixels)
    line = max(round(picture.shape[1] / 640), 1)
    scale = max(picture.shape[1] / 1400, 0.35)
    for region in regions:
        if not np.may_share_memory(region.pixels, pixels):
            height, width = region.pixels.shape[:2]
            place = picture[region.y : region.y + height, region.x : region.x + width]
            place[:] = bgr_copy(region.pixels)
    captioned = np.zeros(picture.shape[:2], bool)
    for index, name in enumerate(dict.fromkeys(region.name for region in regions)):
        colour = _COLOURS[index % len(_COLOURS)]
        crops = [region for region in regions if region.name == name]
        for crop in crops:
            height, width = crop.pixels.shape[:2]
            cv2.rectangle(picture, (crop.x, crop.y, width, height), colour, line)
        caption = (captions or {}).get(name, name)
        (width, height), descent = cv2.getTextSize(caption, _FONT, scale, line)
        height += descent + 2
        x = max(min(crops[0].x, picture.shape[1] - width - 4), 0)
        y = max(crops[0].y - height, 0)
        while captioned[y : y + height, x : x + width].any():
            y += height
        captioned[y : y + height, x : x + width] = True
        cv2.rectangle(picture, (x, y, width + 4, height), colour, cv2.FILLED)
        baseline = (x + 2, y + height - descent)
        cv2.putText(picture, caption, baseline, _FONT, scale, (0, 0, 0), line, cv2.LINE_AA)
    return picture
