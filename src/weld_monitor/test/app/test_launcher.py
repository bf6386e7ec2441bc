import sys

from weld_monitor.app import launcher
from weld_monitor.app.graph import Options, processes


class DyingRunner(launcher.Runner):
    def start(self, name):
        self.start_command(name, [sys.executable, "-c", "raise SystemExit(1)"])


def test_without_respawn_only_the_mqtt_link_comes_back(monkeypatch):
    monkeypatch.setattr(launcher, "RESPAWN_S", -1)
    with DyingRunner(processes(Options(modbus=True, mqtt=True))) as runner:
        first = dict(runner.children)
        for child in first.values():
            child.wait()
        runner.poll()
        restarted = [name for name, child in runner.children.items() if child is not first[name]]
    assert restarted == ["mqtt_client"]
