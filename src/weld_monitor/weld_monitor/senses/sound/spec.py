"""The kind `sound`."""

from contextlib import suppress

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context, SenseSpec, Sensor, Stage, StageSpec, TraceSpec
from weld_monitor.core.teaching import Teacher
from weld_monitor.core.topics import Topic
from weld_monitor.core.traits import ArcPerception, Telltale, Traits
from weld_monitor.inference.model import load_model
from weld_monitor.senses.sound.results import ArcSound
from weld_monitor.senses.sound.settings import TAUGHT_HOLD_S, TEXTURE_LIMITS, SoundSettings
from weld_monitor.sensors.microphone.sensor import microphone

ARC_SOUND = Topic("weld/arc_sound", ArcSound)
# Its windows overlap, so one clank spoils several.
_HOLD_S = 1.0
_TELLTALES = (
    Telltale("click_interval_ms", "time between clicks", " ms", 1.2, is_arc_level=True),
    Telltale("interval_scatter_percent", "scatter of the time between clicks", "%", 8.0, side=1),
    Telltale("click_scatter_db", "scatter of the clicks' strength", " dB", 8.0, side=1),
    Telltale("clicks_db", "separate clicks", " dB", 4.0, side=1),
)


def _microphone(name: str, settings: SoundSettings) -> Sensor:
    name = "microphone" if name == settings.kind else name
    return microphone(name, settings.topic, settings.source, settings.channel)


def _traits(settings: SoundSettings) -> Traits:
    hold_s = _HOLD_S
    # A model that cannot be opened is for its stage to report.
    with suppress(InputError):
        if settings.model and TEXTURE_LIMITS in load_model(settings.model).card.thresholds:
            hold_s = TAUGHT_HOLD_S
    return Traits(window_s=0.5, hold_s=hold_s, arc=ArcPerception.HEARS, telltales=_TELLTALES)


def _mel_db(_: SoundSettings, heard: ArcSound) -> list[int]:
    return heard.mel_db.round().astype(int).tolist() if np.isfinite(heard.mel_db).all() else []


def _stage(settings: SoundSettings, context: Context) -> Stage:
    from weld_monitor.senses.sound.sense import SoundSense

    return SoundSense(settings, context)


def _teacher(settings: SoundSettings, _: Context) -> Teacher:
    from weld_monitor.senses.sound.teacher import SoundTeacher

    return SoundTeacher(settings)


SOUND = SenseSpec(
    SoundSettings,
    input=_microphone,
    stages=(
        StageSpec(
            "arc_audio",
            "Finds the arc and its defects in sound from a topic, a microphone or a file.",
            _stage,
            (ARC_SOUND,),
        ),
    ),
    traits=_traits,
    teacher=_teacher,
    models=lambda settings: [settings.model],
    limits=lambda *_: {"anomaly_score": (None, 1.0)},
    has_view=True,
    trace=TraceSpec("mel_db", 0.0, _mel_db, ARC_SOUND),
)
