"""Connects the recorder to its topics."""

from collections.abc import Mapping
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.stage_runner import CellAware, Station
from weld_monitor.app.wiring import Setting
from weld_monitor.core import topics
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.records.recorder import Recorder
from weld_monitor.samples import Moment, Profile

_PAINTERS = {"vision": "defect_classifier", "ring": "ring_inspector"}


class RecorderComponent(CellAware):
    def __init__(self, bus: Bus, setting: Setting) -> None:
        super().__init__(bus, setting.book)
        recipe = setting.book.base
        # A replay has its bag already.
        records = recipe.records.model_copy(update={} if setting.live else {"bags": False})
        self.recorder = Recorder(
            recipe.model_copy(update={"records": records}),
            setting.records_folder,
            synchronous=not setting.live,
            pictures={
                sense: station.picture
                for sense, name in _PAINTERS.items()
                if isinstance(station := bus.components.get(name), Station)
            },
        )
        self.use(setting.book.recipe(self.job))
        sensors = topics.sensor_topics(recipe)
        observed = (topics.IMAGE, sensors[Profile], topics.ARC_SOUND, *topics.EVIDENCE.values())
        for topic in (*observed, topics.SUMMARY, topics.ACKNOWLEDGEMENTS):
            self.inputs[topic] = self._observe
        self.inputs[topics.COMMAND] = self.on_command
        if self.recorder.records_bags:
            bus.recorded = {*sensors.values(), topics.COMMAND, topics.SUMMARY}
            bus.tap = self._record
            for topic in sensors.values():
                self.inputs.setdefault(topic, _ignore)

    def use(self, recipe: Recipe) -> None:
        self.recorder.set_recipe(recipe)

    def on_command(self, command: WeldCommand, now_s: float) -> None:
        super().on_command(command, now_s)
        self._observe(command, now_s)

    def _observe(self, item: Any, now_s: float) -> None:
        self.recorder.observe(item, Moment(now_s))

    def _record(self, topic: str, type_name: str, data: bytes, now_s: float) -> None:
        self.recorder.record(f"/{topic.lstrip('/')}", type_name, data, Moment(now_s))

    def describe(self) -> Mapping[str, str]:
        return self.recorder.describe()

    def close(self, now_s: float) -> None:
        self.recorder.close()


def _ignore(sample: Any, now_s: float) -> None:
    """Being subscribed is enough: the bus taps the bytes."""
