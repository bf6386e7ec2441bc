"""Finds the weave in a stretch of the torch's path, sampled at even steps."""

import numpy as np

_SHORTEST_PERIOD_S, _LONGEST_PERIOD_S = 0.14, 2.0
# A swing smaller than this adds nothing to a path that is measured in chords.
_LEAST_SWING_MM = 0.4
# How unlike itself the motion may be a period later, as a share of that at shorter delays.
_MISMATCH = 0.35
_VELOCITY_STEPS = 4
# Over more steps than this, a bend of the seam is no longer a steady turn of the velocity.
_BENDING_STEPS = 120


def weave_period_s(points_mm: np.ndarray, step_s: float) -> float:
    """The time after which the torch's velocity repeats, or 0 if it does not weave.

    It follows "YIN, a fundamental frequency estimator for speech and music".
    """
    if len(points_mm) <= 2 * _VELOCITY_STEPS:
        return 0.0
    moves = moving_mean(points_mm[_VELOCITY_STEPS:] - points_mm[:-_VELOCITY_STEPS], _VELOCITY_STEPS)
    longest = min(round(_LONGEST_PERIOD_S / step_s) + 2, round(len(moves) / 1.4))
    shortest = round(_SHORTEST_PERIOD_S / step_s)
    if longest < shortest + 3:
        return 0.0
    mismatch = _mean_square_differences(
        _without_trend(moves, 1 if len(moves) < _BENDING_STEPS else 2), longest
    )
    so_far = np.cumsum(mismatch) / np.maximum(np.arange(longest), 1)
    before, at, after = mismatch[:-2], mismatch[1:-1], mismatch[2:]
    is_dip = (at < before) & (at <= after) & (at < _MISMATCH * so_far[1:-1])
    for delay in (np.flatnonzero(is_dip) + 1).tolist():
        if delay >= shortest and _swing_mm(points_mm, delay) >= _LEAST_SWING_MM:
            low, middle, high = mismatch[delay - 1 : delay + 2]
            return float(delay + (low - high) / (2 * (low - 2 * middle + high))) * step_s
    return 0.0


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    sums = np.cumsum(np.vstack([np.zeros(values.shape[1]), values]), axis=0)
    return np.asarray((sums[width:] - sums[:-width]) / width)


def _without_trend(values: np.ndarray, degree: int) -> np.ndarray:
    terms = np.vander(np.linspace(-1, 1, len(values)), degree + 1)
    return np.asarray(values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0])


def _mean_square_differences(values: np.ndarray, delays: int) -> np.ndarray:
    """Between the values and themselves, at each delay from zero."""
    count = len(values)
    spectrum = np.fft.rfft(values, 2 * count, axis=0)
    products = np.fft.irfft((np.abs(spectrum) ** 2).sum(axis=1))[:delays]
    energy = np.r_[0.0, np.cumsum((values**2).sum(axis=1))]
    delay = np.arange(delays)
    squares = energy[count - delay] + energy[count] - energy[delay] - 2 * products
    return np.maximum(squares, 0.0) / (count - delay)


def _swing_mm(points_mm: np.ndarray, period: int) -> float:
    """How far the last period strays from even travel between its ends."""
    last = points_mm[-period - 1 :]
    return float(np.linalg.norm(last - np.linspace(last[0], last[-1], len(last)), axis=1).max())


def zigzags(points_mm: np.ndarray) -> bool:
    """Whether the path strays to both sides of its chord, as a weave does and a bend does not."""
    offsets, chord = points_mm - points_mm[0], points_mm[-1] - points_mm[0]
    aside = offsets - np.outer(offsets @ chord, chord) / max(chord @ chord, 1e-9)
    farthest = aside[np.argmax((aside**2).sum(axis=1))]
    return bool((aside @ farthest).min() < -_LEAST_SWING_MM / 2 * np.linalg.norm(farthest))
