"""Runs the nodes that belong to one executable."""

import logging
import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from weld_monitor.app.claims import domain_id
from weld_monitor.app.graph import ALWAYS_APART, COMPOSED, SEND_NO_FRAMES, SEPARABLE
from weld_monitor.app.layout import Layout
from weld_monitor.app.lifeline import run_folder
from weld_monitor.app.overrides import OverrideExchange
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_choice import Choices, ChoiceWatcher
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.wiring import SHARED_PARAMETERS, NodeSpec, all_nodes
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import MERGED_STATE
from weld_monitor.inference.engine import sharing_engines
from weld_monitor.ros import parameters
from weld_monitor.ros.membership import Membership
from weld_monitor.ros.network import Network, network_in
from weld_monitor.ros.process import Host
from weld_monitor.ros.recovery import (
    FIRST_PATIENCE_S,
    Recovery,
    has_lost_shared_memory,
    replace_process,
)

_COMPOSED_PARAMETER = {"composed": (True, "Whether it also runs the nodes that have executables.")}
# A new supervisor must not grant the permit on the word of senses that still have the old recipe.
_OLD_SENSES_END_S = 1.0
_log = logging.getLogger(__name__)


def run_executable(name: str, arguments: Sequence[str], should_stop: Callable[[], bool]) -> None:
    """Starts the nodes afresh when another process brings other overrides, or they are cut off."""
    environment = dict(os.environ)
    network = Network(network_in(arguments), sends_frames=name not in SEND_NO_FRAMES)
    exchange, membership = OverrideExchange(name), Membership(name, network.name)
    patience_s = FIRST_PATIENCE_S
    while not should_stop():
        with Host(name, arguments) as host:
            network.confirm()
            with sharing_engines():
                watcher = _add_nodes(host, name, exchange, membership)
            if not watcher:
                return
            if name == "supervisor":
                _log.info("%s", network.describe())
            recovery = Recovery(
                host.node(name), lambda: membership.elders() - exchange.heard, patience_s
            )

            def is_over(recovery: Recovery = recovery, watcher: ChoiceWatcher = watcher) -> bool:
                now_s = time.monotonic()
                membership.check(now_s)
                has_changed = exchange.has_changed() or watcher.has_changed
                return should_stop() or has_changed or recovery.needs_restart(now_s)

            with membership.running():
                host.spin(is_over)
            if should_stop() or host.bus.is_finished():
                return
            if watcher.has_changed:
                _log.info("starting again, with the recipe that was chosen in the console")
            elif exchange.has_changed():
                _log.info("starting again, with the parameters that another process was given")
            else:
                _log.warning("starting again, because %s", recovery.trouble)
                if has_lost_shared_memory():
                    host.bus.close(time.monotonic())
                    replace_process(environment)
                patience_s *= 2  # the fault may be the other process's
        if watcher.has_changed and name == "supervisor":
            time.sleep(_OLD_SENSES_END_S)


def _add_nodes(
    host: Host, executable: str, exchange: OverrideExchange, membership: Membership
) -> ChoiceWatcher | None:
    """None if the executable has no nodes."""
    first = host.node(executable)
    own = _COMPOSED_PARAMETER if executable == COMPOSED else {}
    given = parameters.declare(first, {**SHARED_PARAMETERS, **own})
    if given["network"] != membership.network:
        raise InputError(
            f"network is needed before a parameter file is read: give network:={given['network']} "
            "on the command line"
        )
    host.bus.rehearsal = given["rehearsal"]
    book = RecipeBook.load(given["recipe"])
    layout = Layout(book)
    choices = Choices(book, first.get_namespace(), given)
    if choices.current.taught:
        book = choices.book({})
        layout = Layout(book)
    if choices.made and executable == "supervisor":
        _log.warning("%s", choices.describe())
    given["shadow"] = choices.shadow
    names = _hosted(all_nodes(layout), executable, given.get("composed", True))
    nodes = [first, *map(host.node, names)]
    if overrides := exchange.merge(parameters.recipe_overrides(nodes, book, layout)):
        book = choices.book(overrides)
        layout = Layout(book)
    if book.base.cell.live_signals and not given["rehearsal"]:
        host.bus.cell_topic = MERGED_STATE
    if not names:
        return None
    sensors = [host.bus.ros_name(sensor.topic) for sensor in layout.every_sensor]
    membership.join(first, given["rehearsal"], names, sensors)
    specs = all_nodes(layout)
    for name in names:
        node, spec = host.node(name), specs[name]
        if node is not first:
            parameters.show(
                node, {key: (given[key], SHARED_PARAMETERS[key][1]) for key in SHARED_PARAMETERS}
            )
        parameters.show_sections(node, {**layout.sections, **dict(book.base)}, spec.sections)
        values = given | parameters.declare(node, spec.parameters)
        host.add(name, spec.build(host.bus, _run_settings(book, values, first.get_namespace())))
    host.add(f"{executable}/overrides", exchange.component(host.bus), executable)
    watcher = ChoiceWatcher(host.bus, choices, grants=executable == "supervisor")
    # A link keeps its connections, and a simulated cell its place.
    if executable == "supervisor" or executable not in ALWAYS_APART:
        host.add(f"{executable}/choices", watcher, executable)
    return watcher


def _hosted(nodes: Mapping[str, NodeSpec], executable: str, composed: bool) -> list[str]:
    if executable != COMPOSED:
        return [name for name, node in nodes.items() if node.executable == executable]
    elsewhere = ALWAYS_APART if composed else (*ALWAYS_APART, *SEPARABLE)
    return [name for name, node in nodes.items() if node.executable not in elsewhere]


def _run_settings(book: RecipeBook, values: Mapping[str, Any], namespace: str) -> RunSettings:
    cell = f"{domain_id()}{namespace}".rstrip("/")
    rehearsal = values["rehearsal"]
    latches = run_folder() if rehearsal else paths.home() / "latches"
    return RunSettings(
        book=book,
        shadow=values["shadow"],
        live=True,
        rehearsal=rehearsal,
        cell=cell,
        latch_path=latches / f"{quote(cell, '')}.json" if latches else None,
        records_folder=paths.rehearsals() if rehearsal else None,
        parameters=values,
    )
