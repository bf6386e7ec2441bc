"""Finds in a recording the stream of each sensor that a recipe uses."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.bags.samples import DEFAULT_NAMES, ending_in
from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Sensor
from weld_monitor.messages.lost_points import FAR_FROM_ZERO_MM
from weld_monitor.recordings.recording import Recording, Stream
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.settings import BeadSettings


def _check_direction(table: Stream, profile: Profile) -> None:
    """For a recipe whose z is height. Read as distance, a sunk seam would be a good bead."""
    if table.z_is_inferred and len(profile.z) and profile.z.min() > FAR_FROM_ZERO_MM:
        raise InputError(
            f"{table.files[0]} has a z over {FAR_FROM_ZERO_MM:g} mm from 0, like a distance, but "
            "the recipe's profiler gives height: say 'z: up' or 'z: down' for it in recording.yaml"
        )


class SensorStreams:
    """Iterates over (seconds, sensor, sample). `names` has the stream of each sensor found.

    A sensor's stream is the one in `mapped`, else the one with its own name or topic, else that
    topic under any namespace, else the only one of its type that no other sensor could mean.
    """

    def __init__(
        self, recording: Recording, layout: Layout, mapped: Mapping[str, str] | None = None
    ) -> None:
        self._recording, self._layout = recording, layout
        self.names: dict[str, str] = {}
        for name, stream in (mapped or {}).items():
            self._map(name, stream)
        rules: list[Callable[[Sensor], list[str]]] = [self._named, self._namespaced, self._sole]
        for rule in rules:
            for sensor in self._unfound():
                if len(matches := rule(sensor)) == 1:
                    self.names[sensor.name] = matches[0]
        for sensor in self._unfound():
            if sensor.name not in layout.second_sensors or len(self._free(sensor)) > 1:
                self._refuse_doubt(sensor, self._free(sensor))
        if not self.names:
            notes = [f"{s.name}: {s.note}" for s in recording.streams.values() if s.note]
            raise InputError(
                f"{recording.path} has nothing for the recipe's {', '.join(layout.sensors)}"
                f"{f' ({notes[0]})' if notes else ''}: see what it holds with 'weld inspect'"
            )

    def __iter__(self) -> Iterator[tuple[float, Sensor, Any]]:
        return self.of(self.names)

    def of(self, wanted: Collection[str]) -> Iterator[tuple[float, Sensor, Any]]:
        """The samples of these sensors. Those of the others are not decoded."""
        sensors: dict[str, list[Sensor]] = {}
        for name, stream in self.names.items():
            if name in wanted:
                sensors.setdefault(stream, []).append(self._layout.sensors[name])
        factors = {name: self._table_factors(name) for name in self.names}
        for time_s, stream, sample in self._recording.read(sensors):
            for sensor in sensors[stream]:
                if (factor := factors[sensor.name]) == (1, 1):
                    yield time_s, sensor, sample
                else:
                    if factor[1] < 0:
                        _check_direction(self._recording.streams[stream], sample)
                    x, z = sample.x * factor[0], sample.z * factor[1]
                    yield time_s, sensor, replace(sample, x=x, z=z)

    def _table_factors(self, sensor: str) -> tuple[float, float]:
        """For x and z, to make a table's profiles look as the recipe's profiler sends them."""
        if self._recording.streams[self.names[sensor]].z_is_distance:
            for sense in self._layout.users(self._layout.sensors[sensor]):
                if isinstance(bead := self._layout.sections[sense.name], BeadSettings):
                    scale = 1 / bead.mm_per_decoded_mm
                    return scale, scale if bead.z_is_distance else -scale
        return 1, 1

    def _unfound(self) -> list[Sensor]:
        return [each for each in self._layout.sensors.values() if each.name not in self.names]

    def _fitting(self, sensor: Sensor) -> list[str]:
        streams = self._recording.streams.values()
        return sorted(each.name for each in streams if each.sample_type is sensor.topic.carries)

    def _free(self, sensor: Sensor) -> list[str]:
        taken, streams = self.names.values(), self._recording.streams
        free = [name for name in self._fitting(sensor) if name not in taken]
        return [name for name in free if streams[name].part_of in ("", *taken)]

    def _map(self, name: str, stream: str) -> None:
        known = {sensor.name: sensor for sensor in self._layout.every_sensor}
        if name not in known:
            raise InputError(f"the recipe has no sensor '{name}': use {', '.join(known)}")
        if name not in self._layout.sensors:
            return
        fitting = self._fitting(known[name])
        matches = ending_in(stream, fitting)
        if not matches:
            choice = f"choose from {', '.join(fitting)}" if fitting else "it has none of that type"
            raise InputError(f"{self._recording.path} has no '{stream}' for {name}; {choice}")
        if len(matches) > 1:
            self._refuse_doubt(known[name], matches)
        self.names[name] = matches[0]

    def _named(self, sensor: Sensor) -> list[str]:
        topic = sensor.topic.name.lstrip("/")
        senses = (sense.name for sense in self._layout.users(sensor))
        for wanted in (topic, f"{topic}/compressed", sensor.name, *senses):
            if found := [
                name for name in self._free(sensor) if name.lstrip("/").lower() == wanted.lower()
            ]:
                return found
        return []

    def _namespaced(self, sensor: Sensor) -> list[str]:
        """Leaves out what the longer name of another sensor's topic fits too."""
        free, topic = self._free(sensor), sensor.topic.name
        for other in self._unfound():
            if len(other.topic.name) > len(topic):
                free = [name for name in free if not _fits(other.topic.name, [name])]
        return _fits(topic, free)

    def _sole(self, sensor: Sensor) -> list[str]:
        carries, free = sensor.topic.carries, self._free(sensor)
        if sum(other.topic.carries is carries for other in self._unfound()) > 1:
            return []
        usual = (ending_in(name, free) for name in DEFAULT_NAMES.get(carries, ()))
        return next(filter(None, usual), free)

    def _refuse_doubt(self, sensor: Sensor, candidates: list[str]) -> None:
        if candidates:
            raise InputError(
                f"{self._recording.path}: it is not clear which of {', '.join(candidates)} is "
                f"the recipe's {sensor.name}; name the one to use, as in "
                f"--topic {sensor.name}={candidates[0]}"
            )


def _fits(topic: str, streams: list[str]) -> list[str]:
    return ending_in(topic, streams) or ending_in(f"{topic}/compressed", streams)
