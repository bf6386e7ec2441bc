"""Runs the sound stage over a file, a bag or a microphone, away from ROS."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.specs import Context
from weld_monitor.inference.model import load_model
from weld_monitor.recordings.reading import timed_sound
from weld_monitor.samples import Moment, Sound
from weld_monitor.senses.sound.model import TASK, SoundModel
from weld_monitor.senses.sound.recording import load_recording
from weld_monitor.senses.sound.sense import ArcSound, SoundSense
from weld_monitor.senses.sound.settings import SoundSettings
from weld_monitor.sensors.microphone.sources import is_microphone, record

Heard = tuple[Evidence, ArcSound]


def listen(
    source: str, settings: SoundSettings, context: Context, topic: str | None = None
) -> Iterator[Heard]:
    name = settings.model
    if name and load_model(name, TASK).card.preprocessing.get("input") == "recording":
        yield from _judged_whole(source, settings, context, topic)
        return
    sense = SoundSense(settings, context)
    heard = False
    for now_s, sound in _chunks(source, settings.channel, topic):
        for window in sense.hear(sound, Moment(now_s)):
            heard = True
            yield window
    if not heard:
        raise InputError(f"'{source}' is shorter than one window: give 0.1 s of sound or more")


def _chunks(source: str, channel: int | None, topic: str | None) -> Iterator[tuple[float, Sound]]:
    if is_microphone(source):
        return ((time.monotonic(), s) for s in record(source, channel, threading.Event()))
    return timed_sound(Path(source), topic)


def _judged_whole(
    source: str, settings: SoundSettings, context: Context, topic: str | None
) -> Iterator[Heard]:
    """The paper's models judge once, on all sound from the arc's start to its end."""
    from weld_monitor.senses.sound import paper

    if is_microphone(source):
        raise InputError("this model judges whole recordings: give a file, or a window model")
    model = SoundModel(load_model(settings.model), context.inference, paper.PREPROCESSING)
    plain = settings.model_copy(update={"model": ""})
    windows = list(listen(source, plain, context, topic))
    ends_s = [heard.end_s for _, heard in windows if heard.arc_on]
    if len(ends_s) < 2:
        yield from windows
        return
    sound = load_recording(Path(source), topic, settings.channel).sound
    judgement = model.judge(paper.thumbnail(sound, ends_s[0], ends_s[-1]))
    for evidence, heard in windows:
        judged = heard.arc_on and evidence.status == Status.OK
        if judged:
            heard = replace(
                heard,
                label=judgement.label,
                anomaly_score=judgement.anomaly_score,
                probabilities=judgement.probabilities,
            )
            evidence = replace(evidence, defects=judgement.defects, reasons=judgement.reasons)
        yield evidence, heard
