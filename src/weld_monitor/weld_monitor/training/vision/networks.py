"""The architectures. Each ends in a map for each class, whose mean is that class's logit.

With such an ending, Grad-CAM on the last feature map is the class's own map, less its bias. So
the exported graph explains itself with no gradients at run time.
"""

import logging

import numpy as np
import torch
from torch import Tensor, nn

from weld_monitor.core.errors import InputError
from weld_monitor.inference.preprocessing import Preprocessing
from weld_monitor.training.vision.plan import BASIC, HYBRID, HYBRID_STEM, Plan

_POOL = 4
_TOKEN_DEPTH = 64


def _blur_matrix(size: int, sigma: float) -> Tensor:
    """Takes `size // _POOL` pooled values to `size` blurred ones."""
    centres = (torch.arange(size // _POOL) + 0.5) * _POOL - 0.5
    weights = torch.exp(-0.5 * ((torch.arange(size)[:, None] - centres) / sigma) ** 2)
    weights = weights * (weights > 1e-6)
    return weights / weights.sum(dim=1, keepdim=True)


class Contrast(nn.Module):
    """uint8 (frames, rows, columns, channels) to centred floats, channels first.

    Local contrast is each pixel's log brightness over that of its surroundings. It takes out the
    arc's glare and the exposure, and leaves the pool's rim, ripples and slag.
    """

    def __init__(self, preprocessing: Preprocessing, local: bool) -> None:
        super().__init__()
        self.local = local
        sigma = (preprocessing.width * preprocessing.height) ** 0.5 / 30
        self.register_buffer("down", _blur_matrix(preprocessing.height, max(sigma, _POOL / 2)))
        self.register_buffer("across", _blur_matrix(preprocessing.width, max(sigma, _POOL / 2)).T)

    def forward(self, pixels: Tensor) -> Tensor:
        values = pixels.float().permute(0, 3, 1, 2)
        if values.shape[1] == 3:
            values = values[:, [2, 1, 0]]
        if not self.local:
            return (values - 115) / 58
        logs = torch.log(values + 8)
        surroundings = self.down @ (nn.functional.avg_pool2d(logs, _POOL) @ self.across)
        return 2 * torch.tanh(3 * (logs - surroundings))


class BasicStem(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.early = nn.Sequential(
            self._block(channels, 16, 2), self._block(16, 32, 2), self._block(32, 48, 2)
        )
        self.late = nn.Sequential(self._block(48, 64, 2), self._block(64, 64, 1))

    @staticmethod
    def _block(inputs: int, outputs: int, stride: int) -> nn.Module:
        convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())

    def forward(self, values: Tensor) -> list[Tensor]:
        middle = self.early(values)
        return [middle, self.late(middle)]


def make_stem(plan: Plan, channels: int) -> nn.Module:
    """A module that gives a list of feature maps, from fine to coarse."""
    if plan.architecture == BASIC:
        return BasicStem(channels)
    import timm

    name = HYBRID_STEM if plan.architecture == HYBRID else plan.architecture
    # timm warns that the classifier's weights go unused.
    logging.getLogger("timm").setLevel(logging.ERROR)
    try:
        return timm.create_model(
            name, pretrained=plan.weights != "scratch", features_only=True, in_chans=channels
        )
    except Exception as error:  # timm and the hub's client raise many kinds
        raise InputError(
            f"cannot load '{name}' ({error}): check the link to the model hub, or give "
            "--weights scratch or another --architecture"
        ) from None


class Attention(nn.Module):
    """One transformer encoder layer, in operators that every back end has."""

    _HEADS = 4

    def __init__(self) -> None:
        super().__init__()
        depth = _TOKEN_DEPTH
        self.project = nn.Sequential(nn.LayerNorm(depth), nn.Linear(depth, 3 * depth))
        self.merge = nn.Linear(depth, depth)
        self.feed = nn.Sequential(
            nn.LayerNorm(depth), nn.Linear(depth, 2 * depth), nn.ReLU(), nn.Linear(2 * depth, depth)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        count, depth = int(tokens.shape[1]), _TOKEN_DEPTH // self._HEADS
        heads = self.project(tokens).reshape(-1, count, 3 * self._HEADS, depth).transpose(1, 2)
        query, key, value = heads.split(self._HEADS, dim=1)
        mixed = (query @ key.transpose(2, 3) / depth**0.5).softmax(dim=-1) @ value
        tokens = tokens + self.merge(mixed.transpose(1, 2).reshape(-1, count, _TOKEN_DEPTH))
        return tokens + self.feed(tokens)


class Transformer(nn.Module):
    """Makes a token of each patch, and lets it attend to all the others."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        rows, columns, depth = self.shape = shape
        self.embed = nn.Linear(depth, _TOKEN_DEPTH)
        self.position = nn.Parameter(0.02 * torch.randn(rows * columns, _TOKEN_DEPTH))
        self.encoder = nn.Sequential(Attention(), Attention(), nn.LayerNorm(_TOKEN_DEPTH))

    def forward(self, features: Tensor) -> Tensor:
        rows, columns, depth = self.shape
        tokens = self.embed(features.reshape(-1, rows * columns, depth)) + self.position
        return self.encoder(tokens).reshape(-1, rows, columns, _TOKEN_DEPTH)


def _read_out(depth: int, classes: int) -> nn.Module:
    layer = nn.Linear(depth, classes)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Head(nn.Module):
    """Features (frames, rows, columns, depth) to class maps (frames, rows, columns, classes).

    The transformer adds to a linear read-out, so it has to learn only what that misses.
    """

    def __init__(self, shape: tuple[int, ...], classes: int, transformer: bool) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(shape[-1]))
        self.register_buffer("scale", torch.ones(shape[-1]))
        self.linear = _read_out(shape[-1], classes)
        self.context = None
        if transformer:
            self.context = nn.Sequential(Transformer(shape), _read_out(_TOKEN_DEPTH, classes))

    def forward(self, features: Tensor) -> Tensor:
        features = (features - self.centre) * self.scale
        maps = self.linear(features)
        return maps if self.context is None else maps + self.context(features)


class Backbone(nn.Module):
    """Pixels to feature maps by name, depth last.

    `top` is for classes, and `patches` for looks. The hybrid adds `texture`, an early, fine map
    on which a troubled pool stands out.
    """

    def __init__(self, plan: Plan, preprocessing: Preprocessing) -> None:
        super().__init__()
        channels, self._hybrid = 3 if preprocessing.colour else 1, plan.architecture == HYBRID
        self.contrast = Contrast(preprocessing, plan.contrast == "local")
        self.stem = make_stem(plan, channels)
        blank = np.zeros((1, preprocessing.height, preprocessing.width, channels), np.uint8)
        try:
            maps = self.eval()(torch.from_numpy(blank))
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"{plan.architecture} fails ({error}): give another --size") from None
        self.top_shape, self.names = tuple(maps["top"].shape[1:]), list(maps)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        *earlier, top = self.stem(self.contrast(pixels))
        maps = {"top": top}
        if isinstance(self.stem, BasicStem):
            # Its top has learnt the classes and little else.
            maps["patches"] = smoothed(earlier[-1])
        else:
            # Which features answer tells more than how strongly: Hellinger's distance.
            active = top.relu()
            maps["patches"] = (active / (active.mean(dim=1, keepdim=True) + 1e-3) + 0.01).sqrt()
        if self._hybrid:
            maps["texture"] = smoothed(earlier[-2])
        return {name: values.permute(0, 2, 3, 1) for name, values in maps.items()}


def smoothed(values: Tensor) -> Tensor:
    return nn.functional.avg_pool2d(values, 3, 1, 1, count_include_pad=False)


class Network(nn.Module):
    def __init__(self, backbone: Backbone, head: Head) -> None:
        super().__init__()
        self.backbone, self.head = backbone, head
        self.output_names = ["class_maps", *backbone.names[1:]]

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        top, *others = self.backbone(pixels).values()
        return self.head(top), *others
