"""Labelled frames in memory, cut as the live stages cut them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.progress import progress
from weld_monitor.inference.preprocessing import Preprocessing, shrink
from weld_monitor.samples import Moment
from weld_monitor.senses.vision.regions import cut_regions
from weld_monitor.senses.vision.settings import WHOLE_FRAME
from weld_monitor.sensors.camera.stage import Camera
from weld_monitor.training.vision.layouts import Recording
from weld_monitor.training.vision.plan import Plan

MAX_CLASSES = 100
MAX_BYTES = 8e9
# Frames are kept larger than the input, so that warping them does not blur what the model sees.
_OVERSAMPLING = 2
_GREY_SPREAD = 8


@dataclass(frozen=True)
class Examples:
    classes: list[str]
    images: Sequence[np.ndarray]
    labels: np.ndarray
    runs: np.ndarray
    preprocessing: Preprocessing


def without_runs(recordings: list[Recording], patterns: Sequence[str]) -> list[Recording]:
    """Drops the runs that a name, a bag's path or a pattern such as '161215-09*' matches."""

    def matches(run: str, pattern: str) -> bool:
        named = run in (pattern, str(Path(pattern).resolve()))
        return named or fnmatch(run, pattern) or fnmatch(Path(run).name, pattern)

    runs, dropped = {recording.run for recording in recordings}, set()
    for pattern in patterns:
        matched = {run for run in runs if matches(run, pattern)}
        if not matched:
            raise InputError(f"no run matches '{pattern}': give a name such as '{min(runs)}'")
        dropped |= matched
    return [recording for recording in recordings if recording.run not in dropped]


def load_examples(
    recordings: Sequence[Recording],
    plan: Plan,
    recipe: Recipe = Recipe(),
    region: str = WHOLE_FRAME,
    frames_per_run: int = 100,
) -> Examples:
    """Keeps at most `frames_per_run` images of each class in each run, drawn evenly at random."""
    promised = {(label, one.run) for one in recordings for label in one.labels}
    classes = _classes(promised)
    rng, size, stored = np.random.default_rng(plan.seed), None, 0
    kept: defaultdict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    seen: Counter[tuple[str, str]] = Counter()
    for key, pixels in _crops(recordings, recipe, region):
        seen[key] += 1
        slot = seen[key] - 1 if seen[key] <= frames_per_run else int(rng.integers(seen[key]))
        if slot < frames_per_run:
            size = size or plan.input_size(pixels.shape[1], pixels.shape[0])
            image = _oversampled(pixels, *size)
            if slot < len(kept[key]):
                kept[key][slot] = image
            else:
                kept[key].append(image)
                stored += image.nbytes
        if stored > MAX_BYTES:
            raise InputError(
                f"the frames need over {MAX_BYTES / 1e9:g} GB: lower --frames-per-run or --size"
            )
    if missing := promised - kept.keys():
        label, run = min(missing)
        raise InputError(f"'{run}' has no frames of '{label}': check its camera topic and labels")
    assert size
    images = [image for own in kept.values() for image in own]
    keys = [key for key, own in kept.items() for _ in own]
    colour = any(
        image.ndim == 3 and np.ptp(image[::4, ::4], axis=2).max() > _GREY_SPREAD for image in images
    )
    return Examples(
        classes,
        images,
        np.array([classes.index(label) for label, _ in keys]),
        np.array([run for _, run in keys]),
        Preprocessing(width=size[0], height=size[1], colour=colour),
    )


def _oversampled(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    if pixels.shape[1] >= _OVERSAMPLING * width and pixels.shape[0] >= _OVERSAMPLING * height:
        return shrink(pixels, _OVERSAMPLING * width, _OVERSAMPLING * height)
    # Interpolating up and down again would blur. Repeated pixels shrink back to the live input.
    return shrink(pixels, width, height).repeat(_OVERSAMPLING, 0).repeat(_OVERSAMPLING, 1)


def _classes(labelled_runs: Collection[tuple[str, str]]) -> list[str]:
    counts = Counter(label for label, _ in labelled_runs)
    if not 2 <= len(counts) <= MAX_CLASSES:
        names = ", ".join(sorted(counts)[:5]) or "none"
        raise InputError(
            f"found {len(counts)} classes ({names}): give 2 to {MAX_CLASSES}, or use "
            "'weld teach' with good welds alone"
        )
    return sorted(counts, key=lambda name: (name != GOOD, name))


def refuse_single_runs(recordings: Sequence[Recording]) -> None:
    labelled_runs = {(label, one.run) for one in recordings for label in one.labels}
    counts = Counter(label for label, _ in labelled_runs)
    for label, run in sorted(labelled_runs):
        if counts[label] == 1:
            raise InputError(
                f"the class '{label}' has a single run ('{run}'), so nothing can show that it "
                "is recognised on another weld: add a run (in class folders, a subfolder a "
                "run), or give --independent if each image is of another part"
            )


def _crops(
    recordings: Sequence[Recording], recipe: Recipe, region: str
) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    if region not in (recipe.vision.regions or [WHOLE_FRAME]):
        names = ", ".join(recipe.vision.regions) or "none"
        raise InputError(f"no region '{region}': give --recipe, and a --region of it ({names})")
    table = {name: settings for name, settings in recipe.vision.regions.items() if name == region}
    cameras: defaultdict[str, Camera] = defaultdict(lambda: Camera(recipe.camera))
    topic = recipe.camera.topic if "topic" in recipe.camera.model_fields_set else None
    for recording in progress(recordings, "Reading frames"):
        for label, frame in recording.frames(topic):
            (mapped,) = cameras[recording.run].process(frame, Moment(0.0))
            for crop in cut_regions(mapped.pixels, table):
                yield (label, recording.run), crop.pixels
