"""The executable `console`, which joins the web console to a running cell."""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from weld_monitor.app.graph import CONSOLE_HOST, CONSOLE_PORT, CONSOLE_SHIFTS
from weld_monitor.ros import main as node

PARAMETERS = {
    "host": (CONSOLE_HOST, "Its address. Any but loopback needs accounts and TLS."),
    "port": (CONSOLE_PORT, "Its port."),
    "shifts": (CONSOLE_SHIFTS, "The local times at which shifts begin."),
}
_NICENESS = 5
_log = logging.getLogger("weld_monitor.console")


def _run(name: str, arguments: Sequence[str], should_stop: Callable[[], bool]) -> None:
    """It claims no place in the cell, so no other process ever waits for it."""
    from weld_monitor.app.layout import Layout
    from weld_monitor.app.overrides import OverrideExchange
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.recipe_choice import Choices, ChoiceWatcher
    from weld_monitor.app.wiring import SHARED_PARAMETERS
    from weld_monitor.console.address import Address
    from weld_monitor.console.live import LiveCell
    from weld_monitor.console.server import Console
    from weld_monitor.core import paths
    from weld_monitor.ros import parameters
    from weld_monitor.ros.network import Network, network_in
    from weld_monitor.ros.process import Host

    network, exchange = Network(network_in(arguments)), OverrideExchange(name)
    console = None
    # The server outlives the node, so that a new recipe logs nobody out.
    with ExitStack() as serving:
        while not should_stop():
            with Host(name, arguments) as host:
                network.confirm()
                own = host.node(name)
                given = parameters.declare(own, {**SHARED_PARAMETERS, **PARAMETERS})
                host.bus.rehearsal = given["rehearsal"]
                launched = RecipeBook.load(given["recipe"])
                choices = Choices(launched, own.get_namespace(), given)
                overrides = parameters.recipe_overrides([own], launched, Layout(launched))
                book = choices.book(exchange.merge(overrides))
                live = LiveCell(host.bus, book, choices)
                watcher = ChoiceWatcher(host.bus, choices, grants=False)
                host.add(name, live)
                host.add(f"{name}/overrides", exchange.listener(host.bus), name)
                host.add(f"{name}/choices", watcher, name)
                records = paths.rehearsals() if given["rehearsal"] else book.base.records.root()
                if console is None or console.site.index.root != records.absolute():
                    serving.close()
                    address = Address.parse(given["host"], given["port"])
                    console = Console(records, address, given["shifts"])
                    console.site.live = live
                    serving.enter_context(console)
                    _log.info("the console is at %s", console.address.url)
                console.site.live = live

                def is_over(watcher: ChoiceWatcher = watcher) -> bool:
                    return should_stop() or exchange.has_changed() or watcher.has_changed

                host.spin(is_over)


def main(argv: Sequence[str] | None = None) -> int:
    os.nice(_NICENESS)
    return node.main(argv, _run)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
