"""Turns recordings into what classifiers learn from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.recordings.labels import Span
from weld_monitor.samples import Sound
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.departure import Texture
from weld_monitor.senses.sound.descriptor import describe
from weld_monitor.senses.sound.features import CONTEXT_BLOCKS, Features
from weld_monitor.senses.sound.noise import ShopNoise
from weld_monitor.senses.sound.paper import thumbnail
from weld_monitor.senses.sound.recording import MonoRecording
from weld_monitor.senses.sound.windows import WindowStream

WINDOW_S = CONTEXT_BLOCKS / BLOCKS_PER_S
LEAST_WELDS = 3


@dataclass(frozen=True)
class Example:
    """`noisy` describes the same sound with shop noise added; it is learnt from, never scored."""

    label: str
    run: str
    clean: np.ndarray
    noisy: np.ndarray | None
    f0_hz: float
    hnr_db: float
    texture: Texture | None = None


@dataclass(frozen=True)
class Examples:
    classes: list[str]
    labels: np.ndarray
    runs: np.ndarray
    versions: np.ndarray  # (clean, and noisy if there is one; examples; size)
    pitches: np.ndarray  # (examples, F0 and HNR)

    @classmethod
    def gather(cls, found: Iterable[Example]) -> "Examples":
        examples = list(found)
        classes = _classes(Counter(label for label, _ in {(e.label, e.run) for e in examples}))
        versions = [[e.clean] if e.noisy is None else [e.clean, e.noisy] for e in examples]
        return cls(
            classes,
            np.array([classes.index(example.label) for example in examples]),
            np.array([example.run for example in examples]),
            np.array(versions, np.float32).swapaxes(0, 1),
            np.array([(example.f0_hz, example.hnr_db) for example in examples]),
        )

    @property
    def clean(self) -> np.ndarray:
        return self.versions[0]

    def to_learn(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        descriptions = self.versions[:, rows].reshape(-1, self.versions.shape[2])
        return descriptions, np.tile(self.labels[rows], len(self.versions))


def _classes(welds: Counter[str]) -> list[str]:
    if GOOD not in welds or len(welds) < 2:
        raise InputError(
            f"an arc is heard in the classes [{', '.join(sorted(welds))}]: give '{GOOD}' "
            "(or name it with --good) and at least one defect"
        )
    label, count = welds.most_common()[-1]
    if count < LEAST_WELDS:
        raise InputError(
            f"the class '{label}' has {count} welds with an arc, too few to learn and test: "
            f"give at least {LEAST_WELDS}, or leave it out. The pieces of a run count as one "
            "weld; give --independent if each recording is of another"
        )
    return [GOOD, *sorted(set(welds) - {GOOD})]


def _steady_windows(
    recording: MonoRecording, spans: Sequence[Span], arc_on: bool | None
) -> Iterator[tuple[str, float, Features]]:
    for window in WindowStream().push(recording.sound, arc_on):
        end_s = window.block.end_s
        first_s, last_s = np.interp((end_s - WINDOW_S + 1e-6, end_s - 1e-6), *recording.clock)
        labels = {span.label for span in spans if span.start_s <= first_s and last_s <= span.end_s}
        if window.steady and window.features and len(labels) == 1:
            yield labels.pop(), end_s, window.features


def _with_noise(sound: Sound, seed: int) -> Sound:
    """In pieces, so that the noise follows the arc's level and not the silence around it."""
    noise, step = ShopNoise(seed), sound.rate_hz // BLOCKS_PER_S
    pieces = np.split(sound.samples, range(step, len(sound.samples), step))
    mixed = [noise.mix(replace(sound, samples=piece)).samples for piece in pieces]
    return replace(sound, samples=np.vstack(mixed))


def window_examples(
    recording: MonoRecording,
    spans: Sequence[Span],
    seed: int,
    arc_on: bool | None = None,
) -> Iterator[Example]:
    """One for each steady window."""
    noisy = _with_noise(recording.sound, seed)
    noisy_features = {w.block.end_s: w.features for w in WindowStream().push(noisy)}
    for label, end_s, features in _steady_windows(recording, spans, arc_on):
        if not (with_noise := noisy_features[end_s]):
            continue
        yield Example(
            label,
            str(recording.path),
            describe(features),
            describe(with_noise),
            features.f0_hz,
            features.hnr_db,
            Texture.of(features),
        )


def recording_examples(
    recording: MonoRecording, spans: Sequence[Span], arc_on: bool | None = None
) -> Iterator[Example]:
    """One for each label, trimmed to its longest stretch of arc, and with no noise added."""
    rows = [
        (label, end_s, features.f0_hz, features.hnr_db)
        for label, end_s, features in _steady_windows(recording, spans, arc_on)
    ]
    longest: dict[str, np.ndarray] = {}
    for label, group in groupby(rows, key=lambda row: row[0]):
        stretch = np.array([row[1:] for row in group])
        longest[label] = max(stretch, longest.get(label, stretch), key=len)
    for label, stretch in longest.items():
        pixels = thumbnail(recording.sound, stretch[0, 0] - WINDOW_S, stretch[-1, 0])
        f0_hz, hnr_db = np.nanmedian(stretch[:, 1:], axis=0)
        yield Example(label, str(recording.path), pixels, None, f0_hz, hnr_db)
