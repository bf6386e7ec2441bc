"""The live graph beside a stock ROS stack, at the reference load (SIMULATED sensors).

Run it on an otherwise idle machine. `--soak MINUTES` runs our graph alone, recording.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import psutil
import rclpy
import stock_stack
from live_load import WELD_S, Load, render
from ruamel.yaml import YAML

from weld_monitor.app.graph import Options, dds_profile, loopback_environment, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.cli.output import print_rows
from weld_monitor.core import paths
from weld_monitor.samples import Frame, Profile, Sound

REAL_MODEL = "tig-ss304"
STOCK_SPEEDS = (0.2, 0.3, 0.4, 0.5, 1.0)
HANDLERS = {
    Frame: "/camera image_raw",
    Profile: "/bead_geometry profile",
    Sound: "/arc_audio audio",
}


def ours(stack, model="sim-vision", recording=False, **options):
    """The real model finds simulated frames unfamiliar, but does all its work on each."""
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    recipe = YAML(typ="safe").load(paths.RECIPES / "sim.yaml")
    recipe["vision"]["model"] = model
    recipe["records"] = {"bags": recording, "quota_gb": 2, "delete_oldest": True}
    YAML().dump(recipe, home / "recipe.yaml")
    graph = processes(
        Options(recipe=str(home / "recipe.yaml"), shadow=model == REAL_MODEL, **options)
    )
    environment = {"WELD_HOME": str(home), "ROS_LOG_DIR": str(home)}
    log = stack.enter_context((home / "log").open("wb"))
    runner = stack.enter_context(Runner(graph, environment=environment, log=log))
    return [psutil.Process(child.pid) for child in runner.children.values()]


def stock(stack, nodes=stock_stack.NODES):
    """It gets our Fast DDS profile too, which only helps it."""
    children = []
    for node in nodes:
        command = [sys.executable, stock_stack.__file__, node, REAL_MODEL]
        children.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
        stack.callback(children[-1].kill)
    for child in children:
        assert child.stdout.readline() == b"ready\n"
    return [psutil.Process(child.pid) for child in children]


def cpu_s(children):
    return sum(sum(child.cpu_times()[:2]) for child in children)


def megabytes(children):
    return sum(child.memory_info().rss for child in children) / 1e6


def connect(stack, listeners):
    load = stack.enter_context(closing(Load()))
    while load.listeners() < listeners:
        time.sleep(0.1)
    time.sleep(2)
    return load


def measure(name, load, children, weld, seconds, speed=1.0):
    """`unanswered` frames have no command of their own; a later frame's may cover them."""
    load.latency_ms.clear()
    frames, before_s = load.sent[Frame], cpu_s(children)
    load.play(weld, seconds, speed)
    used_s, frames = cpu_s(children) - before_s, load.sent[Frame] - frames
    time.sleep(2)
    load.collect()
    latency = list(load.latency_ms.values())[1:]
    return {
        "stack": name,
        "fps": round(frames / seconds),
        "median_ms": np.median(latency),
        "p99_ms": np.percentile(latency, 99),
        "cpu_ms_a_frame": 1000 * used_s / frames,
        "unanswered": max(frames - len(load.latency_ms), 0),
        "rss_mb": round(megabytes(children)),
    }


def losses(load):
    """By sensor: how many of the messages sent were not handled, and how many drops it counted."""
    found = {}
    for kind, where in HANDLERS.items():
        node, topic = where.split()
        handled, dropped = (int(load.facts[node][f"{topic} {n}"]) for n in ("handled", "dropped"))
        found[topic] = f"{load.sent[kind] - handled} of {load.sent[kind]} lost, {dropped} counted"
    return found


def side_by_side(weld, seconds):
    for model, recording in (REAL_MODEL, False), (REAL_MODEL, True), ("sim-vision", False):
        with ExitStack() as stack:
            children, load = ours(stack, model, recording), connect(stack, 5)
            name = f"ours, {model}{', recording' * recording}"
            yield measure(name, load, children, weld, seconds)
    with ExitStack() as stack:
        children, load = stock(stack, ["floor"]), connect(stack, 1)
        yield measure("floor: transport and forward pass", load, children, weld, seconds)
    with ExitStack() as stack:
        children, load = stock(stack), connect(stack, 4)
        measure("warming up", load, children, weld, WELD_S, STOCK_SPEEDS[0])
        rows = []
        for speed in STOCK_SPEEDS:
            row = measure("stock, at the rate that it holds", load, children, weld, seconds, speed)
            # A rate is held if no frame is lost and no queue builds up.
            if rows and (row["unanswered"] or row["p99_ms"] > 2 * rows[0]["median_ms"]):
                break
            rows.append(row)
        yield rows[-1]


def start_up(weld):
    with ExitStack() as stack:
        load, idle = stack.enter_context(closing(Load())), [m for m in weld if m[0] < 0.28]
        started_ns = time.time_ns()
        ours(stack)
        while load.first_permit_ns is None:
            load.play(idle, 0.3, until=lambda: load.first_permit_ns)
        return {"permit_after_s": (load.first_permit_ns - started_ns) / 1e9}


def overload(weld):
    for model in (REAL_MODEL, "sim-vision"):
        with ExitStack() as stack:
            children, load = ours(stack, model), connect(stack, 5)
            row = measure(f"three times the load, {model}", load, children, weld, 2 * WELD_S, 3.0)
            yield row | {"image_raw": losses(load)["image_raw"], "stops": sorted(load.stops)}


def soak(weld, minutes):
    with ExitStack() as stack:
        children, load = ours(stack, REAL_MODEL, recording=True), connect(stack, 5)
        for minute in range(1, minutes + 1):
            load.latency_ms.clear()
            load.play(weld, 60)
            p99_ms = np.percentile(list(load.latency_ms.values())[1:], 99)
            row = {"minute": minute, "p99_ms": p99_ms, "rss_mb": megabytes(children)}
            row["dropped"] = sum(
                int(value)
                for facts in load.facts.values()
                for key, value in facts.items()
                if "dropped" in key
            )
            print_rows([row], as_json=True)
            sys.stdout.flush()
        time.sleep(2.5)
        load.collect()
        print_rows([losses(load) | load.facts["/recorder"]], as_json=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5 * WELD_S, help="for each stack")
    parser.add_argument("--soak", type=int, default=0, metavar="MINUTES")
    args = parser.parse_args()
    os.environ.update(loopback_environment(1 + os.getpid() % 49))
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(dds_profile())
    rclpy.init()
    weld = render("good")
    if args.soak:
        return soak(weld, args.soak)
    rows = list(side_by_side(weld, args.seconds))
    for row in rows:
        for ratio, key in ("sooner", "p99_ms"), ("cheaper", "cpu_ms_a_frame"):
            row[f"times_{ratio}"] = rows[-1][key] / row[key]
    print_rows(rows, as_json=False)
    print_rows([start_up(weld)], as_json=False)
    return print_rows(overload(render("burn_through")), as_json=False)


if __name__ == "__main__":
    main()
