"""Fits a network, its calibration and its looks to some of the examples."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor

from weld_monitor.evaluation.folds import folds_by_run
from weld_monitor.evidence import GOOD
from weld_monitor.progress import progress
from weld_monitor.training.vision.augment import augmented
from weld_monitor.training.vision.descent import Descent, balancing, batches
from weld_monitor.training.vision.examples import Examples
from weld_monitor.training.vision.networks import Backbone, Network
from weld_monitor.training.vision.plan import HYBRID, Plan
from weld_monitor.vision.anomaly import Look, held_out_scores
from weld_monitor.vision.image_model import Thresholds, pooled, softmax


@dataclass(frozen=True)
class Trained:
    network: Network
    thresholds: Thresholds
    known_look: Look
    good_look: Look | None
    validated: np.ndarray
    probabilities: np.ndarray


class Trainer:
    def __init__(self, examples: Examples, plan: Plan) -> None:
        self.examples, self.plan = examples, plan
        self._rng = np.random.default_rng(plan.seed)

    def pixels(self, indices: np.ndarray, training: bool = False) -> Tensor:
        strength, prepare = self.plan.augment * training, self.examples.preprocessing.prepare
        images = (self.examples.images[index] for index in indices)
        views = [prepare(augmented(i, self._rng, strength, self.plan.flip)) for i in images]
        return torch.from_numpy(np.stack(views))

    def fit(self, indices: np.ndarray) -> Trained:
        plan, examples = self.plan, self.examples
        torch.manual_seed(plan.seed)
        backbone = Backbone(plan, examples.preprocessing)
        network = Network(backbone, len(examples.classes), plan.architecture == HYBRID)
        train, valid = folds_by_run(examples.labels[indices], examples.runs[indices])[0]
        train, valid = indices[train], indices[valid]

        def logits(part: np.ndarray, training: bool) -> Tensor:
            return network(self.pixels(part, training))[0].mean(dim=(1, 2))

        module = network.head if plan.frozen else network
        backbone.requires_grad_(not plan.frozen)
        descent = Descent(
            module, logits, examples.labels, plan, 5e-4 if plan.weights == "finetune" else 5e-3
        )
        descent.run(train, valid)
        held, truth = descent.predict(valid), examples.labels[valid]
        temperature = minimize_scalar(
            lambda t: (
                -(
                    balancing(truth) * np.log(softmax(held / t)[range(len(truth)), truth] + 1e-9)
                ).mean()
            ),
            bounds=(0.7, 10),
        ).x
        with torch.no_grad():
            parts = progress(batches(indices), "Learning the look")
            patches = torch.cat([backbone(self.pixels(part))[0] for part in parts]).numpy()
        runs, good = examples.runs[indices], examples.labels[indices] == 0

        def look(features: np.ndarray, runs: np.ndarray, margin: float) -> Look:
            limit = margin * float(np.quantile(held_out_scores(features, runs), 0.99))
            return Look.learn(features).with_limit(limit)

        return Trained(
            network.eval(),
            Thresholds(temperature=temperature),
            look(pooled(patches), runs, 1.3),
            look(patches[good], runs[good], 1.1) if examples.classes[0] == GOOD else None,
            valid,
            softmax(held / temperature),
        )
