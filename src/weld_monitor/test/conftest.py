import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from paced import paced_clock

from weld_monitor.app.launcher import ros_is_available
from weld_monitor.cli.main import main
from weld_monitor.core.libraries import limit_libraries

limit_libraries()
settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def weld_home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WELD_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("WELD_DATA")
    if not folder:
        pytest.skip("set WELD_DATA to the folder of real recordings")
    return Path(folder)


@pytest.fixture
def waiting_clock(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clock")
    monkeypatch.setenv(paced_clock.FOLDER_VARIABLE, str(folder))
    monkeypatch.setenv("PYTHONPATH", str(Path(paced_clock.__file__).parent), prepend=os.pathsep)
    with paced_clock.Pacer(folder) as pacer:
        pacer.clock.install(monkeypatch.setattr)
        yield


@pytest.fixture
def live(request, monkeypatch, weld_home):
    """The module of helpers for real nodes, on loopback and on a clock that waits for them."""
    if not ros_is_available():
        pytest.skip("needs ROS 2 and weld_msgs: see 'make setup'")
    import live

    from weld_monitor.senses.bead.gauge import compiled_measure

    compiled_measure()  # or a node might compile it while a test waits for that node
    for name, value in live.isolated(weld_home).items():
        monkeypatch.setenv(name, value)
    if "chromium" not in request.fixturenames:  # a page's own watchdog keeps real time
        request.getfixturevalue("waiting_clock")
    return live


@pytest.fixture
def graph(live):
    with live.Graph() as running:
        yield running


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def weld(capsys):
    """Runs the weld command in this process."""

    def run(*words):
        code = main([str(word) for word in words])
        return Outcome(code, *capsys.readouterr())

    return run
