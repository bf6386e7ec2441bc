"""What one would use without this project: PatchCore on frames, and limits on the mean current."""

import math
from functools import cache
from importlib.util import find_spec

import cv2
import numpy as np
from accuracy_cases import GOOD
from accuracy_product import Outcome, Unavailable

_MEAN_S, _LIMIT_SHARE, _ARC_SHARE = 0.5, 0.1, 0.2
_PATCHCORE_LIMIT = 1.3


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


def patchcore_fixed(splits):
    return _stopped_above(_PATCHCORE_LIMIT, _patchcore_levels(tuple(splits)))


def patchcore_hindsight(splits):
    """With the limit that makes the fewest errors on these very trials, which no user can know."""
    levels = _patchcore_levels(tuple(splits))
    is_good = np.array([[clip.label == GOOD for clip in split.tried] for split in splits])
    best = min(levels.ravel(), key=lambda limit: np.sum((levels > limit) == is_good))
    return _stopped_above(best, levels)


def _stopped_above(limit, levels):
    """It scores stills, so a stop has no time."""
    stopped, passed = Outcome(False, math.nan, True), Outcome(True)
    return [[stopped if level > limit else passed for level in own] for own in levels]


@cache
def _patchcore_levels(splits):
    """Each tried run's worst frame, over the usual score of the taught runs, each left out."""
    if not find_spec("anomalib"):
        raise Unavailable("anomalib is not installed")
    from vision_patchcore import patchcore

    # For each set of runs that a model learns, those that it must score.
    tests = {frozenset(split.taught): {clip.path for clip in split.tried} for split in splits}
    for split in splits:
        for run in split.taught:
            tests.setdefault(frozenset(split.taught) - {run}, set()).add(run)
    runs = sorted(set().union(*tests.values()))
    files = [(run, file) for run in runs for file in sorted(run.glob("*.png"))]
    frames = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for _, file in files]

    def frames_of(chosen):
        return np.flatnonzero([run in chosen for run, _ in files])

    folds = [(frames_of(learnt), frames_of(tried)) for learnt, tried in tests.items()]
    by_learnt = dict(zip(tests, patchcore(frames, folds)[0], strict=True))

    def scores(learnt, run):
        return by_learnt[learnt][np.isin(frames_of(tests[learnt]), frames_of({run}))]

    levels = []
    for split in splits:
        taught = frozenset(split.taught)
        usual = np.median([np.median(scores(taught - {run}, run)) for run in taught])
        levels.append([scores(taught, clip.path).max() / usual for clip in split.tried])
    return np.array(levels)


PEERS = {
    "tig_runs": [patchcore_fixed, patchcore_hindsight],
    "sound_and_current": [fixed_limits],
    "current_alone": [fixed_limits],
}
