"""What one would use without this project: PatchCore on frames, and limits on the mean current."""

import math
from functools import cache
from importlib.util import find_spec

import cv2
import numpy as np
from accuracy_product import Outcome, Unavailable

_MEAN_S, _LIMIT_SHARE, _ARC_SHARE = 0.5, 0.1, 0.2


@cache
def _means(path):
    """The mean current of each half second."""
    log = path / "current.csv" if path.is_dir() else path
    times_s, current_a = np.loadtxt(log, delimiter=",", skiprows=1, unpack=True)
    periods = (times_s / _MEAN_S).astype(int)
    return (np.bincount(periods, current_a) / np.bincount(periods))[:-1]


def fixed_limits(splits):
    """As a power source checks it: ±10% of the taught mean, but for the arc's first and last."""
    for split in splits:
        nominal_a = np.median(np.concatenate([_means(path) for path in split.taught]))
        outcomes = []
        for clip in split.tried:
            means = _means(clip.path)
            burning = np.flatnonzero(means > _ARC_SHARE * nominal_a)
            main = np.arange(burning[0] + 1, burning[-1])
            beyond = main[np.abs(means[main] / nominal_a - 1) > _LIMIT_SHARE]
            stop_s = float((beyond[0] + 1) * _MEAN_S) if len(beyond) else None
            outcomes.append(Outcome(stop_s is None, stop_s, stop_s is not None))
        yield outcomes


def patchcore(splits):
    """A run scores its frames' median. The limit is the highest score of a taught run left out."""
    if not find_spec("anomalib"):
        raise Unavailable("anomalib is not installed")
    import vision_patchcore

    runs = sorted({clip.path for split in splits for clip in split.tried})
    files = [(run, file) for run in runs for file in sorted(run.glob("*.png"))]
    frames = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for _, file in files]

    def frames_of(chosen):
        return np.flatnonzero([run in chosen for run, _ in files])

    # For each set of runs that a model learns, those that it must score.
    tests = {frozenset(split.taught): {clip.path for clip in split.tried} for split in splits}
    for split in splits:
        for run in split.taught:
            tests.setdefault(frozenset(split.taught) - {run}, set()).add(run)
    folds = [(frames_of(learnt), frames_of(tried)) for learnt, tried in tests.items()]
    by_fold, _ = vision_patchcore.patchcore(frames, folds)
    scores = dict(zip(tests, by_fold, strict=True))

    def score(learnt, run):
        is_own = np.isin(frames_of(tests[learnt]), frames_of({run}))
        return np.median(scores[learnt][is_own])

    for split in splits:
        taught = frozenset(split.taught)
        limit = max(score(taught - {run}, run) for run in taught)
        stops = [bool(score(taught, clip.path) > limit) for clip in split.tried]
        # It scores stills, so a stop has no time.
        yield [Outcome(not stop, math.nan if stop else None, stop) for stop in stops]


PEERS = {
    "tig_runs": patchcore,
    "sound_and_current": fixed_limits,
    "current_alone": fixed_limits,
}
