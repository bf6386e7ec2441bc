"""Writes a bag's labelled frames and sound as class folders, for training."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import cv2
import soundfile

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.sensors import read_sensors
from weld_monitor.bags.reader import Bag
from weld_monitor.recordings.labels import Span
from weld_monitor.samples import Frame, Moment, Sound
from weld_monitor.sensors.camera.stage import Camera

# Frames closer together than this are near copies.
_FRAME_SPACING_S = 0.2


def export(
    bag: Path,
    run: str,
    spans: Sequence[Span],
    book: RecipeBook,
    topics: Mapping[str, str],
    to: Path,
) -> None:
    """Writes frames/LABEL/RUN/*.png and sound/LABEL/RUN/*.wav. The frames are tone-mapped."""
    camera, due_s = Camera(book.base), -math.inf
    recordings: dict[tuple[Span, int, int], soundfile.SoundFile] = {}
    with ExitStack() as files:
        for now_s, sample in read_sensors(Bag(bag), book, topics):
            if isinstance(sample, Frame):
                (sample,) = camera.process(sample, Moment(now_s))
            for span in (span for span in spans if span.start_s <= now_s < span.end_s):
                name = Path(span.label, run, f"{now_s:010.3f}")
                if isinstance(sample, Frame) and now_s >= due_s:
                    due_s = now_s + _FRAME_SPACING_S
                    cv2.imencode(".png", sample.pixels)[1].tofile(_made(to / "frames", name, "png"))
                elif isinstance(sample, Sound):
                    key = span, sample.rate_hz, sample.samples.shape[1]
                    if key not in recordings:
                        path = _made(to / "sound", name, "wav")
                        file = soundfile.SoundFile(path, "x", *key[1:], subtype="FLOAT")
                        recordings[key] = files.enter_context(file)
                    recordings[key].write(sample.samples)


def _made(folder: Path, name: Path, extension: str) -> Path:
    (folder / name.parent).mkdir(parents=True, exist_ok=True)
    return folder / f"{name}.{extension}"
