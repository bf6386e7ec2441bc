"""Connects the recorder to its topics."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.topics import Topic
from weld_monitor.records.plan import RecordPlan
from weld_monitor.records.recorder import Recorder
from weld_monitor.records.settings import RecordSettings


class RecorderComponent(Component):
    def __init__(
        self,
        bus: Bus,
        settings: RecordSettings,
        plans: JobTable[RecordPlan],
        sensors: Sequence[Topic],
        folder: Path | None,
        live: bool,
    ) -> None:
        super().__init__(bus)
        self._plans, self._job = plans, 0
        if not live:  # a replay has its recording already
            settings = settings.model_copy(update={"bags": False})
        self.recorder = recorder = Recorder(settings, plans.of(0), folder, synchronous=not live)
        if not recorder.is_enabled:
            return
        senses = [item for plan in plans.in_use() for item in plan.senses.items()]
        for name, sense in senses:
            if sense.pictures and settings.frames:
                self.inputs[sense.pictures] = recorder.observe
            if sense.trace:
                self.inputs[sense.trace.topic] = partial(recorder.trace, sense.trace.topic)
            if sense.clip_source and recorder.clips:
                self.inputs[sense.clip_source] = partial(recorder.film, sense.clip_source)
            self.inputs[topics.evidence_topic(name)] = recorder.observe
        self.inputs[topics.SUMMARY] = self.inputs[topics.ACKNOWLEDGEMENTS] = recorder.observe
        self.inputs[topics.PART] = recorder.observe
        self.inputs[topics.COMMAND] = self._on_command
        if live:
            self.inputs[topics.LATEST_SUMMARY] = recorder.catch_up
        if recorder.records_bags:
            bus.recorded = {*sensors, topics.COMMAND, topics.SUMMARY}
            bus.tap = self._record
            for topic in sensors:
                self.inputs.setdefault(topic, _ignore)

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        if command.job != self._job:
            self._job = command.job
            self.recorder.set_plan(self._plans.of(command.job))
        self.recorder.observe(command, now_s)

    def _record(self, topic: str, type_name: str, data: bytes, now_s: float) -> None:
        self.recorder.record(f"/{topic.lstrip('/')}", type_name, data, now_s)

    def describe(self) -> Mapping[str, str]:
        return self.recorder.describe()

    def close(self, now_s: float) -> None:
        self.recorder.close()


def _ignore(sample: Any, now_s: float) -> None:
    """Being subscribed is enough: the bus taps the bytes."""
