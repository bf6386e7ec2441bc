"""The roi_splitter stage: a frame in, the recipe's regions out."""

import numpy as np

from weld_monitor.samples import Frame, Moment, Region, Regions
from weld_monitor.senses.vision.drawing import draw_regions
from weld_monitor.senses.vision.regions import cut_regions
from weld_monitor.senses.vision.settings import WHOLE_TABLE, RegionSettings, VisionSettings

_WIDE_VIEW = 0.25  # of the frame's area


class RoiSplitter:
    """The classifier checks the camera on the largest region, and a close crop of a sound view
    can look black, saturated or fogged. So a recipe with no wide region gets the whole frame too.
    """

    def __init__(self, settings: VisionSettings) -> None:
        self._table = settings.regions
        if not any(map(_is_wide_view, self._table.values())):
            self._table = WHOLE_TABLE | self._table
        self._newest: tuple[np.ndarray, tuple[Region, ...]] | None = None

    def process(self, frame: Frame, moment: Moment) -> list[Regions]:
        regions = cut_regions(frame.pixels, self._table)
        self._newest = frame.pixels, regions
        height, width = frame.pixels.shape[:2]
        return [Regions(frame.header, width, height, regions)]

    def picture(self) -> np.ndarray | None:
        return draw_regions(*self._newest) if self._newest else None


def _is_wide_view(region: RegionSettings) -> bool:
    return region.width * region.height >= _WIDE_VIEW and not (region.contours or region.squares)
