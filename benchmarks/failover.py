"""How soon the example controller stops when each process is killed or frozen, mid-weld."""

import os
import signal
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "src" / "weld_monitor" / "test"))
import live

from weld_monitor.cli.output import print_rows
from weld_monitor.core.decisions import Phase

# The others may fail without a stop: the electrical sense is optional, and the rest only watch.
SENSES = ("camera", "roi_splitter", "defect_classifier", "bead_geometry", "arc_audio")
VITAL = (*SENSES, "supervisor", "sim_cell")


def trials(composed):
    with live.Graph() as graph:
        observer, controller = graph.observe(), live.ExampleController()
        graph.callback(controller.close)
        runner = graph.run(sim=True, scenarios="good", composed=composed)
        for victim in ("senses", "supervisor") if composed else VITAL:
            row = {"process": victim, "composed": composed}
            for how, number in ("frozen_ms", signal.SIGSTOP), ("killed_ms", signal.SIGKILL):
                while not (
                    observer.commands
                    and observer.commands[-1].phase == Phase.MAIN
                    and observer.commands[-1].permit
                ):
                    observer.call("weld/acknowledge")
                    time.sleep(0.2)
                controller.until("WELD")
                child, struck_s = runner.children[victim], time.monotonic()
                child.send_signal(number)
                controller.until("STOP")
                stopped_s = next(at for at, line in controller.lines if at > struck_s)
                row[how] = round(1000 * (stopped_s - struck_s))
                time.sleep(1)
                child.send_signal(signal.SIGCONT)
                if number == signal.SIGKILL:
                    runner.start(victim)
                    observer.commands.clear()
                time.sleep(1)
            yield row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(live.isolated(home))
        print_rows([*trials(composed=True), *trials(composed=False)], as_json=False)
