"""Cuts chunks of any size and rate into blocks of 0.1 s at the one rate that analysis uses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weld_monitor.samples import Header, Sound
from weld_monitor.senses.sound.channels import Mixer, select_channel

RATE_HZ = 16_000
BLOCKS_PER_S = 10
BLOCK = RATE_HZ // BLOCKS_PER_S
# The resampler sees this far past each end of a block, so analysis runs 10 ms late.
_MARGIN = BLOCK // 10
_DEAD_SWING = 5e-5  # under two steps of 16 bits
_OVERFLOW = 1e5  # above integer samples cast to float, below what overflows a float32 power


@dataclass(frozen=True, slots=True)
class Block:
    """`samples` is BLOCK long, or empty with a `fault`. `clipped` is a share of the samples.

    `pinned` says that the signal often stuck at full scale for a millisecond.
    """

    header: Header
    end_s: float
    samples: np.ndarray
    bandwidth_hz: float = RATE_HZ / 2
    clipped: float = 0.0
    pinned: bool = False
    fault: str = ""


class BlockCutter:
    """Where a block ends depends only on the count of samples, never on the chunking."""

    def __init__(self, channel: int | None = None) -> None:
        self._channel = channel
        self._format = (0, 0)
        self._mixer = Mixer()
        self._blocks = self._filled = 0

    def cut(self, sound: Sound) -> Iterator[Block]:
        samples = select_channel(sound, self._channel)
        if (sound.rate_hz, samples.shape[1]) != self._format:
            self._restart(sound.rate_hz, samples.shape[1])
        used = 0
        while True:
            size = self._size(sound.rate_hz)
            piece = samples[used : used + size - self._filled]
            self._raw[self._filled : self._filled + len(piece)] = piece
            self._filled += len(piece)
            used += len(piece)
            if self._filled < size:
                return
            self._filled = 0
            self._blocks += 1
            stamp_ns = sound.header.stamp_ns
            if stamp_ns:  # zero means that the driver gives no stamps
                stamp_ns += used * 10**9 // sound.rate_hz
            yield self._finish(Header(stamp_ns, sound.header.frame_id), self._raw[:size])

    def _restart(self, rate_hz: int, channels: int) -> None:
        self._format = (rate_hz, channels)
        self._raw = np.empty((rate_hz // BLOCKS_PER_S + 1, channels), np.float32)
        self._filled = 0
        self._resampler = _Resampler(rate_hz)

    def _size(self, rate_hz: int) -> int:
        return (self._blocks + 1) * rate_hz // BLOCKS_PER_S - self._blocks * rate_hz // BLOCKS_PER_S

    def _finish(self, header: Header, raw: np.ndarray) -> Block:
        end_s = self._blocks / BLOCKS_PER_S
        magnitude = np.abs(raw)
        peak = magnitude.max()
        if not peak < _OVERFLOW:
            return Block(header, end_s, raw[:0, 0], fault="samples are NaN or far out of range")
        mono = self._mixer.mono(raw)
        clipped, pinned = _clipping(magnitude) if peak >= 0.98 else (0.0, False)
        quarters = mono[: len(mono) // 4 * 4].reshape(4, -1)
        if (quarters.max(axis=1) - quarters.min(axis=1)).min() < _DEAD_SWING and not pinned:
            return Block(header, end_s, raw[:0, 0], fault="no signal: dead or muted microphone")
        bandwidth_hz = min(self._format[0], RATE_HZ) / 2
        return Block(header, end_s, self._resampler.convert(mono), bandwidth_hz, clipped, pinned)


def _clipping(magnitude: np.ndarray) -> tuple[float, bool]:
    # Float sound may pass full scale unharmed: only samples that gather there are clipped.
    at_limit = (np.abs(magnitude - 1) <= 0.02).any(axis=1)
    spells = at_limit[: len(at_limit) // 100 * 100].reshape(100, -1).all(axis=1)
    return float(at_limit.mean()), bool(spells.mean() > 0.1)


class _Resampler:
    """By FFT, since streaming resamplers hold back 40 to 110 ms and release it in bursts."""

    def __init__(self, rate_hz: int) -> None:
        self._context = round(2 * _MARGIN * rate_hz / RATE_HZ)
        self._past: np.ndarray | None = None
        frequencies = np.fft.rfftfreq(BLOCK + 2 * _MARGIN, 1 / RATE_HZ)
        edge = np.clip((min(rate_hz, RATE_HZ) / 2 - 50 - frequencies) / 400, 0, 1)
        gain = np.sin(edge[edge > 0] * np.pi / 2) ** 2 * (BLOCK + 2 * _MARGIN)
        self._gain = gain.astype(np.float32)

    def convert(self, mono: np.ndarray) -> np.ndarray:
        past = mono[self._context : 0 : -1] if self._past is None else self._past
        segment = np.concatenate((past, mono))
        self._past = segment[-self._context :]
        spectrum = np.fft.rfft(segment, norm="forward")[: len(self._gain)] * self._gain
        resampled = np.fft.irfft(spectrum, BLOCK + 2 * _MARGIN)[_MARGIN:-_MARGIN]
        return resampled.astype(np.float32, copy=False)
