"""Prints docs/reference.md, from the wiring and the recipe's schema."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from weld_monitor.app.graph import Options
from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.wiring import SHARED_PARAMETERS, all_nodes
from weld_monitor.cli.console_node import PARAMETERS as CONSOLE_PARAMETERS
from weld_monitor.core.bus import Bus
from weld_monitor.core.schema import descriptions, keys
from weld_monitor.core.seams import SeamSettings
from weld_monitor.core.topics import TRANSFORMS, Topic
from weld_monitor.links.modbus.settings import GatewaySettings
from weld_monitor.links.opcua.settings import OpcUaSettings
from weld_monitor.messages.codec import type_names
from weld_monitor.senses.ring.settings import PartType
from weld_monitor.senses.vision.settings import RegionSettings

INTRODUCTION = """# Reference: nodes, topics and parameters

`make reference` writes this page from the code. Names are relative to the cell's namespace, and
each message file in `src/weld_msgs/msg` gives its fields' units. Every node also publishes on
`/diagnostics` once a second: for each input, its rate, drops and the time that it takes. The level
is ERROR while a required sensor is silent, and WARN while messages are dropped.

This page shows the sections that every recipe has. A [section with a name of its own](sensors.md)
gets nodes called `NAME_NODE`, and topics that end in `/NAME`."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def settings_table(first: str, rows: Iterable[tuple[str, object, str]]) -> str:
    cells = ((f"`{name}`", f"`{json.dumps(value)}`", text) for name, value, text in rows)
    return table((first, "Default", "Meaning"), cells)


def topic_row(direction: str, topic: Topic) -> tuple[str, ...]:
    types = [topic.ros_type] if topic.ros_type else type_names(topic.carries)
    types = types if topic.foreign and direction == "in" else types[:1]
    return direction, f"`{topic.name}`", ", ".join(f"`{name}`" for name in types), topic.flow.value


def nodes(folder: Path) -> Iterator[str]:
    # Port 0 lets the system choose, so that a running gateway is not in the way.
    gateway = GatewaySettings.model_construct(port=0)
    opcua = OpcUaSettings.model_construct(port=0)
    recipe = Recipe.model_validate({"ring": {"enabled": True}, "gateway": gateway, "opcua": opcua})
    for name, spec in all_nodes(Layout.of(recipe)).items():
        yield f"### {name}\n\n{spec.purpose}"
        own = {key: default for key, (default, _) in spec.parameters.items()}
        if name != "bag_player":
            settings = RunSettings(RecipeBook(recipe), records_folder=folder, parameters=own)
            component = spec.build(Bus(), settings)
            component.close(0.0)
            outputs = dict.fromkeys([*component.outputs, *[TRANSFORMS] * (name == "visualizer")])
            rows = [topic_row("in", topic) for topic in component.inputs]
            rows += [topic_row("out", topic) for topic in outputs]
            rows += [
                ("service", f"`{s}`", "`std_srvs/srv/Trigger`", "") for s in component.services
            ]
            rows += [
                ("service", f"`{s}`", "`weld_msgs/srv/Acknowledge`", "")
                for s in component.services_with_caller
            ]
            yield table(("", "Name", "Type", "Keeps"), rows)
        if spec.sections:
            yield f"Parameters: the recipe's {', '.join(f'`{s}.*`' for s in spec.sections)}."
        if own:
            yield settings_table("Parameter", ((k, *v) for k, v in spec.parameters.items()))


def console() -> Iterator[str]:
    yield "### console\n\nServes the [web console](console.md)."
    yield settings_table("Parameter", ((k, *v) for k, v in CONSOLE_PARAMETERS.items()))


def recipe_keys() -> Iterator[str]:
    sections: dict[str, list[tuple[str, object, str]]] = {}
    for name, value, description in keys(Recipe()):
        section, _, key = name.rpartition(".")
        sections.setdefault(section or "Top level", []).append((key, value, description))
    for section, schema in (
        ("vision.regions.NAME", RegionSettings),
        ("ring.parts.NAME", PartType),
        ("An entry of seams", SeamSettings),
    ):
        sections[section] = [
            (key, "required" if f.is_required() else f.default, descriptions(schema)[key])
            for key, f in schema.model_fields.items()
        ]
    for section, rows in sections.items():
        yield f"### {section}\n\n{settings_table('Key', rows)}"


def page() -> str:
    with tempfile.TemporaryDirectory() as folder:
        parts = [
            INTRODUCTION,
            "## Launch arguments",
            settings_table(
                "Argument", ((f.name, f.default, f.metadata["help"]) for f in fields(Options))
            ),
            "## Nodes\n\nEach is a `ros2 run weld_monitor` executable, and has these parameters:",
            settings_table("Parameter", ((k, *v) for k, v in SHARED_PARAMETERS.items())),
            *nodes(Path(folder)),
            *console(),
            "## Recipe keys\n\nA parameter such as `bead.lag_mm` overrides its key in every node.",
            *recipe_keys(),
        ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page())
