"""A wall that is scanned after each layer, through the real nodes."""

from weld_monitor.core.decisions import Phase
from weld_monitor.records.record import read_record


def test_a_bad_scan_stops_the_wall_and_each_layer_has_one_record(live, graph, tmp_path, weld_home):
    recipe = live.write_recipe(tmp_path, "sim_wall")
    controller = graph.observe()
    graph.run(sim=True, scenarios="wall_low_layer", recipe=recipe)
    assert controller.until(phase=Phase.SCAN).permit
    assert controller.until(latched=True).cause == "layer_height"

    def finished():
        found = (read_record(each.parent) for each in sorted(weld_home.rglob("record.json")))
        found = [each for each in found if each.finished and each.scans]
        return len(found) >= 3 and found

    records = live.wait_for(finished, "the records")
    assert [(each.weld, each.result == "not_ok") for each in records] == [
        (1, False),
        (2, False),
        (3, True),
    ]
    assert all(each.measures["wall_height_mm"] for each in records)
