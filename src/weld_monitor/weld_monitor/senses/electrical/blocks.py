"""Cuts a waveform's chunks into blocks of 10 ms, each of which is one reading of the meter."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.frozen import RepeatWatch
from weld_monitor.samples import LOGGED, Waveform

_BLOCK_S = 0.01
# Faster samples are averaged down to about this, which still times a short circuit to 0.1 ms.
_KEPT_RATE_HZ = 10_000
_LARGEST_SAMPLE = 1e5
# The blocks' own clock follows the arrivals this loosely, so that late chunks keep their spacing.
_MOST_SKEW_S = 0.2
_SILENCE_S = 0.15
_FROZEN_CHUNKS = 5


class Block(NamedTuple):
    """The means are NaN, and the arrays empty, for a reading that the waveform lacks."""

    end_s: float
    current_a: float
    voltage_v: float
    power_w: float
    ripples: bool
    rate_hz: float
    currents_a: np.ndarray
    voltages_v: np.ndarray


class BlockCutter:
    def __init__(self) -> None:
        self._rest = np.empty((0, 0), np.float32)
        self._form: tuple[bool, bool, int, int] | None = None
        self._end_s = self._due_s = -math.inf
        self._repeats = RepeatWatch(_FROZEN_CHUNKS)

    def is_flowing(self, now_s: float) -> bool:
        return now_s <= self._due_s

    def cut(self, chunk: Waveform, now_s: float) -> Iterator[Block]:
        samples = self._checked(chunk)
        merged = max(int(chunk.rate_hz / _KEPT_RATE_HZ + 0.01), 1)
        kept = round(chunk.rate_hz * _BLOCK_S / merged)
        has_current, has_voltage = bool(len(chunk.current_a)), bool(len(chunk.voltage_v))
        form = (has_current, has_voltage, merged, kept)
        if form == self._form and self.is_flowing(now_s):
            samples = np.concatenate([self._rest, samples], axis=1)
        else:
            self._end_s = now_s - chunk.duration_s
        self._form, self._due_s = form, now_s + chunk.duration_s + _SILENCE_S
        size = merged * kept
        count, block_s = samples.shape[1] // size, size / chunk.rate_hz
        self._rest = samples[:, count * size :]
        blocks = samples[:, : count * size].reshape(len(samples), count, size)
        began_s = now_s - count * block_s
        self._end_s = min(max(self._end_s, began_s - _MOST_SKEW_S), began_s + _MOST_SKEW_S)

        means = blocks.mean(axis=2, dtype=float).tolist()
        ripples = (blocks.max(axis=2) > blocks.min(axis=2)).any(axis=0).tolist()
        powers = [math.nan] * count
        if has_current and has_voltage:
            powers = (blocks[0] * blocks[1]).mean(axis=1, dtype=float).tolist()
        thinned = averaged(blocks, merged)
        for index in range(count):
            self._end_s += block_s
            yield Block(
                self._end_s,
                means[0][index] if has_current else math.nan,
                means[-1][index] if has_voltage else math.nan,
                powers[index],
                ripples[index],
                chunk.rate_hz / merged,
                thinned[0, index] if has_current else chunk.current_a,
                thinned[-1, index] if has_voltage else chunk.voltage_v,
            )

    def _checked(self, chunk: Waveform) -> np.ndarray:
        """Its readings as rows, without their sign."""
        samples = np.abs([each for each in (chunk.current_a, chunk.voltage_v) if len(each)])
        if not samples.max() <= _LARGEST_SAMPLE:
            raise InputError(f"the waveform holds {samples.max():g}: send amperes and volts")
        could_stick = chunk.header.frame_id != LOGGED and np.ptp(samples, axis=1).any()
        if could_stick and self._repeats.is_frozen(samples[:, :512].tobytes()):
            raise InputError("the waveform repeats its earlier chunks: restart its driver")
        return samples


def averaged(samples: np.ndarray, count: int) -> np.ndarray:
    """The means of every `count` samples along the last axis."""
    if count == 1:
        return samples
    groups = samples.shape[-1] // count
    grouped = samples[..., : groups * count].reshape(*samples.shape[:-1], groups, count)
    means: np.ndarray = grouped @ np.full(count, 1 / count, np.float32)
    return means
