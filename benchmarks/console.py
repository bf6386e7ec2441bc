"""The console: pages over many records, its cost to the command, and how soon a stop shows.

Records and sensors are SIMULATED. Run it on an otherwise idle machine.
"""

import argparse
import asyncio
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import numpy as np

from weld_monitor.app.graph import CONSOLE_SHIFTS, Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.cli.output import print_rows
from weld_monitor.console.address import Address
from weld_monitor.console.server import Console

sys.path.append(str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
PORT = "18481"
URL = f"http://127.0.0.1:{PORT}"
NOTE_STOPS = """window.stops = []; new MutationObserver(() => {
    const isStopped = banner.dataset.state === "stopped";
    if (isStopped && !window.wasStopped) requestAnimationFrame(() => stops.push(Date.now()));
    window.wasStopped = isStopped;
}).observe(banner, {attributes: true}); 0"""


def history(home, args):
    """The index is on the disk. The records are in memory: a disk takes minutes to delete them."""
    with tempfile.TemporaryDirectory(dir=args.records_in) as root:
        yield from _pages_over(Path(root), args)


def _pages_over(root, args):
    from made_records import FIRST, write_record

    rng = random.Random(0)
    for number in range(args.records):
        cause = rng.choice(["porosity", "burn_through"]) if rng.random() < 0.05 else ""
        started = FIRST + timedelta(minutes=number)
        folder = write_record(root, number, started, cause, rng.gauss(8, 0.1))
    paths = (
        "history",
        "history?part=0042",
        "history?page=1000",
        "history?shift=22:00%E2%80%9306:00&job=7&seam=left&result=not_ok&finding=porosity",
        f"history/weld?record={folder.relative_to(root)}",
        "history/part?serial=P-000042",
        "trends",
        "trends?from=2027-01-01",
        "trends?from=2027-01-01&job=7&shift=22:00%E2%80%9306:00",
        "review",
        "teach",
    )
    with Console(root, Address("127.0.0.1", 0), CONSOLE_SHIFTS) as console:
        started_s = time.monotonic()
        console.site.index.refresh()
        while console.site.index.is_scanning:
            time.sleep(0.1)
        yield {"page": "building the index", "median_ms": 1000 * (time.monotonic() - started_s)}
        for path in paths:
            times_ms, cpu_s = [], time.process_time()
            for _ in range(7):
                started_s = time.monotonic()
                urllib.request.urlopen(console.address.url + path).read()
                times_ms.append(1000 * (time.monotonic() - started_s))
            yield {
                "page": path[:40],
                "median_ms": np.median(times_ms),
                "most_ms": max(times_ms),
                "cpu_ms": 1000 * (time.process_time() - cpu_s) / len(times_ms),
            }


def open_pages(count):
    """They ask for what a browser does, but draw nothing: that is another machine's work."""
    import aiohttp

    async def page(session):
        shown = {}
        async with session.ws_connect(f"{URL}/live/states", origin=URL) as socket:
            while True:
                await socket.send_str("next")
                for panel in (await socket.receive_json())["panels"]:
                    name, number = panel["name"], panel["picture"]
                    if panel["kind"] in ("camera", "spectrogram") and shown.get(name) != number:
                        shown[name] = number
                        await (await session.get(f"{URL}/live/picture?sense={name}")).read()

    async def run():
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(page(session) for _ in range(count)))

    asyncio.run(run())


def cost(home, args):
    """Open and closed pages take turns, so that both meet the same machine."""
    import rclpy
    from live_graph import REAL_MODEL, connect, ours
    from live_load import WELD_S, render

    rclpy.init()
    weld, latency_ms, cpu_s = render("good"), {0: [], 5: []}, {0: 0.0, 5: 0.0}
    with ExitStack() as stack:
        children = ours(stack, REAL_MODEL, console=True, console_port=PORT)
        load = connect(stack, 5)
        load.play(weld, WELD_S)
        for count in [0, 5] * args.rounds:
            pages = multiprocessing.get_context("spawn").Process(target=open_pages, args=[count])
            pages.start()
            load.play(weld, WELD_S)
            load.latency_ms.clear()
            before_s = np.array([sum(child.cpu_times()[:2]) for child in children])
            load.play(weld, 2 * WELD_S)
            cpu_s[count] += [sum(child.cpu_times()[:2]) for child in children] - before_s
            latency_ms[count] += list(load.latency_ms.values())[1:]
            assert pages.is_alive() == bool(count)
            pages.kill()
    for count, times_ms in latency_ms.items():
        _, senses, console = 100 * cpu_s[count] / (2 * WELD_S * args.rounds)
        yield {
            "pages": count,
            "median_ms": np.median(times_ms),
            "p99_ms": np.percentile(times_ms, 99),
            "senses_cpu_percent": senses,
            "console_cpu_percent": console,
        }


def stop(home, args):
    """From the stamp of the first latched command to the browser's next frame."""
    import live
    from playwright.sync_api import sync_playwright

    options = Options(
        live.write_recipe(home), sim=True, scenarios="burn_through", console=True, console_port=PORT
    )
    with ExitStack() as stack:
        browser = stack.enter_context(sync_playwright()).chromium
        page = browser.launch(executable_path=shutil.which("chromium")).new_page()
        observer = stack.enter_context(live.Graph()).observe()
        stack.enter_context(
            Runner(processes(options), log=stack.enter_context((home / "log").open("wb")))
        )
        observer.until(latched=True, phase=0)
        page.goto(URL)
        page.wait_for_selector("#record")
        page.evaluate(f"window.wasStopped = true; {NOTE_STOPS}")
        delays_ms = []
        for _ in range(2 * args.rounds):
            page.click("#acknowledge")
            observer.until(latched=False)
            stamp = observer.until(latched=True).header.stamp
            page.wait_for_selector("#record")
            delays_ms.append(page.evaluate("stops.at(-1)") - 1e3 * stamp.sec - stamp.nanosec / 1e6)
        yield {
            "stops": len(delays_ms),
            "median_ms": np.median(delays_ms),
            "most_ms": max(delays_ms),
        }


def main():
    parts = {part.__name__: part for part in (history, cost, stop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--records-in", default="/dev/shm", help="100,000 take 400 MB there")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    import live

    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(live.isolated(home))
            rows = list(parts[name](Path(home), args))
            print_rows(rows, as_json=False, columns=list(rows[-1]))


if __name__ == "__main__":
    main()
