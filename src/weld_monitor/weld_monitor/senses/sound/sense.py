"""The sound stage: chunks in; evidence and features out, ten times a second."""

import math
from collections import deque

import numpy as np

from weld_monitor.core.evidence import UNKNOWN, Evidence, Status
from weld_monitor.core.specs import Context
from weld_monitor.inference.model import load_model
from weld_monitor.samples import Arc, Moment, Sound
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.gaps import GapWatch
from weld_monitor.senses.sound.judgement import SoundJudgement
from weld_monitor.senses.sound.model import TASK, SoundModel
from weld_monitor.senses.sound.results import ArcSound
from weld_monitor.senses.sound.settings import SoundSettings
from weld_monitor.senses.sound.spectrum import PERIODIC_HNR_DB
from weld_monitor.senses.sound.windows import MOST_CLIPPED, Window, WindowStream

SENSE = "sound"
NO_ARC = "no_arc"
MEASURES = ("level_db", "f0_hz", "hnr_db", "short_circuit_hz", "regularity", "anomaly_score")
_PICTURE_S = 10


class SoundSense:
    def __init__(self, settings: SoundSettings, context: Context = Context()) -> None:
        self._settings = settings
        self._windows = WindowStream(settings.channel)
        self._gaps = GapWatch()
        self._lost_s = 0.0
        self._recent: deque[ArcSound] = deque(maxlen=_PICTURE_S * BLOCKS_PER_S)
        name = settings.model
        self._model = SoundModel(load_model(name, TASK), context.inference) if name else None

    def process(self, sound: Sound, moment: Moment) -> list[Evidence | ArcSound]:
        return [result for pair in self.hear(sound, moment) for result in pair]

    def hear(self, sound: Sound, moment: Moment) -> list[tuple[Evidence, ArcSound]]:
        told = moment.cell.arc if self._settings.arc_from_cell else Arc.UNKNOWN
        windows = list(self._windows.push(sound, None if told == Arc.UNKNOWN else told == Arc.ON))
        self._lost_s += self._gaps.lost_s(sound, moment.now_s)
        results = []
        for window in windows:
            judgement = self._judge(window)
            heard = _arc_sound(window, judgement)
            self._recent.append(heard)
            results.append((self._evidence(window, judgement, heard), heard))
            self._lost_s = 0.0
        return results

    def picture(self) -> np.ndarray | None:
        from weld_monitor.senses.sound.picture import rolling_picture

        return rolling_picture(self._recent, _PICTURE_S * BLOCKS_PER_S) if self._recent else None

    def describe(self) -> dict[str, str]:
        if self._model is None:
            return {"model": "none"}
        return {"model": self._model.card.name, "backend": self._model.engine.name}

    def _judge(self, window: Window) -> SoundJudgement:
        if self._model and not window.arc_on:
            self._model.forget_arc()
        if self._model and window.features and window.steady and not self._lost_s:
            return self._model.judge_window(window.features)
        if window.arc_on or window.features is None or window.block.clipped > MOST_CLIPPED:
            return SoundJudgement(UNKNOWN, doubt="arc not steady")
        return SoundJudgement(NO_ARC)

    def _evidence(self, window: Window, judgement: SoundJudgement, heard: ArcSound) -> Evidence:
        if window.block.fault or self._lost_s:
            detail = window.block.fault or f"{self._lost_s * 1000:.0f} ms of sound were lost"
            return Evidence(heard.header, SENSE, Status.BROKEN, detail)
        status, detail = Status.OK, ""
        if window.block.clipped > MOST_CLIPPED:
            status, detail = Status.BLINDED, "the sound is clipped: lower the gain"
        elif self._model and heard.label == UNKNOWN:
            status, detail = Status.UNKNOWN, judgement.doubt
        measures = {name: getattr(heard, name) for name in MEASURES} | judgement.measures
        return Evidence(
            heard.header,
            SENSE,
            status,
            detail,
            defects=judgement.defects,
            measures={name: value for name, value in measures.items() if math.isfinite(value)},
            arc=self._arc(window),
            reasons=judgement.reasons,
        )

    def _arc(self, window: Window) -> Arc:
        if self._settings.arc_from_cell:
            return Arc.UNKNOWN  # or the cell's own signal would count as a second witness
        if window.arc_on:
            return Arc.ON
        return Arc.UNKNOWN if window.block.clipped > MOST_CLIPPED else Arc.OFF


def _arc_sound(window: Window, judgement: SoundJudgement) -> ArcSound:
    block, features = window.block, window.features
    if features is None:
        return ArcSound(block.header, block.end_s, window.arc_on)
    periodic = features.hnr_db > PERIODIC_HNR_DB
    return ArcSound(
        header=block.header,
        end_s=block.end_s,
        arc_on=window.arc_on,
        label=judgement.label,
        probabilities=judgement.probabilities,
        anomaly_score=judgement.anomaly_score,
        level_db=features.level_db,
        f0_hz=features.f0_hz if window.arc_on or periodic else math.nan,
        hnr_db=features.hnr_db,
        short_circuit_hz=features.short_circuit_hz if window.arc_on else math.nan,
        regularity=features.regularity if window.arc_on else math.nan,
        mel_db=features.mel_db,
    )
