"""Learns what good welds sound like, from them alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, GOOD
from weld_monitor.core.teaching import Taught
from weld_monitor.inference.model import Card
from weld_monitor.inference.store import save_model
from weld_monitor.samples import Moment, Sound
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.descriptor import ASPECTS, SIZE, describe
from weld_monitor.senses.sound.graph import Graph
from weld_monitor.senses.sound.model import TASK, WINDOW_PREPROCESSING
from weld_monitor.senses.sound.noise import ShopNoise
from weld_monitor.senses.sound.novelty import Clouds
from weld_monitor.senses.sound.settings import SoundSettings
from weld_monitor.senses.sound.windows import MOST_CLIPPED, WindowStream

MODEL_FOLDER = "sound-model"
LEAST_WINDOWS = 10
_ODD_RATIO = 1.8  # of a weld's median distance to that of the usual weld
_LEAST_HEARD = 0.9  # of the main phase, for the arc to count as audible


@dataclass(eq=False)
class Lesson:
    """One good weld's descriptions: as it sounded, and with shop noise added."""

    clean: list[np.ndarray] = field(default_factory=list)
    noisy: list[np.ndarray] = field(default_factory=list)


class SoundTeacher:
    def __init__(self, settings: SoundSettings) -> None:
        self._channel = settings.channel
        self._lessons: dict[int, Lesson] = defaultdict(Lesson)
        self._heard = 0

    def study(self, weld: int, sample: Sound, moment: Moment) -> None:
        if weld not in self._lessons:
            self._clean, self._noisy = WindowStream(self._channel), WindowStream(self._channel)
            self._noise = ShopNoise(weld)
        lesson = self._lessons[weld]
        pairs = zip(
            self._clean.push(sample), self._noisy.push(self._noise.mix(sample)), strict=True
        )
        for clean, noisy in pairs:
            if not (clean.features and noisy.features and clean.features.complete):
                continue
            if clean.block.clipped <= MOST_CLIPPED:
                lesson.clean.append(describe(clean.features))
                lesson.noisy.append(describe(noisy.features))
                self._heard += clean.arc_on

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        lessons = [self._lessons[weld] for weld in range(max(self._lessons, default=-1) + 1)]
        card = Card(name=MODEL_FOLDER, task=TASK, simulated=False, data="")
        oddness = teach_model(lessons, folder / MODEL_FOLDER, card)
        inaudible = self._heard < _LEAST_HEARD * sum(len(lesson.clean) for lesson in lessons)
        notes = ["The microphone does not hear this arc reliably, so the cell tells it."]
        settings = {"model": MODEL_FOLDER, "arc_from_cell": inaudible}
        return Taught(settings, oddness, notes if inaudible else ())


def teach_model(lessons: Sequence[Lesson], folder: Path, card: Card) -> list[float]:
    """Writes the anomaly model, and returns each weld's oddness; infinite if too little of it."""
    usable = [lesson for lesson in lessons if len(lesson.clean) >= LEAST_WINDOWS]
    if len(usable) < 2:
        raise InputError(
            f"{len(usable)} of the welds have over {LEAST_WINDOWS / BLOCKS_PER_S:g} s of steady, "
            "unclipped arc sound: check the microphone, and give at least two, better five"
        )
    medians = np.array([np.median(d[: len(d) // 2], axis=0) for d in _left_out_distances(usable)])
    oddness = (medians / np.maximum(np.median(medians, axis=0), 1)).max(axis=1) / _ODD_RATIO
    ratios = dict(zip(usable, oddness.tolist(), strict=True))
    kept = [lesson for lesson in usable if ratios[lesson] <= 1]
    if len(kept) < 2:
        raise InputError("the welds do not sound alike: give good welds of one job, five or more")
    limits = ASPECTS.limits(np.vstack(_left_out_distances(kept)))
    graph = Graph(SIZE)
    graph.add_anomaly_score(_fit([_stacked(lesson) for lesson in kept]), limits)
    seconds = sum(len(lesson.clean) for lesson in kept) / BLOCKS_PER_S
    learnt = {
        "classes": [GOOD, ANOMALY],
        "preprocessing": WINDOW_PREPROCESSING,
        "thresholds": {"distances": limits.tolist()},
        "data": f"{card.data} ({seconds:.0f} s of {len(kept)} good welds)".strip(),
    }
    save_model(folder, graph.to_bytes(), card.model_copy(update=learnt), graph.reference_input())
    return [ratios.get(lesson, float("inf")) for lesson in lessons]


def _stacked(lesson: Lesson) -> np.ndarray:
    return np.array(lesson.clean + lesson.noisy, np.float64)


def _fit(welds: Sequence[np.ndarray]) -> Clouds:
    return Clouds([np.vstack(welds)], ASPECTS)


def _left_out_distances(lessons: Sequence[Lesson], folds: int = 10) -> list[np.ndarray]:
    """For each weld, those of its clean windows and then of its noisy ones."""
    welds = [_stacked(lesson) for lesson in lessons]
    clouds = [
        _fit([weld for index, weld in enumerate(welds) if index % folds != fold])
        for fold in range(min(folds, len(welds)))
    ]
    return [clouds[index % folds].distances(weld)[:, 0] for index, weld in enumerate(welds)]
