"""How soon a stop reaches a Modbus and an OPC UA client, with all links on (SIMULATED sensors).

It needs Mosquitto and node-opcua-client, as .ci/run installs them, and an otherwise idle machine.
`--welds N` instead checks that N results reach an MES while processes are killed.
"""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from bisect import bisect_left
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import rclpy
from live_load import WELD_S, Load, render
from ruamel.yaml import YAML

sys.path.insert(0, str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
import live
from broker_outage import weld_through_outages
from counterparts import Mosquitto, NodeOpcUa
from ports import free_port

from weld_monitor.cli.output import print_rows
from weld_monitor.core import paths

PUBLISHING_MS = 10
CLIENT_TIMEOUT_S = 0.25
LINKS = {"modbus": "cell_gateway", "opcua": "opcua_server"}


class Clients:
    """Each in a process of its own. They note each change of the heartbeat and of the permit."""

    def __init__(self, graph, home, ports):
        self._ports, self._node = ports, graph.keep(NodeOpcUa(home))
        poller = Path(__file__).with_name("modbus_poller.py")
        self._plc = graph.keep(live.Program([sys.executable, poller, str(ports["modbus"])]))
        self.subscribe()

    def subscribe(self):
        port = self._ports["opcua"]
        live.wait_for(lambda: self._node.connect(port) == "Good", "the server", poll_s=1)
        self._node.watch(["Permit", "Heartbeat"], PUBLISHING_MS)

    def changes(self, link, name, since_s):
        """Each one's time and value."""
        if link == "opcua":
            seen = [(at_s, value) for what, value, _, at_s in self._node.changes if what == name]
        else:
            rows = (line.split() for _, line in self._plc.lines)
            seen = [(float(at_s), int(value)) for what, value, at_s in rows if what == name]
        return [(at_s, value) for at_s, value in seen if at_s >= since_s and value is not None]


def start(graph, home, reads_opcua):
    ports = {link: free_port() for link in LINKS}
    broker = graph.keep(Mosquitto(home)).start()
    recipe = YAML(typ="safe").load(paths.RECIPES / "sim.yaml")
    recipe["gateway"] = {"port": ports["modbus"], "cell_state": False}
    recipe["opcua"], recipe["mqtt"] = {"port": ports["opcua"]}, {"port": broker.port}
    if reads_opcua:
        source = f"opc.tcp://127.0.0.1:{ports['opcua']}"
        part = {"opcua": source, "node": "nsu=urn:weld-monitor;s=Cell.Part"}
        recipe.setdefault("cell", {})["signals"] = {"part": part}
    YAML().dump(recipe, home / "recipe.yaml")
    runner = graph.run(recipe=str(home / "recipe.yaml"), modbus=True, opcua=True, mqtt=True)
    return runner, Clients(graph, home, ports), graph.enter_context(closing(Load()))


def delays_ms(decided, seen):
    """From each command's stamp until the client had seen that heartbeat or a later one."""
    beats = [beat for _, beat in seen]
    found = ((at_s, bisect_left(beats, beat)) for at_s, beat in decided)
    return [1000 * (seen[place][0] - at_s) for at_s, place in found if 0 < place < len(seen)]


def latency(home, seconds):
    with live.Graph() as graph:
        runner, clients, load = start(graph, home, reads_opcua=True)
        weld = render("burn_through")
        load.play(weld, 2 * WELD_S)
        load.collect()
        load.commands, start_s = [], time.monotonic()
        children = {name: psutil.Process(child.pid) for name, child in runner.children.items()}
        before_s = {name: sum(child.cpu_times()[:2]) for name, child in children.items()}
        load.play(weld, seconds)
        offset_s, commands = time.monotonic() - time.time(), load.commands
        decided = [(each.header.stamp_ns / 1e9 + offset_s, each.heartbeat) for each in commands]
        stops = [n for n in range(1, len(commands)) if commands[n - 1].permit > commands[n].permit]
        for link, process in (LINKS | {"mqtt": "mqtt_client"}).items():
            used_s = sum(children[process].cpu_times()[:2]) - before_s[process]
            row = {"link": link, "cpu_percent": 100 * used_s / seconds}
            row["rss_mb"] = round(children[process].memory_info().rss / 1e6)
            if link in LINKS:
                every = delays_ms(decided, clients.changes(link, "Heartbeat", start_s))
                falls = [
                    at for at, permit in clients.changes(link, "Permit", start_s) if not permit
                ]
                after = [
                    min((at - decided[n][0] for at in falls if at > decided[n][0]), default=np.inf)
                    for n in stops
                ]
                row |= {"commands": len(every), "median_ms": np.median(every)}
                row |= {"p99_ms": np.percentile(every, 99), "stops": len(stops)}
                row["slowest_stop_ms"] = 1000 * max(after)
            yield row


def stopped_ms(clients, link, struck_s):
    """By a false permit, or by the client's own watch on the heartbeat."""
    falls = [at_s for at_s, permit in clients.changes(link, "Permit", struck_s) if not permit]
    last_beat_s = max(at_s for at_s, beat in clients.changes(link, "Heartbeat", 0) if beat)
    row = {
        "stopped_ms": round(1000 * (min(*falls, last_beat_s + CLIENT_TIMEOUT_S, np.inf) - struck_s))
    }
    return row | {"permit_false_ms": round(1000 * (falls[0] - struck_s)) if falls else None}


def failures(home):
    with live.Graph() as graph:
        runner, clients, load = start(graph, home, reads_opcua=False)
        ended = threading.Event()
        playing = threading.Thread(target=load.play, args=(render("good"), 1e9, 1.0, ended.is_set))
        playing.start()
        graph.callback(playing.join)
        graph.callback(ended.set)

        def all_may_weld():
            latest = [clients.changes(link, "Permit", 0)[-1:] for link in LINKS]
            return all(each and each[0][1] for each in latest)

        for victim in "supervisor", *LINKS.values():
            for number in signal.SIGSTOP, signal.SIGKILL:
                live.wait_for(all_may_weld, "the permit", poll_s=0.2)
                child, struck_s = runner.children[victim], time.monotonic()
                child.send_signal(number)
                time.sleep(1)
                for link, process in LINKS.items():
                    if victim in ("supervisor", process):
                        row = {"process": victim, "signal": number.name, "client": link}
                        yield row | stopped_ms(clients, link, struck_s)
                child.send_signal(signal.SIGCONT)
                if number == signal.SIGKILL:
                    runner.start(victim)
                    clients.subscribe()
                time.sleep(3)


def outage(home, welds):
    with live.Graph() as graph:
        finished, messages = weld_through_outages(graph, home, welds)
    arrived = {body["id"]: body["result"] for body in messages}
    yield {
        "results": len(finished),
        "arrived": sum(arrived.get(name) == result for name, result in finished.items()),
        "cut_short": len({body["id"] for body in messages if not body["finished"]}),
        "repeats": len(messages) - len(arrived),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15 * WELD_S)
    parser.add_argument("--welds", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(live.isolated(folder))
        home = Path(folder)
        if args.welds:
            return print_rows(list(outage(home, args.welds)), as_json=False)
        rclpy.init()
        print_rows(list(latency(home, args.seconds)), as_json=False)
        return print_rows(list(failures(home)), as_json=False)


if __name__ == "__main__":
    main()
