import pytest


@pytest.fixture
def graph(live):
    with live.Graph() as running:
        yield running
