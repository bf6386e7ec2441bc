"""Fits a network, its calibration and its looks to some of the examples."""

import copy
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD, UNKNOWN
from weld_monitor.core.progress import progress
from weld_monitor.inference.appearance import AppearanceModel, held_out_scores, thinned
from weld_monitor.inference.image_model import Thresholds, choose_label, pooled, softmax
from weld_monitor.inference.lighting import lighting
from weld_monitor.training.evaluation.folds import folds_by_run
from weld_monitor.training.vision.augment import augmented
from weld_monitor.training.vision.descent import Descent, batches
from weld_monitor.training.vision.examples import Examples
from weld_monitor.training.vision.networks import Backbone, Head, Network
from weld_monitor.training.vision.plan import HYBRID, Plan
from weld_monitor.training.vision.read_out import fit_read_out, fit_temperature

_VALIDATION_FOLDS = 5
_MAX_STORED_VIEWS = 20_000
_MAX_LOOK_FRAMES = 1500
_RATES = {"frozen": 5e-4, "finetune": 5e-4, "scratch": 5e-3}
# Limits are what 99% of frames score while their run is left out, times these. An anomaly can
# stop a weld, and features that were fitted to the runs make those look more familiar than others.
_ANOMALY_MARGIN, _FITTED_NOVELTY_MARGIN = 1.1, 1.3
_LIGHTING_MARGIN, _GAINS = 1.2, (0.8, 1.0, 1.2)


@dataclass(frozen=True)
class Trained:
    """`probabilities` are those of the examples `validated`, each while its run was left out."""

    network: Network
    thresholds: Thresholds
    known_look: AppearanceModel
    lighting: AppearanceModel | None
    validated: np.ndarray
    probabilities: np.ndarray


class Trainer:
    """A frozen backbone passes over each view of each example once, however many fits follow."""

    def __init__(self, examples: Examples, plan: Plan) -> None:
        self.examples, self.plan = examples, plan
        self._rng = np.random.default_rng(plan.seed)
        torch.manual_seed(plan.seed)
        self.backbone = Backbone(plan, examples.preprocessing)
        if plan.frozen:
            self._store_features()

    def pixels(self, indices: np.ndarray, training: bool = False) -> Tensor:
        strength = self.plan.augment if training else 0
        prepare = self.examples.preprocessing.prepare
        images = (self.examples.images[index] for index in indices)
        views = [prepare(augmented(image, self._rng, strength, self.plan.flip)) for image in images]
        return torch.from_numpy(np.stack(views))

    def fit(self, indices: np.ndarray) -> Trained:
        """Stops early, calibrates and sets limits by leaving out runs among `indices`."""
        plan, folds = self.plan, self._validation_folds(indices)
        torch.manual_seed(plan.seed)
        self._rng = np.random.default_rng([plan.seed, 1])
        fit = self._fit_head if plan.frozen else self._fit_all
        network, validated, logits = fit(indices, folds)
        temperature = fit_temperature(logits, self.examples.labels[validated])
        thresholds = Thresholds(
            temperature=temperature,
            min_probability=plan.min_probability,
            good_probability=plan.good_probability,
        )
        some = thinned(indices, _MAX_LOOK_FRAMES)
        summaries = self._summaries(network, some)
        scores = held_out_scores(summaries, self.examples.runs[some])
        margin = 1.0 if plan.frozen else _FITTED_NOVELTY_MARGIN
        known = AppearanceModel.learn(summaries).with_limit(
            margin * float(np.quantile(scores, 0.99))
        )
        lit = self._known_lighting(some) if plan.contrast == "local" else None
        probabilities = softmax(logits / temperature)
        return Trained(network.eval(), thresholds, known, lit, validated, probabilities)

    def _lightings(self, indices: np.ndarray, gain: float = 1.0) -> np.ndarray:
        frames = self.pixels(indices).numpy()
        return np.stack([lighting(cv2.convertScaleAbs(frame, alpha=gain)) for frame in frames])

    def _known_lighting(self, indices: np.ndarray) -> AppearanceModel:
        lightings = np.concatenate([self._lightings(indices, gain) for gain in _GAINS])
        scores = held_out_scores(lightings, np.tile(self.examples.runs[indices], len(_GAINS)))
        limit = _LIGHTING_MARGIN * float(np.quantile(scores, 0.99))
        return AppearanceModel.learn(lightings).with_limit(limit)

    def predict(self, trained: Trained, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each example's probabilities, and whether the model calls it unknown."""
        logits = self._descent(trained.network).predict(indices)
        probabilities = softmax(logits / trained.thresholds.temperature)
        novelties = trained.known_look.scores(self._summaries(trained.network, indices))
        if trained.lighting:
            novelties = np.maximum(novelties, trained.lighting.scores(self._lightings(indices)))
        labels = [
            choose_label(self.examples.classes, *pair, trained.thresholds)
            for pair in zip(probabilities, novelties, strict=True)
        ]
        return probabilities, np.array(labels) == UNKNOWN

    def good_look(self, backbone: Backbone, indices: np.ndarray) -> AppearanceModel | None:
        """Learnt from the good examples alone, in a few views each."""
        if self.examples.classes[0] != GOOD:
            return None
        good = thinned(indices[self.examples.labels[indices] == 0], _MAX_LOOK_FRAMES)
        views = min(self.plan.views, _MAX_LOOK_FRAMES // len(good) - 1)
        runs = np.tile(self.examples.runs[good], 1 + views)
        if len(set(runs)) < 2:
            raise InputError(f"the class '{GOOD}' has a single run left: leave fewer out")
        name = backbone.names[-1]
        maps = np.concatenate([self.maps(backbone, name, good, v > 0) for v in range(1 + views)])
        learn = (
            partial(AppearanceModel.learn_by_place, views=1 + views)
            if name == "texture"
            else AppearanceModel.learn
        )
        scores = held_out_scores(maps, runs, learn)[: len(good)]
        return learn(maps).with_limit(_ANOMALY_MARGIN * float(np.quantile(scores, 0.99)))

    @torch.no_grad()
    def maps(
        self, backbone: Backbone, name: str, indices: np.ndarray, training: bool = False
    ) -> np.ndarray:
        backbone.eval()
        return np.concatenate([backbone(self.pixels(p, training))[name] for p in batches(indices)])

    def _summaries(self, network: Network, indices: np.ndarray) -> np.ndarray:
        if self.plan.frozen:
            return self._pooled_patches[indices]
        parts = (self.maps(network.backbone, "patches", part) for part in batches(indices))
        return np.concatenate([pooled(patches) for patches in parts])

    @torch.no_grad()
    def _store_features(self) -> None:
        """View 0 is the example as it is. Only a transformer needs more than the pooled map."""
        everything = np.arange(len(self.examples.labels))
        views = 1 + min(self.plan.views, _MAX_STORED_VIEWS // len(everything))
        work = [(view, part) for view in range(views) for part in batches(everything, 8)]
        tops, summaries = [], []
        for view, part in progress(work, "Computing features"):
            maps = self.backbone(self.pixels(part, view > 0))
            patches, top = maps["patches"], maps["top"]
            if self.plan.architecture != HYBRID:
                top = top.mean(dim=(1, 2), keepdim=True)
            tops.append(top.contiguous().half())
            if view == 0:
                summaries.append(pooled(patches.numpy()))
        self._tops = torch.cat(tops).unflatten(0, (views, len(everything)))
        self._pooled_tops = self._tops.mean(dim=(2, 3), dtype=torch.float32).numpy()
        self._pooled_patches = np.concatenate(summaries)

    def _validation_folds(self, indices: np.ndarray) -> list[np.ndarray]:
        """A class's only run stays in training, which may leave another class with only one."""
        labels, runs = self.examples.labels[indices], self.examples.runs[indices]
        spare = np.ones(len(indices), bool)
        for _ in np.unique(labels):
            for label in np.unique(labels[spare]):
                if len(own := np.unique(runs[spare & (labels == label)])) == 1:
                    spare &= runs != own[0]
        if not spare.any():
            raise InputError("too few runs are left to validate on: give each class three or more")
        folds = folds_by_run(labels[spare], runs[spare], _VALIDATION_FOLDS, self.plan.seed)
        return [indices[spare][valid] for _, valid in folds]

    def _network(self, backbone: Backbone) -> Network:
        hybrid = self.plan.architecture == HYBRID
        return Network(backbone, Head(backbone.top_shape, len(self.examples.classes), hybrid))

    def _descent(self, network: Network) -> Descent:
        def from_pixels(part: np.ndarray, training: bool) -> Tensor:
            return network(self.pixels(part, training))[0].mean(dim=(1, 2))

        def from_features(part: np.ndarray, training: bool) -> Tensor:
            views = self._rng.integers(len(self._tops) if training else 1, size=len(part))
            return network.head(self._tops[views, part].float()).mean(dim=(1, 2))

        plan, module, logits = self.plan, network, from_pixels
        if plan.frozen:
            module, logits = network.head.context or network.head, from_features
        return Descent(module, logits, self.examples.labels, plan, _RATES[plan.weights])

    def _fit_all(
        self, indices: np.ndarray, folds: list[np.ndarray]
    ) -> tuple[Network, np.ndarray, np.ndarray]:
        """This is slow, so it is done once, and the runs that it validates on are not learnt."""
        network, valid = self._network(copy.deepcopy(self.backbone)), folds[0]
        descent = self._descent(network)
        descent.run(np.setdiff1d(indices, valid), valid, self.plan.epochs)
        return network, valid, descent.predict(valid)

    def _fit_head(
        self, indices: np.ndarray, folds: list[np.ndarray]
    ) -> tuple[Network, np.ndarray, np.ndarray]:
        """This is quick, so each fold is left out in turn, and the last fit learns every run."""

        def fit(valid: np.ndarray, epochs: int) -> tuple[Network, int]:
            network, train = self._network(self.backbone), np.setdiff1d(indices, valid)
            features = np.concatenate(self._pooled_tops[:, train])
            labels = np.tile(self.examples.labels[train], len(self._tops))
            fit_read_out(network.head, features, labels, self.plan.imbalance != "none")
            if network.head.context:
                epochs = self._descent(network).run(train, valid, epochs)
            return network, epochs

        trials = [fit(valid, self.plan.epochs) for valid in folds]
        logits = [self._descent(t[0]).predict(v) for t, v in zip(trials, folds, strict=True)]
        network, _ = fit(indices[:0], int(np.median([epochs for _, epochs in trials])))
        return network, np.concatenate(folds), np.concatenate(logits)
