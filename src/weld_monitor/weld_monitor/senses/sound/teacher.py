"""Learns what good welds sound like, from them alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, GOOD, UNUSUAL
from weld_monitor.core.teaching import Taught
from weld_monitor.inference.model import Card
from weld_monitor.inference.store import save_model
from weld_monitor.samples import Moment, Sound
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.channels import Mixer, select_channel
from weld_monitor.senses.sound.departure import Texture, TextureLimits
from weld_monitor.senses.sound.descriptor import SIZE, describe, taught_aspects
from weld_monitor.senses.sound.graph import Graph
from weld_monitor.senses.sound.model import TASK, WINDOW_PREPROCESSING
from weld_monitor.senses.sound.noise import ShopNoise
from weld_monitor.senses.sound.novelty import Aspects, Gaussians
from weld_monitor.senses.sound.settings import TEXTURE_LIMITS, SoundSettings
from weld_monitor.senses.sound.trials import EXCERPT_BLOCKS, Trial, sensitivities
from weld_monitor.senses.sound.windows import MOST_CLIPPED, WindowStream

MODEL_FOLDER = "sound-model"
LEAST_WINDOWS = 10
_ODD_RATIO = 1.8  # of a weld's median distance to that of the usual weld
_LEAST_HEARD = 0.9  # of the main phase, for the arc to count as audible
_TRIAL_WELDS = 3


@dataclass(eq=False)
class Lesson:
    """One good weld's windows: as they sounded, and described with shop noise added."""

    clean: list[np.ndarray] = field(default_factory=list)
    noisy: list[np.ndarray] = field(default_factory=list)
    textures: list[Texture] = field(default_factory=list)
    excerpt: list[np.ndarray] = field(default_factory=list)  # its first blocks

    @property
    def descriptions(self) -> np.ndarray:
        return np.array(self.clean + self.noisy, np.float64)


@dataclass(frozen=True)
class Learnt:
    """`oddness` is for each weld that was given, and infinite for one that is too short."""

    lessons: Sequence[Lesson]
    oddness: list[float]
    aspects: Aspects
    distance_limits: np.ndarray


class SoundTeacher:
    def __init__(self, settings: SoundSettings) -> None:
        self._channel = settings.channel
        self._lessons: dict[int, Lesson] = defaultdict(Lesson)
        self._windows_with_arc = 0

    def study(self, weld: int, sample: Sound, moment: Moment) -> None:
        if weld not in self._lessons:
            self._clean, self._noisy = WindowStream(self._channel), WindowStream()
            self._mixer, self._noise = Mixer(), ShopNoise(weld)
        lesson = self._lessons[weld]
        mono = self._mixer.mono(select_channel(sample, self._channel))
        with_noise = self._noise.mix(replace(sample, samples=mono[:, None]))
        for clean, noisy in zip(
            self._clean.push(sample), self._noisy.push(with_noise), strict=True
        ):
            if not (clean.features and noisy.features) or clean.block.clipped > MOST_CLIPPED:
                continue
            if len(lesson.excerpt) < EXCERPT_BLOCKS:
                lesson.excerpt.append(clean.block.samples)
            if clean.features.complete:
                lesson.clean.append(describe(clean.features))
                lesson.noisy.append(describe(noisy.features))
                lesson.textures.append(Texture.of(clean.features))
                if clean.arc_on:
                    self._windows_with_arc += 1

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        lessons = [self._lessons[weld] for weld in range(max(self._lessons, default=-1) + 1)]
        learnt = learn(lessons, keep_all)
        card = Card(name=MODEL_FOLDER, task=TASK, simulated=False, data="")
        save_taught_model(learnt, folder / MODEL_FOLDER, card)
        inaudible = self._windows_with_arc < _LEAST_HEARD * sum(
            len(lesson.clean) for lesson in lessons
        )
        notes = ["The microphone does not hear this arc reliably, so the cell says when it burns."]
        settings = {"model": MODEL_FOLDER, "arc_from_cell": inaudible}
        longest = sorted(learnt.lessons, key=lambda lesson: -len(lesson.excerpt))[:_TRIAL_WELDS]
        caught = sensitivities([_trial(learnt, lesson) for lesson in longest])
        return Taught(settings, learnt.oddness, notes if inaudible else (), caught)


def learn(lessons: Sequence[Lesson], keep_all: bool = False) -> Learnt:
    usable = [lesson for lesson in lessons if len(lesson.clean) >= LEAST_WINDOWS]
    if len(usable) < 2:
        raise InputError(
            f"{len(usable)} of the welds have over {LEAST_WINDOWS / BLOCKS_PER_S:g} s of steady, "
            "unclipped arc sound: check the microphone, and give at least two, better five"
        )
    aspects = taught_aspects(np.vstack([lesson.clean for lesson in usable]))
    distances = _left_out_distances(usable, aspects)
    medians = np.array([np.median(d[: len(d) // 2], axis=0) for d in distances])
    oddness = (medians / np.maximum(np.median(medians, axis=0), 1)).max(axis=1) / _ODD_RATIO
    ratios = dict(zip(usable, oddness.tolist(), strict=True))
    kept = [lesson for lesson in usable if keep_all or ratios[lesson] <= 1]
    if len(kept) < 2:
        raise InputError("the welds do not sound alike: give good welds of one job, five or more")
    limits = aspects.limits(np.vstack(_left_out_distances(kept, aspects)))
    return Learnt(kept, [ratios.get(lesson, float("inf")) for lesson in lessons], aspects, limits)


def save_taught_model(learnt: Learnt, folder: Path, card: Card) -> None:
    lessons, graph = learnt.lessons, Graph(SIZE)
    graph.add_anomaly_score(_fit(lessons, learnt.aspects), learnt.distance_limits)
    seconds = sum(len(lesson.clean) for lesson in lessons) / BLOCKS_PER_S
    texture = TextureLimits.taught_by([lesson.textures for lesson in lessons])
    update = {
        "classes": [GOOD, UNUSUAL, ANOMALY],
        "preprocessing": WINDOW_PREPROCESSING,
        "thresholds": {
            "distances": learnt.distance_limits.tolist(),
            TEXTURE_LIMITS: texture.model_dump(mode="json"),
        },
        "data": f"{card.data} ({seconds:.0f} s of {len(lessons)} good welds)".strip(),
    }
    save_model(folder, graph.to_bytes(), card.model_copy(update=update), graph.reference_input())


def _fit(lessons: Sequence[Lesson], aspects: Aspects) -> Gaussians:
    return Gaussians([np.vstack([lesson.descriptions for lesson in lessons])], aspects)


def _left_out_distances(
    lessons: Sequence[Lesson], aspects: Aspects, folds: int = 10
) -> list[np.ndarray]:
    """For each weld, those of its clean windows and then of its noisy ones."""
    gaussians = [
        _fit([lesson for index, lesson in enumerate(lessons) if index % folds != fold], aspects)
        for fold in range(min(folds, len(lessons)))
    ]
    return [
        gaussians[index % folds].distances(lesson.descriptions)[:, 0]
        for index, lesson in enumerate(lessons)
    ]


def _trial(learnt: Learnt, left_out: Lesson) -> Trial:
    others = [lesson for lesson in learnt.lessons if lesson is not left_out]
    gaussians = _fit(others, learnt.aspects)
    return Trial(
        left_out.excerpt,
        lambda description: gaussians.scores(description[None], learnt.distance_limits).item(),
        TextureLimits.taught_by([lesson.textures for lesson in others]),
    )
