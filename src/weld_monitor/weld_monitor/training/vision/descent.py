"""Gradient descent with early stopping, on pixels or on stored features."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from weld_monitor.core.progress import progress
from weld_monitor.training.vision.plan import Plan

BATCH = 32
_MIN_EPOCH_SAMPLES = 256
_SMOOTHING = 0.02


@dataclass(frozen=True)
class Descent:
    """`logits(indices, training)` runs `module` on those examples, augmented if training."""

    module: nn.Module
    logits: Callable[[np.ndarray, bool], Tensor]
    labels: np.ndarray
    plan: Plan
    rate: float

    @torch.no_grad()
    def predict(self, indices: np.ndarray) -> np.ndarray:
        self.module.eval()
        return torch.cat([self.logits(part, False) for part in batches(indices)]).numpy()

    def run(self, train: np.ndarray, valid: np.ndarray, epochs: int) -> int:
        """Leaves the module at the epoch with the least loss on `valid`, and returns that epoch.

        With nothing to validate on, it stops after `epochs` of the plan's schedule.
        """
        plan, rng = self.plan, np.random.default_rng(self.plan.seed)
        labels, balance = torch.from_numpy(self.labels), balancing(self.labels[train])
        weights = torch.ones(len(labels))
        if plan.imbalance in ("weights", "focal"):
            weights[train] = torch.from_numpy(balance).float()
        steps = math.ceil(max(len(train), _MIN_EPOCH_SAMPLES) / BATCH)
        optimiser = torch.optim.AdamW(self.module.parameters(), self.rate, weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, self.rate, total_steps=plan.epochs * steps, pct_start=0.15
        )
        best_loss, best_epoch, best_state = math.inf, 0, None
        for epoch in progress(range(1, epochs + 1), "Training"):
            if plan.imbalance == "resample":
                order = rng.choice(train, steps * BATCH, p=balance / balance.sum())
            else:
                order = np.resize(rng.permutation(train), steps * BATCH)
            self.module.train()
            for part in batches(order):
                losses = self._losses(self.logits(part, True), labels[part])
                optimiser.zero_grad()
                (losses * weights[part]).mean().backward()
                optimiser.step()
                schedule.step()
            if not len(valid):
                continue
            losses = self._losses(torch.from_numpy(self.predict(valid)), labels[valid])
            loss = float((losses.numpy() * balancing(self.labels[valid])).mean())
            if loss < best_loss:
                best_loss, best_epoch = loss, epoch
                best_state = copy.deepcopy(self.module.state_dict())
            elif epoch - best_epoch >= plan.patience:
                break
        if best_state:
            self.module.load_state_dict(best_state)
        return best_epoch or epochs

    def _losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        losses = nn.functional.cross_entropy(
            logits, labels, reduction="none", label_smoothing=_SMOOTHING
        )
        if self.plan.imbalance == "focal":
            losses = losses * (1 - logits.softmax(dim=1).gather(1, labels[:, None])[:, 0]) ** 2
        return losses


def batches(indices: np.ndarray, size: int = BATCH) -> list[np.ndarray]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def balancing(labels: np.ndarray) -> np.ndarray:
    """A weight for each example that makes its classes count alike. The mean is 1."""
    weights = 1 / np.bincount(labels)[labels]
    return weights / weights.mean()
