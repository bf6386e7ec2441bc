"""anomalib's PatchCore with its defaults, as the peer in the vision benchmarks."""

import ctypes
import time
from collections.abc import Sequence

import numpy as np
import torch
from anomalib.models import Patchcore

_M_MMAP_THRESHOLD, _LARGE_BYTES = -3, 4 * 2**20


class _Stored(torch.nn.Module):
    """Stands in for the backbone, so that all folds share one pass of it over each frame."""

    features: dict[str, torch.Tensor]

    def forward(self, _: torch.Tensor) -> dict[str, torch.Tensor]:
        return self.features


@torch.no_grad()
def patchcore(
    frames: Sequence[np.ndarray], folds: Sequence[tuple[np.ndarray, np.ndarray]]
) -> tuple[list[np.ndarray], float]:
    """For each fold, the scores of its test frames by its good ones; and the CPU ms a frame."""
    # Each step of the coreset frees a large block and keeps a tiny one, which pins it in glibc's
    # heap. Mapped blocks go back to the system.
    ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
    torch.manual_seed(0)
    peer = Patchcore()
    model, backbone, stored = peer.model, peer.model.feature_extractor, _Stored()

    def prepared(frame: np.ndarray) -> torch.Tensor:
        return peer.pre_processor.transform(torch.from_numpy(frame).expand(1, 3, -1, -1) / 255)

    def run(index: int) -> object:
        stored.features = features[index]
        return model(blank)

    used = {index for train, test in folds for index in (*train, *test)}
    features = {index: backbone(prepared(frames[index])) for index in used}
    model.feature_extractor, blank = stored, prepared(frames[0])
    scores = []
    for train, test in folds:
        model.train()
        for index in train:
            run(index)
        model.subsample_embedding(peer.coreset_sampling_ratio)
        model.eval()
        scores.append(np.array([float(run(index).pred_score) for index in test]))

    model.feature_extractor, start = backbone, time.process_time()
    for frame in frames[:5]:
        model(prepared(frame))
    return scores, (time.process_time() - start) / 5 * 1e3
