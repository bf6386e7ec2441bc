"""Runs the last stage of a sense, and publishes its evidence and pictures under its name."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from weld_monitor.app.layout import Sense
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.stage_runner import StageRunner
from weld_monitor.core import topics
from weld_monitor.core.bus import Bus
from weld_monitor.core.evidence import Evidence, EvidencePicture, Status
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.specs import Draws, Explains
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Frame

# One suspect sample is usually a flash or a spark. No finding rests on fewer than two.
_SUSPECT_SAMPLES = 2
_SUSPECT_PICTURE_S, _ROUTINE_PICTURE_S = 0.25, 0.9


class SenseRunner(StageRunner):
    def __init__(self, bus: Bus, book: JobTable[Recipe], sense: Sense) -> None:
        super().__init__(bus, book, sense.steps[-1], lambda recipe: recipe.senses.get(sense.name))
        self.name, self._traits = sense.name, sense.spec.traits
        sections = (each.senses[self.name] for each in book.in_use() if self.name in each.senses)
        self.memory_s = 2 * max((sense.spec.traits(each).window_s for each in sections), default=0)
        self.evidence = topics.evidence_topic(sense.name)
        self._view = topics.view_topic(sense.name) if sense.spec.has_view else None
        self._pictures = None
        if sense.spec.pictures_in_records:
            self._pictures = topics.picture_topic(sense.name)
        if self.is_in_use:
            self.outputs = [
                self.evidence,
                *self.outputs,
                *filter(None, (self._view, self._pictures)),
            ]
        self._suspects = 0
        self._view_s = self._pictured_s = self._heard_s = -math.inf
        self._now_s = 0.0

    def emit(self, results: Sequence[Any], now_s: float) -> None:
        self._heard_s = now_s
        for result in results:
            if isinstance(result, Evidence):
                self.give_evidence(result, now_s)
            else:
                super().emit([result], now_s)

    def give_evidence(self, evidence: Evidence, now_s: float) -> None:
        self.publish_evidence(evidence, self.name, now_s)
        if self._pictures and self._is_worth_a_picture(evidence, now_s):
            self.publish_picture(evidence, now_s)

    def publish_evidence(self, evidence: Evidence, name: str, now_s: float) -> None:
        if (evidence.sense, evidence.job, evidence.seam_entry) != (name, self.job, self.seam_entry):
            evidence = replace(evidence, sense=name, job=self.job, seam_entry=self.seam_entry)
        self.bus.publish(self.evidence, evidence, now_s)

    def _is_worth_a_picture(self, evidence: Evidence, now_s: float) -> bool:
        self._suspects = self._suspects + 1 if evidence.suspicion() else 0
        waited_s = now_s - self._pictured_s
        if self._suspects:
            is_lasting = self._suspects > _SUSPECT_SAMPLES and waited_s >= _SUSPECT_PICTURE_S
            return self._suspects == _SUSPECT_SAMPLES or is_lasting
        return evidence.status != Status.BLINDED and waited_s >= _ROUTINE_PICTURE_S

    def publish_picture(self, evidence: Evidence, now_s: float) -> None:
        self._pictured_s = now_s
        topic = self._pictures
        is_wanted = topic and (self.bus.listeners[topic.name] or self.bus.is_watched(topic))
        if topic and is_wanted and (pixels := self._draw(topic)) is not None:
            from weld_monitor.core.pixels import jpeg

            caption, suspect = evidence.detail, evidence.suspicion()
            if suspect:
                likely = f"{suspect} is {evidence.defects[suspect]:.0%} likely"
                caption = f"in this frame, {evidence.reasons.get(suspect, likely)}"
            explained = self._explain(topic) if suspect else ()
            picture = EvidencePicture(
                evidence.header, self.name, caption, bool(suspect), *map(jpeg, (pixels, *explained))
            )
            self.bus.publish(topic, picture, now_s)

    def _draw(self, topic: Topic) -> np.ndarray | None:
        try:
            return self.stage.picture() if isinstance(self.stage, Draws) else None
        except Exception as error:  # a picture is never worth the watch over the weld
            self.drop(topic, error)
            return None

    def _explain(self, topic: Topic) -> tuple[np.ndarray, ...]:
        try:
            return self.stage.explanation() if isinstance(self.stage, Explains) else ()
        except Exception as error:
            self.drop(topic, error)
            return ()

    def tick(self, now_s: float) -> None:
        self._now_s = now_s
        if self._view and self.is_in_use and now_s >= self._view_s:
            self._view_s = now_s + topics.VIEW_PERIOD_S
            if self.bus.is_watched(self._view) and (pixels := self._draw(self._view)) is not None:
                self.bus.publish(self._view, Frame(self.bus.header(now_s), pixels), now_s)

    def describe(self) -> Mapping[str, str]:
        facts = dict(super().describe())
        settings = self.book.of(self.job, self.seam_entry).senses.get(self.name)
        is_due = settings and settings.required and not self._traits(settings).scans
        if settings and is_due and self._now_s - self._heard_s > settings.timeout_s:
            facts["error"] = f"{self.name} is required, and gets no samples"
        return facts
