"""A heavy cell on this machine's cores, minute by minute (SIMULATED sensors).

Two cameras at 50 fps, profiles at 2 kHz, a 50 kHz waveform and sound, with Modbus, OPC UA, MQTT
and the console, which has one page open. It needs Mosquitto, and an otherwise idle machine.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import console
import numpy as np
from live_graph import REAL_MODEL, begin_on_loopback, connect, cpu_s, losses, sim_recipe, start
from live_load import WELD_S, encoded, simulated_cell

sys.path.insert(0, str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
from counterparts import Mosquitto
from ports import free_port

from weld_monitor.cli.output import print_rows
from weld_monitor.samples import CellState, Frame, Profile, Waveform
from weld_monitor.sim.waveform import SimWaveform

SECOND_CAMERA = "root/image_raw"
PROFILES_A_STEP, PROFILE_S = 10, 0.0005
WAVEFORM_HZ, CHUNK_S = 50_000, 0.01


def heavy_weld():
    cell, rng = simulated_cell("good"), np.random.default_rng(0)
    source, messages = SimWaveform("spray", 0, WAVEFORM_HZ), []
    for at_s, sample in cell.open_loop():
        messages.append(encoded(at_s, sample))
        if isinstance(sample, Frame):
            messages.append((at_s + 0.01, SECOND_CAMERA, messages[-1][2]))
        elif isinstance(sample, CellState):
            readings = source.record(cell.process.truth, CHUNK_S)
            messages.append(encoded(at_s, Waveform(sample.header, WAVEFORM_HZ, *readings)))
        elif isinstance(sample, Profile):
            for number in range(1, PROFILES_A_STEP):
                again = replace(sample, z=sample.z + rng.normal(0, 0.002, len(sample.z)))
                messages.append(encoded(at_s + number * PROFILE_S, again))
    return sorted((each for each in messages if each[0] < WELD_S), key=lambda each: each[0])


def start_cell(stack):
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    broker = stack.enter_context(closing(Mosquitto(home))).start()
    recipe = sim_recipe(
        REAL_MODEL,
        root_camera={"kind": "camera", "topic": SECOND_CAMERA},
        root_view={"kind": "vision", "camera": "root_camera", "model": REAL_MODEL},
        records={"bags": False},
        gateway={"port": free_port(), "cell_state": False},
        opcua={"port": free_port()},
        mqtt={"port": broker.port},
    )
    links = dict.fromkeys(("modbus", "opcua", "mqtt", "console"), True)
    return start(stack, recipe, shadow=True, console_port=console.PORT, **links)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    args = parser.parse_args()
    begin_on_loopback()
    weld = heavy_weld()
    with ExitStack() as stack:
        children, load = start_cell(stack), connect(stack, 7, [SECOND_CAMERA])
        load.play(weld, WELD_S)
        page = multiprocessing.get_context("spawn").Process(target=console.open_pages, args=[1])
        page.start()
        stack.callback(page.kill)
        load.take_latency_ms()
        for minute in range(1, args.minutes + 1):
            before_s = cpu_s(children)
            load.play(weld, 60)
            median_ms, p99_ms = np.percentile(load.take_latency_ms(), (50, 99))
            row = {"minute": minute, "median_ms": median_ms, "p99_ms": p99_ms}
            row["cores"], row["dropped"] = (cpu_s(children) - before_s) / 60, load.dropped()
            # Proportional, so that the libraries that the processes share count once.
            row["memory_mb"] = sum(child.memory_full_info().pss for child in children) / 1e6
            print_rows([row], as_json=True)
            sys.stdout.flush()
        time.sleep(2.5)
        load.collect()
        print_rows([losses(load)], as_json=True)


if __name__ == "__main__":
    main()
