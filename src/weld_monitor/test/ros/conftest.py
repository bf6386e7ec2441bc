import pytest

from weld_monitor.app.launcher import ros_is_available


@pytest.fixture
def live(monkeypatch, weld_home):
    """The module of helpers for real nodes, with all traffic kept on loopback."""
    if not ros_is_available():
        pytest.skip("needs ROS 2 and weld_msgs: see 'make setup'")
    import live

    for name, value in live.isolated(weld_home).items():
        monkeypatch.setenv(name, value)
    return live


@pytest.fixture
def graph(live):
    with live.Graph() as running:
        yield running
