import math

import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.samples import REPEATED, Arc, CellState, Header
from weld_monitor.sensors.cell.merger import PERIOD_S, SignalMerger
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.sensors.cell.source import Heard, Lost, Present


class Cell:
    def __init__(self, **signals):
        mapped = {name: {"topic": name, **keys} for name, keys in signals.items()}
        self.merger, self.steps = SignalMerger(CellSettings(signals=mapped)), 0
        for name in signals:
            self.merger.take(Present(name), 0.0)

    def send(self, **values):
        for name, value in values.items():
            self.merger.take(Heard(name, value), self.steps * PERIOD_S)
        return self

    def run(self, seconds=PERIOD_S, **at_10_hz):
        for _ in range(round(seconds / PERIOD_S)):
            self.steps += 1
            if self.steps % 5 == 0:
                self.send(**at_10_hz)
            state = self.merger.state(Header(), self.steps * PERIOD_S)
        return state


def test_signals_that_are_sent_on_change_are_held():
    cell = Cell(arc={}, wire_feed={"unit": "mm/s"}, job={}, part={})
    assert cell.run(20).arc == Arc.OFF
    state = cell.send(wire_feed=100, job=7.0, part=42, arc=True).run(60)
    assert (state.arc, state.wire_feed_m_min, state.job, state.part) == (Arc.ON, 6, 7, "42")
    assert cell.send(arc=False).run(20).wire_feed_m_min == 0
    assert cell.send(arc=True).run(20).wire_feed_m_min == 6


def test_any_field_can_signal_the_scan():
    cell = Cell(arc={}, scan={"on_values": ["SCAN", 4]})
    assert not cell.run().scan
    modes = "scan", "WELD", 4, 0
    assert [cell.send(scan=mode).run(20).scan for mode in modes] == [True, False, True, False]
    with pytest.raises(InputError, match=r"scan\.on_values"):
        Cell(scan={}).send(scan="SCAN")


def test_readings_that_come_only_while_welding_end_with_the_weld():
    cell = Cell(arc={}, current={})
    assert cell.send(arc=True).run(3, current=200).current_a == 200
    assert cell.run().header.frame_id == REPEATED
    assert cell.send(arc=False).run().current_a == 0
    assert cell.run(60).current_a == 0
    assert cell.send(arc=True).run(0.5).current_a == 0


def test_without_an_arc_signal_silent_readings_are_no_phantom_arc():
    cell = Cell(current={})
    cell.run(3, current=200)
    assert cell.run(1).current_a == 0


@pytest.mark.parametrize("next_weld", [False, True])
def test_readings_that_stop_in_a_weld_silence_the_cell(next_weld):
    cell = Cell(arc={}, current={})
    cell.send(arc=True).run(3, current=200)
    if next_weld:
        cell.send(arc=False).run(5)
        cell.send(arc=True)
    assert cell.run(1.1) is None
    assert "current is silent" in cell.merger.loss
    assert cell.run(0.2, current=200).current_a == 200


@pytest.mark.parametrize(
    ("name", "value"), [("arc", False), ("position", [1, 2, 3]), ("current", 0)]
)
def test_a_steady_source_is_missed_between_welds_too(name, value):
    cell = Cell(**{name: {}})
    assert cell.run(11, **{name: value})
    assert cell.run(0.6) is None


def test_the_recipe_can_say_when_a_source_sends():
    assert Cell(arc={"sent": "steadily"}).run(1) is None
    cell = Cell(arc={"sent": "while_welding"})
    assert (cell.run(2, arc=True).arc, cell.run(1).arc) == (Arc.ON, Arc.OFF)
    cell = Cell(arc={}, current={"sent": "on_change"})
    cell.send(arc=True).run(3, current=200)
    assert cell.run(10).current_a == 200


def test_a_source_that_is_lost_or_unreadable_silences_the_cell():
    cell = Cell(arc={})
    cell.merger.take(Lost("arc", "the server has gone"), 0.0)
    assert cell.run() is None
    assert cell.send(arc=1).run().arc == Arc.ON
    with pytest.raises(InputError, match="on_values"):
        cell.send(arc="perhaps")
    assert cell.run() is None


@pytest.mark.parametrize(("on_values", "on", "off"), [([False], 0, True), ([3, "WELD"], "weld", 1)])
def test_other_values_can_mean_welding(on_values, on, off):
    cell = Cell(arc={"on_values": on_values})
    assert (cell.send(arc=on).run().arc, cell.send(arc=off).run().arc) == (Arc.ON, Arc.OFF)


def test_fast_readings_are_averaged_without_their_sign():
    assert Cell(current={}).send(current=300).send(current=-100).run().current_a == 200


def test_what_is_not_mapped_comes_from_the_cells_own_state():
    cell = Cell(current={}).send(current=150)
    state = cell.merger.completed(CellState(arc=Arc.ON, job=3, current_a=1, voltage_v=20), 0.01)
    assert (state.arc, state.job, state.current_a, state.voltage_v) == (Arc.ON, 3, 150, 20)
    assert math.isnan(state.travel_speed_mm_s)
    assert cell.run() is None  # so the loss of that state is still noticed


def test_a_source_that_comes_back_does_not_leave_the_arc_on():
    cell = Cell(arc={}).send(arc=True)
    for update in (Lost("arc", "it has gone"), Present("arc")):
        cell.merger.take(update, 0.0)
    assert cell.run().arc == Arc.OFF
