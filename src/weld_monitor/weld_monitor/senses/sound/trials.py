"""Puts graded faults into the sound of good welds, to find the smallest that a model catches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weld_monitor.core.teaching import Sensitivity
from weld_monitor.samples import Header
from weld_monitor.senses.sound.blocks import BLOCK, BLOCKS_PER_S, RATE_HZ, Block
from weld_monitor.senses.sound.departure import HOLD_WINDOWS, DepartureWatch, Texture, TextureLimits
from weld_monitor.senses.sound.descriptor import describe
from weld_monitor.senses.sound.features import CONTEXT_BLOCKS, Analyser

# An excerpt begins with a second that is left as it was.
EXCERPT_BLOCKS, _CLEAN_BLOCKS = 3 * BLOCKS_PER_S, BLOCKS_PER_S
_POPS_PER_S, _POP_SAMPLES = 30, 16


def _smoothed(samples: np.ndarray, percent: float, rng: np.random.Generator) -> np.ndarray:
    """Part of the sound becomes hiss of the same spectrum, as when the gas shield fails."""
    spectrum = np.fft.rfft(samples)
    hiss = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(spectrum))))
    return np.sqrt(1 - percent / 100) * samples + np.sqrt(percent / 100) * hiss


def _dulled(samples: np.ndarray, loss_db: float, _: np.random.Generator) -> np.ndarray:
    losses_db = np.interp(np.fft.rfftfreq(len(samples), 1 / RATE_HZ), (2000, 4000), (0, loss_db))
    return np.fft.irfft(np.fft.rfft(samples) * 10 ** (-losses_db / 20))


def _popping(samples: np.ndarray, height_db: float, rng: np.random.Generator) -> np.ndarray:
    """Pops at random times, as of spatter and stubbing, at a height above the arc's mean level."""
    popped = samples.copy()
    # By its steps, so that rumble does not set the height of pops in the treble.
    size = np.diff(samples).std() / np.sqrt(2) * 10 ** (height_db / 20)
    for start in rng.integers(
        len(samples) - _POP_SAMPLES, size=_POPS_PER_S * len(samples) // RATE_HZ
    ):
        popped[start : start + _POP_SAMPLES] += rng.normal(0, size, _POP_SAMPLES)
    return popped


@dataclass(frozen=True)
class _Fault:
    name: str
    inject: Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
    grades: Sequence[float]
    unit: str


_FAULTS = (
    _Fault("crackle that turns to hiss", _smoothed, (25, 50, 75, 90, 100), "% of the sound"),
    _Fault("a duller arc", _dulled, (3, 6, 12, 18, 24), " dB less treble"),
    _Fault("popping", _popping, (10, 15, 20, 30, 40), " dB above the arc"),
)


@dataclass(frozen=True)
class Trial:
    """Blocks of a good weld, and the parts of a model that has not learnt from it."""

    excerpt: Sequence[np.ndarray]
    score: Callable[[np.ndarray], float]
    limits: TextureLimits

    def catches(self, fault: _Fault, grade: float) -> bool:
        clean, rest = self.excerpt[:_CLEAN_BLOCKS], np.concatenate(self.excerpt[_CLEAN_BLOCKS:])
        faulty = fault.inject(rest, grade, np.random.default_rng(0)).astype(np.float32)
        analyser, departure, flagged = Analyser(), DepartureWatch(self.limits), 0
        for index, samples in enumerate((*clean, *faulty.reshape(-1, BLOCK)), 1):
            features = analyser.analyse(Block(Header(), index / BLOCKS_PER_S, samples))
            if index >= CONTEXT_BLOCKS:
                judgement = departure.judge(self.score(describe(features)), Texture.of(features))
                flagged = flagged + 1 if judgement.reasons else 0
                if flagged > HOLD_WINDOWS:
                    return True
        return False


def sensitivities(trials: Sequence[Trial]) -> list[Sensitivity]:
    """A grade counts if it and all larger ones are caught in most of the trials."""
    if not trials:
        return []
    found = []
    for fault in _FAULTS:
        smallest = None
        for grade in reversed(fault.grades):
            if 2 * sum(trial.catches(fault, grade) for trial in trials) <= len(trials):
                break
            smallest = f"{grade}{fault.unit}"
        found.append(Sensitivity(fault.name, smallest, f"{fault.grades[-1]}{fault.unit}"))
    return found
