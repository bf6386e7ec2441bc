"""The choices of one training, with defaults that follow from the architecture."""

import math
from dataclasses import dataclass

from weld_monitor.inference.preprocessing import MAX_SIDE_PX, MIN_SIDE_PX

HYBRID = "hybrid"
BASIC = "basic"
HYBRID_STEM = "mobilenetv4_conv_small.e2400_r224_in1k"
WEIGHTS = ("frozen", "finetune", "scratch")
CONTRASTS = ("local", "global")
IMBALANCES = ("weights", "resample", "focal", "none")


@dataclass(frozen=True)
class Plan:
    architecture: str = HYBRID
    weights: str = "frozen"
    contrast: str = "local"
    size: tuple[int, int] | None = None  # width, height
    epochs: int = 10
    patience: int = 2
    imbalance: str = "weights"
    augment: float = 1.0
    flip: bool = True
    views: int = 16
    seed: int = 0
    min_probability: float = 0.0
    good_probability: float = 0.5

    @property
    def frozen(self) -> bool:
        return self.weights == "frozen"

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        """The chosen size, or the architecture's usual area in the shape of the images."""
        if self.size:
            return self.size
        area = {HYBRID: 160 * 96, BASIC: 96 * 64}.get(self.architecture, 224 * 224)
        scale = math.sqrt(area / (width * height))
        wide, high = (
            min(max(16 * round(side * scale / 16), MIN_SIDE_PX), MAX_SIDE_PX)
            for side in (width, height)
        )
        return wide, high
