"""A tile that says that it found the defect shows what it measured."""

import itertools
from dataclasses import replace

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.console.live import LiveCell
from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Header


class Tile:
    def __init__(self):
        self.panel = LiveCell(Bus(), RecipeBook.load("sim"), None).panels["electrical"]
        self.command, self._clock = WeldCommand(phase=Phase.MAIN, weld=1), itertools.count()

    def hear(self, defect="", reason="", **measures):
        measures = {"current_a": 206.0, "instability_percent": 1.0} | measures
        defects = {defect: 0.9} if defect else {}
        evidence = Evidence(
            Header(), "electrical", Status.OK, "", defects, measures, reasons={defect: reason}
        )
        self._now_s = next(self._clock)
        self.panel.hear(evidence, self.command, self._now_s)

    def state(self, found_defect=True):
        return self.panel.state(self.command.phase, self._now_s, found_defect=found_defect)


def test_a_sense_that_joins_the_finding_after_the_stop_shows_the_measure_that_left_its_limits():
    tile = Tile()
    tile.hear("current", current_a=227.0)  # the ignition's overshoot
    tile.hear()
    tile.panel.is_held = True
    tile.hear("arc_instability", instability_percent=3.4)
    tile.hear("current", current_a=90.0)  # the arc goes out
    (gauge,) = tile.state()["gauges"]
    assert (gauge["name"], gauge["value"], gauge["high"]) == ("instability", 3.4, 2.8)
    assert tile.state()["history"] == [1.0, 1.0, 3.4]
    assert tile.state(found_defect=False)["history"] == [227.0, 206.0]


def test_a_finding_that_no_gauge_shows_is_put_in_words():
    tile = Tile()
    tile.hear("anomaly", "departure 1.40, above its limit of 1.00")
    tile.panel.is_held = True
    tile.hear()
    assert tile.state()["detail"] == "departure 1.40, above its limit of 1.00"


def test_a_tile_that_missed_the_stop_says_so_and_shows_no_earlier_weld():
    tile = Tile()
    tile.hear("current", current_a=171.0)
    tile.command = replace(tile.command, weld=2, phase=Phase.IDLE)
    tile.hear()
    assert tile.state()["gauges"][0]["value"] == 206.0
    assert tile.state()["detail"].startswith("Open the record")
