"""The roi_splitter stage: a frame in, the recipe's regions out."""

import numpy as np

from weld_monitor.recipe import Recipe
from weld_monitor.samples import Frame, Moment, Region, Regions
from weld_monitor.vision.drawing import draw_regions
from weld_monitor.vision.regions import cut_regions


class RoiSplitter:
    def __init__(self, recipe: Recipe) -> None:
        self._table = recipe.regions
        self._newest: tuple[np.ndarray, tuple[Region, ...]] | None = None

    def process(self, frame: Frame, moment: Moment) -> list[Regions]:
        regions = cut_regions(frame.pixels, self._table)
        self._newest = frame.pixels, regions
        height, width = frame.pixels.shape[:2]
        return [Regions(frame.header, width, height, regions)]

    def picture(self) -> np.ndarray | None:
        return draw_regions(*self._newest) if self._newest else None
