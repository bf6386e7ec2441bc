"""Short welds before a real supervisor, while the broker and the monitor's processes are killed."""

import signal
import threading

import live
from counterparts import Mosquitto
from weld_msgs.msg import CellState, WeldSummary

from weld_monitor.app.graph import Options, processes
from weld_monitor.app.launcher import Runner
from weld_monitor.core.decisions import Phase

_BOTH = ("supervisor", "mqtt_client")


def weld_through_outages(graph, folder, welds):
    """The result of each weld that the supervisor finished, and each weld message that came."""
    persistent = "persistence true", f"persistence_location {folder}/"
    broker = graph.keep(Mosquitto(folder, "allow_anonymous true", *persistent)).start()
    heard = broker.listen("-c", "-i", "mes")
    broker.process.send_signal(signal.SIGUSR1)  # saves the subscription
    senses = {name: {"enabled": False} for name in ("vision", "bead", "sound")}
    timing = {"crater_s": 0, "run_out_wait_s": 0, "signal_slack_s": 0}
    recipe = live.write_recipe(folder, mqtt={"port": broker.port}, supervisor=timing, **senses)
    table = processes(Options(recipe=recipe, shadow=True, mqtt=True))
    runner = graph.enter_context(Runner([each for each in table if each.executable in _BOTH]))
    observer = graph.observe()
    summaries = observer.listen(WeldSummary, "weld/summary", qos=256)
    cell = _Cell(graph, observer)

    def restart(names, number):
        for name in names:
            runner.children[name].send_signal(number)
        for name in names:
            runner.children[name].wait()
            runner.start(name)

    def messages():
        return [body for _, body in heard if body["type"] == "weld"]

    def finished():
        return {f"{s.sender}/weld/{s.weld}": s.result for s in summaries if s.finished}

    def missing():
        return finished().keys() - {body["id"] for body in messages()}

    def catch_up():
        observer.more(20)
        live.wait_for(lambda: not missing(), "each result")

    def waiting():
        return max(int(facts.get("waiting", 0)) for facts in list(observer.diagnostics.values()))

    def state(online):
        states = [body for _, body in heard if body["type"] == "state"]
        return states and states[-1]["online"] == online

    def lose_the_link():
        live.wait_for(lambda: state(online=True), "the link")
        runner.children["mqtt_client"].kill()
        live.wait_for(lambda: state(online=False), "the last will")

    def kill_the_broker():
        catch_up()  # a killed Mosquitto forgets what it has accepted and not yet passed on
        broker.kill()

    def kill_in_mid_weld():
        cell.burn(True)
        live.wait_for(lambda: not summaries[-1].finished, "the weld")
        live.wait_for(lambda: observer.diagnostics and waiting() >= len(missing()), "the outbox")
        observer.more(20)
        before = observer.commands[-1].sender
        restart(_BOTH, signal.SIGKILL)
        cell.is_on = False
        live.wait_for(lambda: observer.commands[-1].sender != before, "the restart")

    def restart_politely():
        catch_up()  # so the link has met this supervisor
        restart(_BOTH, signal.SIGTERM)

    steps = [
        lose_the_link,
        lambda: restart(["mqtt_client"], signal.SIGKILL),
        kill_the_broker,
        kill_in_mid_weld,
        broker.start,
        restart_politely,
    ]
    due = {welds * (place + 1) // (len(steps) + 1): step for place, step in enumerate(steps)}
    for number in range(welds):
        due.get(number, lambda: None)()
        cell.burn(True)
        cell.burn(False)

    catch_up()
    return finished(), messages()


class _Cell:
    def __init__(self, graph, observer):
        self.is_on, self._observer, self._ended = False, observer, threading.Event()
        self._publisher = observer.node.create_publisher(CellState, "weld/cell_state", 10)
        thread = threading.Thread(target=self._report, daemon=True)
        thread.start()
        graph.callback(thread.join)
        graph.callback(self._ended.set)

    def _report(self):
        while not self._ended.wait(0.01):
            self._publisher.publish(CellState(arc=2 if self.is_on else 1))

    def burn(self, is_on):
        self.is_on, commands = is_on, self._observer.commands
        first = len(commands)

        def has_followed():
            return len(commands) > first and (commands[-1].phase != Phase.IDLE) == is_on

        live.wait_for(has_followed, f"the arc to be {is_on}", poll_s=0.005)
