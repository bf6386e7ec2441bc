"""Every node of a cell, and what it is made of. Live runs and replay both build from here."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from weld_monitor.app.layout import Layout, Sense, Step, node_name
from weld_monitor.app.plans import record_plan, supervisor_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.registry import KINDS
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.sense_runner import SenseRunner
from weld_monitor.app.stage_runner import StageRunner
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.settings import NamedSection
from weld_monitor.core.specs import LinkPlace, LinkSpec, Sensor
from weld_monitor.core.topics import CELL_STATE, MERGED_STATE, Flow, evidence_topic

Build = Callable[[Bus, RunSettings], Component]
_log = logging.getLogger(__name__)

SHARED_PARAMETERS = {
    "recipe": ("", "A recipe file, or a shipped recipe's name."),
    "shadow": (False, "Decide and record, but never stop or trim."),
    "rehearsal": (False, "Leave the real cell's devices, records and latched stop alone."),
    "network": ("local", "Whether ROS traffic leaves this machine: local or subnet."),
}


@dataclass(frozen=True)
class NodeSpec:
    """`executable` runs it by itself, together with the same node of any other section."""

    executable: str
    purpose: str
    build: Build
    sections: tuple[str, ...] = ()  # of the recipe, which become ROS parameters
    parameters: Mapping[str, tuple[Any, str]] = field(default_factory=dict)  # default, meaning


def stage_nodes(layout: Layout) -> dict[str, NodeSpec]:
    """The nodes that turn the sensors' samples into evidence."""
    return {
        step.node: NodeSpec(step.stage.node, step.stage.purpose, build, sections)
        for step, build, sections in _stages(layout)
    }


def _stages(layout: Layout) -> Iterator[tuple[Step, Build, tuple[str, ...]]]:
    for sensor, step in layout.sensor_steps.values():
        yield step, partial(_sensor_stage, layout, sensor, step), (step.section,)
    for sense in layout.senses.values():
        for step in sense.own_steps:
            is_last = step is sense.steps[-1]
            sections = (sense.name, "inference") if is_last else ()
            yield step, partial(_sense_stage, layout, sense, step), sections


def _sensor_stage(
    layout: Layout, sensor: Sensor, step: Step, bus: Bus, run: RunSettings
) -> Component:
    users = {sense.name for sense in layout.senses.values() if step in sense.steps}

    def settings_of(recipe: Recipe) -> NamedSection | None:
        if users.isdisjoint(recipe.senses):
            return None
        return recipe.sections.get(step.section, layout.sections[step.section])

    return _with_device(StageRunner(bus, run.book, step, settings_of), sensor, run)


def _sense_stage(layout: Layout, sense: Sense, step: Step, bus: Bus, run: RunSettings) -> Component:
    runner: StageRunner
    if step is not sense.steps[-1]:
        runner = StageRunner(bus, run.book, step, lambda recipe: recipe.senses.get(sense.name))
    elif sense.trigger:
        from weld_monitor.app.triggered_runner import TriggeredRunner

        runner = TriggeredRunner(bus, run.book, sense)
    else:
        runner = SenseRunner(bus, run.book, sense)
    return _with_device(runner, sense.sensor, run) if step is sense.steps[0] else runner


def _with_device(runner: StageRunner, sensor: Sensor, run: RunSettings) -> StageRunner:
    if (device := sensor.device) and runner.is_in_use and not run.rehearsal:
        runner.sources[sensor.topic] = lambda stop: device(stop, _log.warning)
    return runner


def _supervisor(layout: Layout, bus: Bus, run: RunSettings) -> Component:
    from weld_monitor.supervisor.component import SupervisorComponent

    book: JobTable[Recipe] = run.book
    if bus.cell_topic == MERGED_STATE:  # a signal that is never found must not pass for no cell
        book = book.map(lambda recipe: recipe.changed("cell", required=True))
    plans = book.map(partial(supervisor_plan, layout))
    # The command waits for frames, and for nothing else.
    urgent = [
        evidence_topic(sense.name)
        for sense in layout.senses_in_use
        if sense.sensor.topic.flow == Flow.FRAMES
    ]
    return SupervisorComponent(bus, plans, urgent, run.shadow, run.rehearsal, run.latch_path)


def _cell_signals(bus: Bus, run: RunSettings) -> Component:
    from weld_monitor.app.cell_signals import CellSignals

    return CellSignals(bus, run.book.base.cell)


def _recorder(layout: Layout, bus: Bus, run: RunSettings) -> Component:
    from weld_monitor.records.component import RecorderComponent

    plans = run.book.map(partial(record_plan, layout))
    topics = (sensor.topic for sensor in layout.every_sensor)
    sensors = [bus.cell_topic if topic == CELL_STATE else topic for topic in topics]
    return RecorderComponent(
        bus, run.book.base.records, plans, sensors, run.records_folder, run.live
    )


def _visualizer(bus: Bus, _: RunSettings) -> Component:
    from weld_monitor.display.component import Visualizer

    return Visualizer(bus)


def _link(
    spec: LinkSpec[Any], name: str, settings: NamedSection, bus: Bus, run: RunSettings
) -> Component:
    return spec.build(bus, settings, LinkPlace(name, run.cell))


def _sim_cell(layout: Layout, bus: Bus, run: RunSettings) -> Component:
    from weld_monitor.sim.component import SimCell

    given = run.parameters
    sensors = [sensor.topic for sensor in layout.every_sensor]
    return SimCell(
        bus,
        sensors,
        given["scenarios"],
        given["seed"],
        given["seconds"],
        given["full_size"],
        given["waveform"],
    )


def _bag_player(layout: Layout, bus: Bus, run: RunSettings) -> Component:
    from weld_monitor.app.player import Player

    return Player(bus, layout, run.parameters["bag"])


SIM_PARAMETERS: dict[str, tuple[Any, str]] = {
    "scenarios": ("good", "The welds to make in turn, separated by commas."),
    "seed": (1000, "The seed of the first weld."),
    "seconds": (8.0, "The length of each weld in s."),
    "full_size": (False, "Whether to publish the reference load."),
    "waveform": ("", "Also publish a waveform: spray, pulsed or short_circuit."),
}


def all_nodes(layout: Layout) -> dict[str, NodeSpec]:
    others = [
        NodeSpec(
            "supervisor",
            "Fuses the evidence into the command.",
            partial(_supervisor, layout),
            ("procedure", "cell", "supervisor", "trims"),
        ),
        NodeSpec(
            "recorder",
            "Keeps a record of each weld and, if the recipe asks, a bag.",
            partial(_recorder, layout),
            ("records",),
        ),
        NodeSpec("visualizer", "Draws for RViz, while something subscribes.", _visualizer),
        NodeSpec(
            "sim_cell",
            "A simulated cell that obeys the command.",
            partial(_sim_cell, layout),
            parameters=SIM_PARAMETERS,
        ),
        NodeSpec(
            "bag_player",
            "Plays a recording's sensors in real time, once the senses are listening.",
            partial(_bag_player, layout),
            parameters={"bag": ("", "The recording to play.")},
        ),
    ]
    links = {
        node_name(name, section.kind, spec.node): NodeSpec(
            spec.node, spec.purpose, partial(_link, spec, name, section), (name,)
        )
        for name, section in layout.sections.items()
        if isinstance(spec := KINDS[section.kind], LinkSpec)
    }
    signals = {}
    if layout.cell.live_signals:
        purpose = "Makes the cell's state from the recipe's signals."
        signals["cell_signals"] = NodeSpec("supervisor", purpose, _cell_signals)
    return stage_nodes(layout) | signals | {node.executable: node for node in others} | links
