"""Times replay and measure beside release 0.1.0, teach-in, and batches, on SIMULATED bags.

Times are on the wall clock and include start-up, so the machine must be idle. The part `teach`
needs 10 GB of disk at its full size.
"""

import argparse
import compileall
import json
import os
import resource
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from accuracy_product import Product, Release

import weld_monitor
from weld_monitor.cli.output import print_rows

SEED, SHORT_S, TAUGHT_WELDS, CORES = 4100, 8, 5, 2


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def children_read_gb():
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock * 512 / 1e9


def timed(product, *words):
    """The wall and CPU seconds of one command, and what it printed."""
    before_s, started_s = children_cpu_s(), time.perf_counter()
    printed = product.python("-m", "weld_monitor", *words)
    return time.perf_counter() - started_s, children_cpu_s() - before_s, printed


def simulate(product, bag, seconds, *options, seed=SEED):
    product.weld("simulate", "good", "-o", bag, "--seconds", seconds, "--seed", seed, *options)
    return bag


def one_bag_rows(args, scratch):
    """The release writes the bag, since it cannot read today's."""
    today, release = Product(scratch), Release(scratch)
    compileall.compile_dir(release.root / "src", quiet=1)
    for seconds in sorted({args.seconds, SHORT_S}, reverse=True):
        bag = simulate(release, scratch / "bag", seconds, "--full-size")
        os.sync()
        for words in (("replay", bag, "--recipe", "sim"), ("measure", bag, "--z-down")):
            turns = [
                [timed(product, *words)[:2] for product in (release, today)]
                for _ in range(args.repeats)
            ]
            (old_s, old_cpu_s), (new_s, new_cpu_s) = map(min, zip(*turns, strict=True))
            yield {
                "command": words[0],
                "bag_s": seconds,
                "release_s": old_s,
                "today_s": new_s,
                "times_faster": old_s / new_s,
                "release_cpu_s": old_cpu_s,
                "today_cpu_s": new_cpu_s,
            }
        shutil.rmtree(bag)


def teach_rows(args, scratch):
    today = Product(scratch)

    def write(number):
        bag = scratch / "good" / str(number)
        simulate(today, bag, args.seconds, "--full-size", seed=SEED + number)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(write, range(TAUGHT_WELDS)))
    os.sync()
    # The second run finds more of the bags in the page cache.
    for run in (1, 2):
        before_gb = children_read_gb()
        words = "teach", scratch / "good", "-o", scratch / f"job-{run}.yaml", "--json"
        wall_s, cpu_s, printed = timed(today, *words)
        yield {
            "command": "teach",
            "run": run,
            "welded_s": TAUGHT_WELDS * args.seconds,
            "wall_s": wall_s,
            "times_sooner": TAUGHT_WELDS * args.seconds / wall_s,
            "cpu_s": cpu_s,
            "gb_from_disk": children_read_gb() - before_gb,
            "welds_ok": sum(json.loads(line)["result"] == "ok" for line in printed.splitlines()),
        }


@contextmanager
def watching_memory():
    """Gives a list that fills with the resident MB of this process and all under it."""
    import psutil

    readings, is_over = [], threading.Event()

    def watch():
        while not is_over.wait(0.25):
            processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
            sizes = []
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    sizes.append(process.memory_info().rss)
            readings.append(sum(sizes) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield readings
    finally:
        is_over.set()
        watcher.join()


def batch_row(today, folder, count, on_dask):
    with ExitStack() as stack:
        where = "--workers", CORES
        if on_dask:
            from distributed import LocalCluster

            cluster = LocalCluster(
                n_workers=CORES,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
            )
            where = "--cluster", stack.enter_context(cluster).scheduler_address
        memory_mb = stack.enter_context(watching_memory())
        wall_s, _, printed = timed(today, "replay", folder, "--recipe", "sim", "--json", *where)
    return {
        "workers": "dask" if on_dask else "local",
        "bags": count,
        "wall_s": wall_s,
        "ms_a_bag": round(1000 * wall_s / count),
        "peak_mb": round(max(memory_mb)),
        "welds": sum(json.loads(line)["weld"] is not None for line in printed.splitlines()),
    }


def batch_rows(args, scratch):
    today = Product(scratch)
    bag, counts = simulate(today, scratch / "bag", 2), (args.bags // 10, args.bags)
    for count in counts:
        for number in range(count):
            shutil.copytree(bag, scratch / str(count) / str(number), copy_function=os.link)
    for on_dask in (False, True):
        for count in counts:
            yield batch_row(today, scratch / str(count), count, on_dask)


PARTS = {"one_bag": one_bag_rows, "teach": teach_rows, "batch": batch_rows}


def warm_up(scratch):
    """As after an install and a first use: the bytecode is written, and the gauge compiled."""
    compileall.compile_dir(Path(weld_monitor.__file__).parent, quiet=1)
    today = Product(scratch)
    today.weld("replay", simulate(today, scratch / "first", 2), "--recipe", "sim")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=int, default=30, help="of each reference weld")
    parser.add_argument("--repeats", type=int, default=3, help="of one_bag; the best one counts")
    parser.add_argument("--bags", type=int, default=1000, help="in the larger batch")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["WELD_HOME"] = home
        warm_up(Path(home))
        for part in args.parts:
            with tempfile.TemporaryDirectory() as scratch:
                print_rows(PARTS[part](args, Path(scratch)), as_json=False)
            print(flush=True)


if __name__ == "__main__":
    main()
