"""A browser that has stopped reading costs the cell nothing."""

import asyncio
import itertools
import math
import re
import socket
import threading

import aiohttp
import pytest

from weld_monitor.app.graph import CONSOLE_SHIFTS, Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.console import live_pages
from weld_monitor.console.address import Address
from weld_monitor.console.live import LiveCell
from weld_monitor.console.server import Console
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import Phase

SENSES = ("vision", "bead", "sound", "electrical", "cell")
ASKS, STATE_BYTES = 2000, 100_000
# A masked text frame, as the page sends it.
NEXT = b"\x81\x84\0\0\0\0next"


def deaf_page(url):
    """It asks for many states, and reads none."""
    host = url.split("/")[2]
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    link.connect(("127.0.0.1", int(host.partition(":")[2])))
    link.sendall(
        f"GET /live/states HTTP/1.1\r\nHost: {host}\r\nOrigin: {url[:-1]}\r\n"
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
    )
    assert b" 101 " in link.recv(1024)
    link.sendall(NEXT * ASKS)
    return link


async def one_state(url):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{url}live/states", origin=url[:-1]) as states,
    ):
        await states.send_str("next")
        return await states.receive_json()


def test_states_do_not_pile_up_for_a_page_that_reads_none_and_it_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(live_pages, "_STALLED_S", 1.0)
    cut_off, abort = threading.Event(), asyncio.selector_events._SelectorTransport.abort
    monkeypatch.setattr(
        asyncio.selector_events._SelectorTransport, "abort", lambda it: (abort(it), cut_off.set())
    )
    cell, made = LiveCell(Bus(), RecipeBook.load("sim"), None), itertools.count()
    cell.banner_key = itertools.count().__next__  # always news, so each state goes out at once
    cell.state = lambda: {"number": next(made), "filling": "x" * STATE_BYTES}
    with Console(tmp_path, Address("127.0.0.1", 0), CONSOLE_SHIFTS) as console:
        console.site.live = cell
        with deaf_page(console.address.url):
            assert cut_off.wait(60)
            # Only the kernel's buffer was filled, and another page is still served.
            assert 0 < asyncio.run(one_state(console.address.url))["number"] < ASKS / 10


def test_stalled_pages_change_no_stop_and_the_console_does_not_grow(page, live, tmp_path):
    psutil = pytest.importorskip("psutil")
    recipe = live.write_recipe(tmp_path, **{sense: {"timeout_s": 8} for sense in SENSES})
    scenarios = "burn_through,good,burn_through"
    options = Options(recipe, sim=True, scenarios=scenarios, console=True, console_port="0")
    log = tmp_path / "log"
    with live.Graph() as graph, log.open("wb") as file:
        observer = graph.observe()
        with Runner(processes(options), log=file) as runner:
            url = live.wait_for(lambda: re.search(r"console is at (\S+)", log.read_text()), "it")[1]
            console = psutil.Process(runner.children["console"].pid)
            page.goto(url)
            observer.until(latched=True, phase=Phase.IDLE)
            page.wait_for_selector("[data-sense=vision] img[src*='frame-']")

            script = page.context.new_cdp_session(page)
            script.send("Debugger.enable")
            script.send("Debugger.pause")
            live.wait_for(lambda: not observer.node.count_subscribers("/weld/view/vision"), "rest")
            with deaf_page(url):
                before = console.memory_info().rss
                live.wait_for(lambda: observer.call("weld/acknowledge").success, "the senses")
                live.wait_for(lambda: any(w.weld == 3 for w in observer.welds), "two more welds")
                grown = console.memory_info().rss - before
            script.send("Debugger.resume")
            page.wait_for_selector("#seam-name >> text=sim-1002")
    *_, good, bad = observer.welds
    # A busy machine can leave a weld partly unseen, and so undecided, but never faulty.
    assert (good.weld, good.result != "not_ok", math.isnan(good.stop_s)) == (2, True, True)
    stop = next(each for each in bad.findings if each.reaction == "stop")
    assert (bad.result, stop.cause) == ("not_ok", "burn_through")
    # Each picture of the camera's view is 1 MB.
    assert grown < 16e6, grown
