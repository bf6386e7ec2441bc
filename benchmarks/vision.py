"""How well the anomaly score ranks the frames of $WELD_DATA/ss304, learnt from good frames alone.

It needs the `train` extra, and anomalib for its peer, PatchCore.
"""

import argparse
import os
from pathlib import Path

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from sklearn.metrics import roc_auc_score  # noqa: E402

from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.training.evaluation.folds import folds_by_run  # noqa: E402
from weld_monitor.training.vision.examples import load_examples  # noqa: E402
from weld_monitor.training.vision.layouts import find_recordings  # noqa: E402
from weld_monitor.training.vision.plan import Plan  # noqa: E402
from weld_monitor.training.vision.trainer import Trainer  # noqa: E402


def our_scores(recordings, folds):
    """Each frame's score, and that score as a share of its fold's limit."""
    examples = load_examples(recordings, Plan())
    assert list(examples.runs) == [one.run for one in recordings]
    trainer = Trainer(examples, Plan())
    scores, shares = np.empty((2, len(recordings)))
    for train, test in folds:
        look = trainer.good_look(trainer.backbone, train)
        shares[test] = look.scores(trainer.maps(trainer.backbone, "texture", test))
        scores[test] = shares[test] * look.limit
    return scores, shares


def peer_scores(recordings, folds, good):
    from vision_patchcore import patchcore

    frames = [frame.pixels for recording in recordings for _, frame in recording.frames(None)]
    by_fold, _ = patchcore(frames, [(train[good[train]], test) for train, test in folds])
    return np.concatenate(by_fold)[np.argsort(np.concatenate([test for _, test in folds]))]


def rows(seed, with_peer):
    recordings = find_recordings([Path(os.environ["WELD_DATA"], "ss304")])
    labels, runs = zip(*((one.label, one.run) for one in recordings), strict=True)
    good, folds = np.array(labels) == "good", folds_by_run(labels, runs, 5, seed)
    scores, shares = our_scores(recordings, folds)
    yield {
        "method": "hybrid",
        "auroc": roc_auc_score(~good, scores),
        "defects_over_limit": f"{(shares[~good] > 1).sum()} of {(~good).sum()}",
        "good_over_limit": f"{(shares[good] > 1).sum()} of {good.sum()}",
    }
    if with_peer:
        auroc = roc_auc_score(~good, peer_scores(recordings, folds, good))
        yield {
            "method": "PatchCore",
            "auroc": auroc,
            "defects_over_limit": None,
            "good_over_limit": None,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true", help="skip PatchCore, which is slow")
    args = parser.parse_args()
    print_rows(rows(args.seed, not args.no_peer), as_json=False)
