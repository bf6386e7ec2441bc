"""A wall that is scanned after each layer, through the real nodes."""

from weld_monitor.core.decisions import Phase
from weld_monitor.records.record import read_record


def test_a_bad_scan_stops_the_wall_and_each_layer_has_one_record(live, graph, tmp_path, weld_home):
    recipe = live.write_recipe(tmp_path, "sim_wall")
    controller = graph.observe()
    graph.run(sim=True, scenarios="wall_low_layer", recipe=recipe)
    assert controller.until(phase=Phase.SCAN).permit
    stop = controller.until(latched=True)
    # On a stalling machine the third scan may be in doubt, and the fourth then finds the wall low.
    assert stop.cause == "layer_height" and stop.weld >= 3

    def records():
        found = [read_record(each.parent) for each in sorted(weld_home.rglob("record.json"))]
        return found and found[-1].result == "not_ok" and found

    *earlier, last = live.wait_for(records, "the records")
    assert [each.weld for each in (*earlier, last)] == list(range(1, stop.weld + 1))
    assert all(each.finished and each.result != "not_ok" for each in earlier)
    assert last.scans and last.measures["layer_height_mm"] < 1.3
