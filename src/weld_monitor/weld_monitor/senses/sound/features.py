"""What is measured ten times a second, over the newest block and the half second before."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from weld_monitor.senses.sound.blocks import BLOCKS_PER_S, Block
from weld_monitor.senses.sound.crackle import (
    BROAD,
    ENVELOPE_RATE_HZ,
    Envelope,
    find_clicks,
    pulse_rate,
    rhythm,
)
from weld_monitor.senses.sound.peaks import Peaks, measure_peaks
from weld_monitor.senses.sound.spectrum import (
    FREQUENCIES_HZ,
    MEL_FILTERS,
    SILENCE,
    Spectrogram,
    pitch,
)

CONTEXT_BLOCKS = 5
BLOCK_MS = ENVELOPE_RATE_HZ // BLOCKS_PER_S
_CLEAR_HNR_DB = 3.0
_TREBLE = slice(int(np.searchsorted(FREQUENCIES_HZ, 2000)), None)


@dataclass(frozen=True, slots=True)
class Features:
    # Of the newest block:
    level_db: float
    mel_db: np.ndarray
    # Of the context:
    f0_hz: float
    hnr_db: float
    short_circuit_hz: float
    regularity: float
    powers: np.ndarray  # a spectrum for each block
    context_power: np.ndarray
    envelope_db: np.ndarray
    clicks: np.ndarray
    peaks: tuple[Peaks, ...]  # of each block
    trebles_db: tuple[float, ...]  # the level of each block above 2 kHz

    @property
    def complete(self) -> bool:
        return len(self.powers) == CONTEXT_BLOCKS


class Analyser:
    """Transforms each block once, and keeps the results for as long as they are context."""

    def __init__(self) -> None:
        self._spectrogram, self._envelope = Spectrogram(), Envelope()
        self._powers: deque[np.ndarray] = deque(maxlen=CONTEXT_BLOCKS)
        self._envelopes: deque[np.ndarray] = deque(maxlen=CONTEXT_BLOCKS)
        self._louds_db: deque[float] = deque(maxlen=CONTEXT_BLOCKS)
        self._peaks: deque[Peaks] = deque(maxlen=CONTEXT_BLOCKS)
        self._trebles_db: deque[float] = deque(maxlen=CONTEXT_BLOCKS)

    def analyse(self, block: Block) -> Features:
        samples = block.samples - float(block.samples.sum()) / len(block.samples)
        power = self._spectrogram.power(samples)
        self._powers.append(power)
        self._envelopes.append(self._envelope.levels_db(block.samples, block.bandwidth_hz))
        self._peaks.append(measure_peaks(block))
        self._trebles_db.append(10 * math.log10(float(power[_TREBLE].sum()) + SILENCE))
        powers = np.array(self._powers)
        context_power = powers.sum(axis=0) / len(powers)
        envelope_db = np.concatenate(self._envelopes, axis=1)
        self._louds_db.append(np.sort(envelope_db[BROAD, -BLOCK_MS:]).item(-3))
        clicks = find_clicks(envelope_db[BROAD], sorted(self._louds_db)[len(powers) // 2])
        f0_hz, hnr_db = pitch(context_power)
        if not hnr_db > _CLEAR_HNR_DB:
            pulse_hz = pulse_rate(envelope_db[BROAD])
            if abs(pulse_hz - f0_hz) > 0.005 * pulse_hz:
                f0_hz = pulse_hz
        short_circuit_hz, regularity = rhythm(clicks)
        return Features(
            level_db=10 * math.log10(float(samples @ samples) / len(samples) + SILENCE),
            mel_db=10 * np.log10(MEL_FILTERS @ power + SILENCE),
            f0_hz=f0_hz,
            hnr_db=hnr_db,
            short_circuit_hz=short_circuit_hz,
            regularity=regularity,
            powers=powers,
            context_power=context_power,
            envelope_db=envelope_db,
            clicks=clicks,
            peaks=tuple(self._peaks),
            trebles_db=tuple(self._trebles_db),
        )
