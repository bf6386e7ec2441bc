"""Grades how far an arc's sound departs from the taught welds: slightly, or grossly."""

from collections import deque
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from weld_monitor.core.evidence import ANOMALY, GOOD, UNKNOWN, UNUSUAL
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.features import Features
from weld_monitor.senses.sound.judgement import Check, SoundJudgement, judged_by, score_check
from weld_monitor.senses.sound.settings import TAUGHT_HOLD_S

HOLD_WINDOWS = round(TAUGHT_HOLD_S * BLOCKS_PER_S)
_LASTING_WINDOWS = 11
_GROSS, _SLIGHT = range(2)
# The limits of the model's score: for one window, and for the median over _LASTING_WINDOWS.
_SUDDEN_SCORE, _GROSS_SCORE, _SLIGHT_SCORE = 2.0, 1.1, 1.0
# Limits as multiples of the taught median: gross for one window, slight for their lasting median.
_GROSS_CRACKLE, _SLIGHT_CRACKLE = 0.38, 0.42
_GROSS_CLICKS, _SLIGHT_CLICKS = 1.55, 1.5
_LEAST_CLICKS_DB = 5.1  # the basis of those limits, where the taught clicks are fainter
_BEYOND_TAUGHT = 1.12  # the least room beyond what any taught weld kept up
_LEAST_CRACKLE_DB = 0.8  # a limit below this is within the scatter of a smooth arc
_LOUDER_DB, _HAMMERING_DB = 0.3, 1.5
_CRACKLE_LEFT_PER_DB = 0.55  # for each dB by which steady noise raises the level
_LEVEL_WINDOWS = 20
_Limit = Annotated[FiniteFloat, Field(gt=0)]


class Texture(NamedTuple):
    """One window's `Peaks`, and the level of its treble."""

    crackle_db: float
    clicks_db: float
    treble_db: float

    @classmethod
    def of(cls, features: Features) -> "Texture":
        crackles_db, clicks_db, _ = zip(*features.peaks, strict=True)
        # A clank is one more separate click, so the outer blocks are left out of those.
        clicks = fmean(sorted(clicks_db)[1:-1])
        # Crackle that is gone altogether shows after three blocks.
        crackle = min(fmean(crackles_db), 2 * fmean(crackles_db[-3:]))
        return cls(crackle, clicks, median(features.trebles_db))


class TextureLimits(BaseModel):
    """Each pair is the gross limit and the slight one. `treble_db` is that of a loud good weld."""

    least_crackle_db: tuple[_Limit, _Limit] | None
    most_clicks_db: tuple[_Limit, _Limit]
    treble_db: FiniteFloat

    @classmethod
    def taught_by(cls, welds: Sequence[Sequence[Texture]]) -> "TextureLimits":
        usual = Texture(*np.median([np.median(weld, axis=0) for weld in welds], axis=0))
        sudden = [_sustained(np.array(weld)) for weld in welds]
        lasting = [_sustained(_running_medians(np.array(weld))) for weld in welds]
        crackle_db = [
            min(share * usual.crackle_db, min(low.crackle_db for low, _ in spans) / _BEYOND_TAUGHT)
            for share, spans in ((_GROSS_CRACKLE, sudden), (_SLIGHT_CRACKLE, lasting))
        ]
        clicks_basis_db = max(usual.clicks_db, _LEAST_CLICKS_DB)
        clicks_db = [
            max(times * clicks_basis_db, max(high.clicks_db for _, high in spans) * _BEYOND_TAUGHT)
            for times, spans in ((_GROSS_CLICKS, sudden), (_SLIGHT_CLICKS, lasting))
        ]
        crackles = min(crackle_db) >= _LEAST_CRACKLE_DB
        return cls(
            least_crackle_db=(crackle_db[0], crackle_db[1]) if crackles else None,
            most_clicks_db=(clicks_db[0], clicks_db[1]),
            treble_db=max(high.treble_db for _, high in lasting),
        )


def _running(windows: np.ndarray, count: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(windows, min(count, len(windows)), axis=0)


def _running_medians(windows: np.ndarray) -> np.ndarray:
    return np.median(_running(windows, _LASTING_WINDOWS), axis=-1)


def _sustained(windows: np.ndarray) -> tuple[Texture, Texture]:
    """The lowest and the highest values that lasted through the hold."""
    runs = _running(windows, HOLD_WINDOWS)
    return Texture(*runs.max(axis=-1).min(axis=0)), Texture(*runs.min(axis=-1).max(axis=0))


def _crackle_check(texture: Texture, least_db: float) -> Check:
    return Check("crackle", " dB", texture.crackle_db, least_db, side=-1)


def _clicks_check(texture: Texture, most_db: float) -> Check:
    return Check("separate clicks", " dB", texture.clicks_db, most_db)


class DepartureWatch:
    """Follows one arc, window by window."""

    def __init__(self, limits: TextureLimits) -> None:
        self._limits = limits
        self._usual_treble_db = limits.treble_db
        self._calm_windows = 0
        self._scores = deque([0.0] * _LASTING_WINDOWS, maxlen=_LASTING_WINDOWS)
        self._textures: deque[Texture] = deque(maxlen=_LASTING_WINDOWS)

    def judge(self, score: float, texture: Texture) -> SoundJudgement:
        self._scores.append(score)
        of_texture = list(self._texture_checks(texture, _GROSS))
        sudden = [score_check(score, _SUDDEN_SCORE), *of_texture]
        shown = max(score, *(check.score for check in of_texture))
        departs = any(check.probability > 0.5 for check in sudden)
        rise_db = texture.treble_db - self._usual_treble_db
        # Shop noise hides the crackle too, but it can only add to the level.
        drowned = departs and rise_db > _LOUDER_DB
        if drowned:
            sudden = list(self._beyond_noise(texture, rise_db))
        else:
            self._textures.append(texture)
        if not departs:
            self._follow_level(texture.treble_db)

        lasting_score = median(self._scores)
        gross = [*sudden, score_check(lasting_score, _GROSS_SCORE)]
        slight = [score_check(lasting_score, _SLIGHT_SCORE)]
        if len(self._textures) == _LASTING_WINDOWS:
            lasting = Texture(*map(median, zip(*self._textures, strict=True)))
            slight += self._texture_checks(lasting, _SLIGHT)
        judgement = judged_by({ANOMALY: gross, UNUSUAL: slight}, shown)
        if drowned and judgement.label == GOOD:
            return SoundJudgement(UNKNOWN, shown, doubt="louder noise drowns the arc")
        return judgement

    def _texture_checks(self, texture: Texture, grade: int) -> Iterator[Check]:
        if least_db := self._limits.least_crackle_db:
            yield _crackle_check(texture, least_db[grade])
        yield _clicks_check(texture, self._limits.most_clicks_db[grade])

    def _beyond_noise(self, texture: Texture, rise_db: float) -> Iterator[Check]:
        """What noise that raises the level by this much could not have caused."""
        if least_db := self._limits.least_crackle_db:
            left_db = least_db[_GROSS] * _CRACKLE_LEFT_PER_DB**rise_db
            if left_db >= _LEAST_CRACKLE_DB:
                yield _crackle_check(texture, left_db)
        if rise_db < _HAMMERING_DB:
            yield _clicks_check(texture, self._limits.most_clicks_db[_GROSS])

    def _follow_level(self, treble_db: float) -> None:
        self._calm_windows = min(self._calm_windows + 1, _LEVEL_WINDOWS)
        self._usual_treble_db += (treble_db - self._usual_treble_db) / self._calm_windows
