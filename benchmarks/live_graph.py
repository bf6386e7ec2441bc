"""The live graph beside a stock ROS stack, at the reference load (SIMULATED sensors).

Run it on an otherwise idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import rclpy
import stock_stack
from live_load import WELD_S, Load, render
from ruamel.yaml import YAML

from weld_monitor.app.graph import Options, Process, dds_profile, loopback_environment, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.cli.output import print_rows
from weld_monitor.core import paths
from weld_monitor.samples import Frame, Profile, Sound

REAL_MODEL = "tig-ss304"
FLOOR = "floor: transport and forward pass"
CAMERA_ALONE = "ours, with the camera alone"
LISTENERS = {FLOOR: 1, CAMERA_ALONE: 3}
STOCK_SPEEDS = (1.0, 0.5, 0.4, 0.3, 0.2)
QUEUED_MS = 100
HANDLERS = {
    Frame: "/camera image_raw",
    Profile: "/bead_geometry profile",
    Sound: "/arc_audio audio",
}


def sim_recipe(model, **sections):
    recipe = YAML(typ="safe").load(paths.RECIPES / "sim.yaml")
    recipe["vision"]["model"] = model
    return recipe | sections


def taught_recipe(folder):
    """As a user gets it, from five good welds of other seeds."""
    bags = [f"{folder}/{seed}" for seed in range(5)]
    for seed, bag in enumerate(bags):
        run_command("simulate", "good", "--full-size", "--seconds", 4.8, "--seed", seed, "-o", bag)
    run_command("teach", *bags, "-o", f"{folder}/taught.yaml")
    return Path(folder, "taught.yaml")


def run_command(*words):
    command = [sys.executable, "-m", "weld_monitor", *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)


class OnExecutor(Process):
    module = "executor_node"


def ours(stack, model="sim-vision", recording=False, **options):
    """The real model finds simulated frames unfamiliar, but does all its work on each."""
    records = {"bags": recording, "quota_gb": 2, "delete_oldest": True}
    return start(stack, sim_recipe(model, records=records), shadow=model == REAL_MODEL, **options)


def start(stack, recipe, kind=Process, **options):
    """`recipe` is a file, or the values for one."""
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    if isinstance(recipe, dict):
        YAML().dump(recipe, home / "recipe.yaml")
        recipe = home / "recipe.yaml"
    graph = [kind(**vars(each)) for each in processes(Options(recipe=str(recipe), **options))]
    search_path = f"{Path(__file__).parent}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"
    environment = {"WELD_HOME": str(home), "ROS_LOG_DIR": str(home), "PYTHONPATH": search_path}
    log = stack.enter_context((home / "log").open("wb"))
    runner = stack.enter_context(Runner(graph, environment=environment, log=log))
    return [psutil.Process(child.pid) for child in runner.children.values()]


def stock(stack, model, nodes=stock_stack.NODES):
    """It gets our Fast DDS profile too, which only helps it."""
    children = []
    for node in nodes:
        command = [sys.executable, stock_stack.__file__, node, model]
        children.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
        stack.callback(children[-1].kill)
    for child in children:
        assert child.stdout.readline() == b"ready\n"
    return [psutil.Process(child.pid) for child in children]


def cpu_s(children):
    return sum(sum(child.cpu_times()[:2]) for child in children)


def megabytes(children):
    return sum(child.memory_info().rss for child in children) / 1e6


def connect(stack, listeners, cameras=()):
    load = stack.enter_context(closing(Load(cameras)))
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


def side_by_side(weld, seconds, taught):
    real = {"recipe": sim_recipe(REAL_MODEL, records={"bags": False}), "shadow": True}
    others_off = {sense: {"enabled": False} for sense in ("bead", "sound", "electrical")}
    camera_alone = sim_recipe(REAL_MODEL, records={"bags": False}, trims={}, **others_off)
    stacks = {
        FLOOR: partial(stock, model=REAL_MODEL, nodes=["floor"]),
        f"ours, {REAL_MODEL}": partial(start, **real),
        CAMERA_ALONE: partial(start, recipe=camera_alone, shadow=True),
        "ours, on the public executor": partial(start, kind=OnExecutor, **real),
        "ours, recording": partial(ours, model=REAL_MODEL, recording=True),
        "ours, taught": partial(start, recipe=taught),
    }
    for name, begin in stacks.items():
        with ExitStack() as stack:
            children, load = begin(stack), connect(stack, LISTENERS.get(name, 5))
            load.play(weld, WELD_S)
            yield measure(name, load, children, weld, seconds)
    for model in (REAL_MODEL, stock_stack.RESNET):
        yield stock_row(weld, seconds, model)


def stock_row(weld, seconds, model):
    """At the highest rate at which no frame is lost and no queue builds up."""
    with ExitStack() as stack:
        children, load = stock(stack, model), connect(stack, 4)
        measure("warming up", load, children, weld, WELD_S, STOCK_SPEEDS[-1])
        for speed in STOCK_SPEEDS:
            row = measure(f"stock, {model}", load, children, weld, seconds, speed)
            if not row["unanswered"] and row["p99_ms"] < QUEUED_MS:
                break
        return row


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


def begin_on_loopback():
    os.environ.update(loopback_environment(1 + os.getpid() % 49))
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(dds_profile())
    rclpy.init()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5 * WELD_S, help="for each stack")
    args = parser.parse_args()
    begin_on_loopback()
    weld = render("good")
    with tempfile.TemporaryDirectory() as folder:
        rows = list(side_by_side(weld, args.seconds, taught_recipe(folder)))
    for row in rows:
        for name, key in ("median", "median_ms"), ("p99", "p99_ms"), ("cpu", "cpu_ms_a_frame"):
            row[f"{name}_over_floor"] = row[key] / rows[0][key]
    print_rows(rows, as_json=False)
    print_rows([start_up(weld)], as_json=False)
    print_rows(overload(render("burn_through")), as_json=False)


if __name__ == "__main__":
    main()
