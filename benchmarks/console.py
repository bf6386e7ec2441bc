"""Times each page of the console at its usual size, and at ten times that.

Records and sensors are SIMULATED. Run it on an otherwise idle machine.
"""

import argparse
import asyncio
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from weld_monitor.app.graph import CONSOLE_SHIFTS, Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.cli.output import print_rows
from weld_monitor.samples import CellState, Frame, Profile, Sound

sys.path.append(str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
RECORDS, STOPS = 10_000, 3
NIGHT = "shift=22:00%E2%80%9306:00"
PORT = "18481"
URL = f"http://127.0.0.1:{PORT}"
NOTE_STOPS = """window.stops = []; new MutationObserver(() => {
    const isStopped = banner.dataset.state === "stopped";
    if (isStopped && !window.wasStopped) requestAnimationFrame(() => stops.push(Date.now()));
    window.wasStopped = isStopped;
}).observe(banner, {attributes: true}); 0"""


def row(page, usual_size, what, usual, tenfold=None):
    figures = {"usual": usual, "at 10x": tenfold}
    rounded = {key: None if x is None else f"{x:.1f}" for key, x in figures.items()}
    return {"page": page, "usual size": usual_size, "what": what, **rounded}


def median_ms(url, repeats):
    times_ms = []
    for _ in range(repeats):
        started_s = time.monotonic()
        urllib.request.urlopen(url).read()
        times_ms.append(1000 * (time.monotonic() - started_s))
    return np.median(times_ms)


def page_times_ms(root, scale):
    """By the page and its usual size."""
    import console_archive as archive

    from weld_monitor.console.address import Address
    from weld_monitor.console.server import Console
    from weld_monitor.records.record import read_record

    shown = archive.write_shown_weld(root, scale)
    folders = archive.write_archive(root, scale * RECORDS, read_record(shown).means)
    archive.write_lesson_and_trial(root, [str(f.relative_to(root)) for f in folders[: 100 * scale]])
    records, weld = f"{RECORDS:,} records", shown.relative_to(root)
    paths = {
        ("history", records): "history",
        ("history, search for a serial", records): "history?part=0042",
        ("history, last page", records): "history?page=99999",
        ("history, five filters", records): (
            f"history?{NIGHT}&job=7&seam=0&result=not_ok&finding=porosity"
        ),
        ("a weld", "8 s long"): f"history/weld?record={weld}",
        ("a part", records): "history/part?serial=P-000042",
        ("trends", records): "trends",
        ("trends of one job and shift", records): f"trends?from=2027-01-01&job=7&{NIGHT}",
        ("review", records): "review",
        ("export of all welds", records): "history/welds.csv",
        ("export of all labels", f"{RECORDS // 100} reviews"): "review/labels.csv",
        ("teach", records): "teach",
        ("teach, regions", records): f"teach/regions?weld={weld}",
        ("teach, result", "10 welds compared"): "teach/lesson?name=second",
        ("trial", "100 welds tried"): "teach/trial?number=1",
    }
    with Console(root, Address("127.0.0.1", 0), CONSOLE_SHIFTS, "sim") as console:
        started_s = time.monotonic()
        console.site.index.refresh()
        while console.site.index.is_scanning:
            time.sleep(0.05)
        found = {("indexing, once", records): 1000 * (time.monotonic() - started_s)}
        for page, path in paths.items():
            found[page] = median_ms(console.address.url + path, 1 if ".csv" in path else 5)
    return found


def pages(home):
    """The index is on the disk. The records are in memory: a disk takes minutes to delete them."""
    times_ms = []
    for scale in 1, 10:
        os.environ["WELD_HOME"] = str(home / str(scale))
        with tempfile.TemporaryDirectory(dir="/dev/shm") as root:
            times_ms.append(page_times_ms(Path(root), scale))
    usual, tenfold = times_ms
    return [row(*page, "ms", usual[page], tenfold[page]) for page in usual]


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


def cost(home):
    """The console's CPU at the reference load, and the command's latency beside it."""
    import rclpy
    from heavy_cell import heavy_weld
    from live_graph import REAL_MODEL, connect, cpu_s, ours
    from live_load import WELD_S, render

    def measured(weld, page_count):
        browser = multiprocessing.get_context("spawn").Process(target=open_pages, args=[page_count])
        browser.start()
        stack.callback(browser.kill)
        load.play(weld, WELD_S)
        load.latency_ms.clear()
        before_s = cpu_s([console])
        load.play(weld, WELD_S)
        percent = 100 * (cpu_s([console]) - before_s) / WELD_S
        assert browser.is_alive() == bool(page_count)
        browser.kill()
        memory_mb = console.memory_full_info().pss / 1e6
        return percent, np.percentile(list(load.latency_ms.values())[1:], 99), memory_mb

    rclpy.init()
    usual = render("good")
    fast = [each for each in heavy_weld() if each[1] in (Frame, Profile, Sound, CellState)]
    with ExitStack() as stack:
        *_, console = ours(stack, REAL_MODEL, console=True, console_port=PORT)
        load = connect(stack, 5)
        none, one, ten = (measured(usual, count) for count in (0, 1, 10))
        fast_profiles = measured(fast, 1)
    for index, what in enumerate(("% of a core", "command's 99% latency, ms", "MB")):
        yield row("live", "no page open", what, none[index])
        yield row("live", "one page open", what, one[index], ten[index])
        yield row("live", "profiles at 200 Hz", what, one[index], fast_profiles[index])


def stop(home):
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
        for _ in range(STOPS):
            page.click("#acknowledge")
            observer.until(latched=False)
            stamp = observer.until(latched=True).header.stamp
            page.wait_for_selector("#record")
            delays_ms.append(page.evaluate("stops.at(-1)") - 1e3 * stamp.sec - stamp.nanosec / 1e6)
    yield row("live", "one page open", "ms until a stop shows", np.median(delays_ms))


def main():
    parts = {part.__name__: part for part in (pages, cost, stop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    import live

    rows = []
    for name in args.only:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(live.isolated(home))
            rows += parts[name](Path(home))
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    main()
