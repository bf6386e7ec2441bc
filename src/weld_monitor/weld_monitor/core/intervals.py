"""Confidence intervals."""

import math

import numpy as np

CONFIDENCE = 0.95


def binomial_interval(k: int, n: int, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """The Clopper-Pearson interval of a rate seen `k` times in `n` independent trials."""
    from scipy.special import betaincinv

    if not 0 <= k <= n:
        raise ValueError(f"{k} of {n} is not a count of trials")
    tail = (1 - confidence) / 2
    low = float(betaincinv(k, n - k + 1, tail)) if k else 0.0
    high = float(betaincinv(k + 1, n - k, 1 - tail)) if k < n else 1.0
    return low, high


def resampled_runs(runs: int, draws: int, seed: int = 0) -> np.ndarray:
    """How often each run comes up in each bootstrap draw, shaped (draws, runs)."""
    return np.random.default_rng(seed).multinomial(runs, np.full(runs, 1 / runs), draws)


def percentile_interval(values: np.ndarray) -> tuple[float, float]:
    """The central interval of the draws in which the figure was defined, if they differ."""
    defined = values[np.isfinite(values)]
    if not len(defined) or defined.min() == defined.max():
        return math.nan, math.nan
    low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)
