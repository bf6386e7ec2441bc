"""Guesses a recipe's `cell.signals` from the names of topics, fields and columns."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from weld_monitor.sensors.cell import fields
from weld_monitor.sensors.cell.quantities import FLAGS, READINGS, SIGNAL_NAMES, SignalName
from weld_monitor.sensors.cell.transforms import TransformTree

Keys = dict[str, Any]
Suggestions = dict[SignalName, Keys]
# Matched against a name's words, in lower case and joined by spaces. Earlier patterns are surer.
_PATTERNS: dict[SignalName, tuple[str, ...]] = {
    "arc": (r"(is )?welding$|arc (on|active|stable)|arc$", r"(process|weld) (active|on)|torch on"),
    "position": (r"tcp|torch|tool\d*", r"pose|position|ee|end effector"),
    "current": (r"current( a)?$|amps|amperage", r"current(?! (pose|position|job|part|seam))|i$"),
    "voltage": (r"voltage|volts", r"u$"),
    "wire_feed": (r"wire ?feed|wfs|wire speed", r"feed"),
    "travel_speed": (r"(travel|tcp|torch|weld|welding|robot) (speed|velocity)", r"^speed"),
    "gas_flow": (r"gas ?flow", r"gas"),
    "job": (r"job( number| no| id)?$", r"program( number| no| id)$"),
    "part": (r"part( id| number| no)?$|serial( number| no)?$",),
    "seam": (r"seam( id| number| no)?$", r"(bead|weld) id$"),
    "scan": (r"scanning$|scan (on|active)$",),
}
_SET_POINT = re.compile(
    r"\b(target|set|setpoint|command|commanded|cmd|goal|nominal|desired|min|max|limit|override"
    r"|battery|motor|joint)\b(?!$)|\b(target|setpoint|command|cmd|override|limit)$"
)
_YAML_WORDS = ("true", "false", "null")
_BULKY_PACKAGES = ("sensor_msgs", "weld_msgs", "rcl_interfaces", "diagnostic_msgs", "audio_")


def may_hold_signals(type_name: str) -> bool:
    return not type_name.startswith((*_BULKY_PACKAGES, "visualization_msgs", "rosgraph_msgs"))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _doubt(signal: SignalName, name: str) -> int | None:
    """The lower the better. None if the name is not that of the signal."""
    words = _words(name)
    if _SET_POINT.search(words):
        return None
    patterns = enumerate(_PATTERNS[signal])
    return next((rank for rank, one in patterns if re.search(rf"\b(?:{one})\b", words)), None)


def _fits(signal: SignalName, value: Any) -> bool:
    if signal == "position":
        return fields.is_point(value)
    if isinstance(value, bool | np.bool_):
        return signal in FLAGS
    if signal in READINGS:
        return isinstance(value, float | int)
    return isinstance(value, int) or (isinstance(value, str) and signal in ("part", "seam"))


def _candidates(topic: str, message: Any) -> Iterator[tuple[SignalName, tuple[int, ...], Keys]]:
    leaves, own_name = list(fields.leaves(message)), topic.rpartition("/")[2]
    for path, value in leaves:
        is_bare = len(leaves) == 1 or path.startswith(("pose", "point", "position", "transform."))
        if _SET_POINT.search(_words(topic)):
            continue
        for signal in SIGNAL_NAMES:
            names = [path, own_name, topic] if is_bare else [path]
            doubts = [doubt for name in names if (doubt := _doubt(signal, name)) is not None]
            if doubts and _fits(signal, value):
                unit = {"unit": "m"} if signal == "position" else {}
                # A topic of its own is surer than a field among many.
                yield signal, (min(doubts), len(leaves)), {"topic": topic, "field": path, **unit}


def suggest_topics(examples: Iterable[tuple[str, Any]]) -> Suggestions:
    """From messages with their topics: one of each topic, and enough of /tf to show its frames."""
    found: list[tuple[SignalName, tuple[int, ...], Keys]] = []
    tree = TransformTree()
    for topic, message in examples:
        if fields.field_names(message) == ["transforms"]:
            tree.update(message.transforms)
        else:
            found += _candidates(topic, message)
    for frame in tree.frames:
        if (doubt := _doubt("position", frame)) is not None:
            *_, root = line = tree.ancestry(frame)
            keys = {"frame": frame, "relative_to": root}
            found.append(("position", (doubt, 1000 - len(line)), keys))
    best = {signal: keys for signal, _, keys in sorted(found, key=lambda each: each[1])[::-1]}
    if "position" in best:
        best.pop("travel_speed", None)
    return {signal: best[signal] for signal in SIGNAL_NAMES if signal in best}


def suggest_columns(titles: Iterable[str]) -> Suggestions:
    named = {title: re.sub(r"\s*[\[(].*", "", title) for title in titles}
    found: Suggestions = {}
    for signal in SIGNAL_NAMES:
        doubts = {t: d for t, name in named.items() if (d := _doubt(signal, name)) is not None}
        if signal == "position":
            axes = [[t for t, n in named.items() if _words(n).split()[-1:] == [a]] for a in "xyz"]
            if all(axes):
                found[signal] = {"column": [axis[0] for axis in axes]}
        elif doubts:
            found[signal] = {"column": min(doubts, key=doubts.__getitem__)}
    return found


def as_yaml(suggestions: Mapping[SignalName, Keys]) -> list[str]:
    """A line for each signal, as it stands under `cell.signals`."""
    lines = []
    for signal, keys in suggestions.items():
        pairs = ", ".join(f"{key}: {_as_yaml(value)}" for key, value in keys.items())
        lines.append(f"{signal}: {{{pairs}}}")
    return lines


def _as_yaml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    is_plain = re.fullmatch(r"[A-Za-z/][\w/.]*", value) and value.lower() not in _YAML_WORDS
    return value if is_plain else json.dumps(value, ensure_ascii=False)
