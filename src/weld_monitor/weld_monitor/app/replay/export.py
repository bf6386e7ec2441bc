"""Writes a recording's labelled frames and sound as class folders, for training."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import cv2
import soundfile

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.streams import SensorStreams
from weld_monitor.recordings.labels import Span
from weld_monitor.samples import REPEATED, Frame, Moment, Sound

# Frames closer together than this are near copies.
_FRAME_SPACING_S = 0.2


def export(
    path: Path,
    run: str,
    spans: Sequence[Span],
    book: RecipeBook,
    topics: Mapping[str, str],
    to: Path,
) -> None:
    """Writes frames/LABEL/RUN/*.png and sound/LABEL/RUN/*.wav. The frames are tone-mapped.

    A second sensor of a kind gets a folder of its own, such as frames-root_camera.
    """
    layout = Layout(book)
    cameras = {
        sensor.name: step.stage.build(layout.sections[step.section], book.base.context)
        for sensor, step in layout.sensor_steps.values()
    }
    due_s: dict[str, float] = defaultdict(lambda: -math.inf)
    recordings: dict[tuple[Span, str, int, int], soundfile.SoundFile] = {}
    with ExitStack() as files:
        for now_s, sensor, sample in SensorStreams(open_mapped(layout.cell, path), layout, topics):
            if sample.header.frame_id == REPEATED:
                continue
            if sensor.name in cameras:
                (sample,) = cameras[sensor.name].process(sample, Moment(now_s))
            suffix = f"-{sensor.name}" if sensor.name not in ("camera", "microphone") else ""
            for span in (span for span in spans if span.start_s <= now_s < span.end_s):
                name = Path(span.label, run, f"{now_s:010.3f}")
                if isinstance(sample, Frame) and now_s >= due_s[sensor.name]:
                    due_s[sensor.name] = now_s + _FRAME_SPACING_S
                    png = _made(to / f"frames{suffix}", name, "png")
                    cv2.imencode(".png", sample.pixels)[1].tofile(png)
                elif isinstance(sample, Sound):
                    key = span, sensor.name, sample.rate_hz, sample.samples.shape[1]
                    if key not in recordings:
                        wav = _made(to / f"sound{suffix}", name, "wav")
                        file = soundfile.SoundFile(wav, "x", *key[2:], subtype="FLOAT")
                        recordings[key] = files.enter_context(file)
                    recordings[key].write(sample.samples)


def _made(folder: Path, name: Path, extension: str) -> Path:
    (folder / name.parent).mkdir(parents=True, exist_ok=True)
    return folder / f"{name}.{extension}"
