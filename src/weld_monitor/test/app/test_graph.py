import runpy
from pathlib import Path

import pytest

from weld_monitor.app.graph import EXECUTABLES, Options, dds_profile, processes
from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.wiring import all_nodes

ROOT = Path(__file__).parents[4]


def test_every_node_is_an_executable():
    nodes = all_nodes(Layout.of(Recipe()))
    assert {*nodes, "senses"} == set(EXECUTABLES)


def test_by_default_there_is_no_gateway_and_the_supervisor_is_alone():
    assert [process.executable for process in processes(Options())] == ["supervisor", "senses"]


def test_a_recipe_name_stays_text():
    assert 'recipe:="on: [1]"' in processes(Options(recipe="on: [1]"))[0].ros_arguments


@pytest.mark.parametrize(
    ("environment", "loopback"),
    [
        ({}, False),
        ({"ROS_LOCALHOST_ONLY": "1"}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, True),
    ],
)
def test_the_dds_profile_respects_the_loopback_switches(environment, loopback):
    assert ("127.0.0.1" in dds_profile(environment).read_text()) == loopback


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["page"]()
    assert (ROOT / "docs" / "reference.md").read_text() == page + "\n", "run 'make reference'"
