"""Pooled features of the ss304 frames, for each way of looking at them."""

import logging
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
import timm
import torch

from weld_monitor.training.vision.augment import augmented
from weld_monitor.training.vision.descent import batches
from weld_monitor.training.vision.examples import load_examples
from weld_monitor.training.vision.networks import Contrast
from weld_monitor.training.vision.plan import HYBRID_STEM, Plan

TEACHER = "vit_small_patch14_dinov2.lvd142m"
_LAYERS = {8: "fine", 16: "middle", 32: "late"}
_ARC_ZOOM, _ARC_PLACE = 1.25, (0.5, 0.2)


@dataclass(frozen=True)
class Front:
    """All that comes before the read-out. The defaults are those of `tig-ss304`."""

    size: tuple[int, int] = (160, 96)
    pixels: str = "local"  # or "log" or "standardised"
    on_arc: bool = False
    augment: float = Plan.augment
    flip: bool = Plan.flip
    stem: str = HYBRID_STEM
    deepest_stride: int = 32
    views: int = Plan.views


def pooled_features(front, recordings, seed):
    """By "LAYER POOLING": (views, frames, depth). View 0 is the frame as it is."""
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the unused classifier
    examples = load_examples(recordings, Plan(size=front.size))
    images = [_on_arc(image) for image in examples.images] if front.on_arc else examples.images
    stem = (_Teacher if front.stem == TEACHER else _Stem)(front, examples.preprocessing)
    rng = np.random.default_rng(seed)
    prepare, views = examples.preprocessing.prepare, 1 + front.views
    found = defaultdict(list)
    for view in range(views):
        strength = front.augment if view else 0
        for part in batches(np.arange(len(images)), 8):
            pixels = [prepare(augmented(images[n], rng, strength, front.flip)) for n in part]
            for name, values in stem.pooled(torch.from_numpy(np.stack(pixels))):
                found[name].append(values.numpy())
    return {
        name: np.concatenate(own).reshape(views, len(images), -1) for name, own in found.items()
    }


def _on_arc(image):
    rows, columns = image.shape[:2]
    *_, peak = cv2.minMaxLoc(cv2.GaussianBlur(image, (0, 0), columns / 80))
    shift = np.multiply(_ARC_PLACE, (columns, rows)) - _ARC_ZOOM * np.array(peak)
    pose = np.c_[_ARC_ZOOM * np.eye(2), shift]
    return cv2.warpAffine(image, pose, (columns, rows), borderMode=cv2.BORDER_REPLICATE)


class _Stem:
    def __init__(self, front, preprocessing):
        self._front, self._contrast = front, Contrast(preprocessing, local=True)
        self._rectified = []
        self._network = timm.create_model(
            front.stem, pretrained=True, features_only=True, in_chans=1
        ).eval()
        if front.deepest_stride == 16:
            self._network.blocks = self._network.blocks[:3]
        for module in self._network.modules():
            is_norm = isinstance(module, timm.layers.BatchNormAct2d)
            if is_norm and not isinstance(module.act, torch.nn.Identity):
                module.register_forward_hook(lambda _, __, out: self._rectified.append(out))

    def _normalised(self, pixels):
        if self._front.pixels == "local":
            return self._contrast(pixels)
        values = pixels.float().permute(0, 3, 1, 2)
        if self._front.pixels == "log":
            values = torch.log(values + 8)
        spread, mean = torch.std_mean(values, dim=(2, 3), keepdim=True)
        return (values - mean) / spread

    def _layers(self, pixels):
        """The top map, and the last two rectified maps of each stride below it."""
        self._rectified.clear()
        self._network(self._normalised(pixels))
        layers = {}
        if self._front.deepest_stride == 32:
            layers["top"] = self._rectified.pop()
        for stride, name in _LAYERS.items():
            if own := [m for m in self._rectified if m.shape[3] * stride == pixels.shape[2]]:
                layers[name] = torch.cat(own[-2:], dim=1)
        return layers

    @torch.no_grad()
    def pooled(self, pixels):
        brightness = pixels.float().permute(0, 3, 1, 2)
        for name, maps in self._layers(pixels).items():
            # The pool is brighter than the plate, which tells only of the day.
            lit = torch.nn.functional.adaptive_avg_pool2d(brightness, maps.shape[2:])
            lit = lit / lit.mean(dim=(2, 3), keepdim=True)
            yield f"{name} mean", maps.mean(dim=(2, 3))
            yield f"{name} lit", (maps * lit).mean(dim=(2, 3))
            yield f"{name} max", maps.amax(dim=(2, 3))


class _Teacher:
    def __init__(self, front, preprocessing):
        self._contrast = Contrast(preprocessing, local=True)
        self._network = timm.create_model(
            front.stem, pretrained=True, in_chans=1, img_size=front.size[::-1]
        ).eval()

    @torch.no_grad()
    def pooled(self, pixels):
        tokens = self._network.forward_features(self._contrast(pixels))
        yield "tokens", torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
