"""Builds the shipped model whose features taught looks are made of. It sees no weld.

Run it as `python -m weld_monitor.training.vision.look_features FOLDER`.
"""

import sys
from pathlib import Path

import torch
from torch import Tensor, nn

from weld_monitor.inference.image_model import FEATURES_TASK
from weld_monitor.inference.model import Card
from weld_monitor.inference.preprocessing import Preprocessing
from weld_monitor.inference.store import save_model
from weld_monitor.training.vision.export import synthetic_batch, to_onnx
from weld_monitor.training.vision.networks import smoothed
from weld_monitor.training.vision.plan import HYBRID_STEM

_PREPROCESSING = Preprocessing(width=256, height=160)
_DARK_LEVEL = 4
_CONTRAST = 1.5


class LookFeatures(nn.Module):
    """A unit vector for each 8 pixels. In logs less their mean, exposure hardly counts."""

    def __init__(self) -> None:
        import timm

        super().__init__()
        self.output_names = ["patches"]
        self.stem = timm.create_model(
            HYBRID_STEM, pretrained=True, features_only=True, in_chans=1, out_indices=[2]
        )

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        logs = torch.log(pixels.float().permute(0, 3, 1, 2) + _DARK_LEVEL)
        (maps,) = self.stem(_CONTRAST * (logs - logs.mean(dim=(2, 3), keepdim=True)))
        maps = smoothed(maps).permute(0, 2, 3, 1)
        depth = int(maps.shape[-1])
        # A mean of squares stays within half precision, where their sum may not.
        return (maps / ((maps * maps).mean(dim=-1, keepdim=True) + 1e-4).sqrt() / depth**0.5,)


def build(folder: Path) -> None:
    sample = synthetic_batch(_PREPROCESSING)
    card = Card(
        name=folder.resolve().name,
        task=FEATURES_TASK,
        preprocessing=_PREPROCESSING.model_dump(),
        simulated=False,
        data="No weld: the first layers of a network that was trained on ImageNet-1k",
        credit=f"timm's {HYBRID_STEM}, trained by Ross Wightman",
        licence="Apache-2.0",
    )
    save_model(folder, to_onnx(LookFeatures().eval(), sample), card, sample[:1])


if __name__ == "__main__":
    build(Path(sys.argv[1]))
