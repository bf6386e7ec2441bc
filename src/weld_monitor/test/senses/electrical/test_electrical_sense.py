import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_power import weld_samples
from pydantic import ValidationError
from rig import told

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.decisions import Trims
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.senses.electrical.sense import ElectricalSense
from weld_monitor.senses.electrical.teacher import ElectricalTeacher


def judge(readings, **recipe):
    sense = ElectricalSense(*told(Recipe(**recipe), "electrical"))
    return [one for reading in readings for one in sense.process(*reading)]


def steady(count=200, ripple=0.1, **values):
    cell = CellState(**{"current_a": 200, "voltage_v": 25, "travel_speed_mm_s": 8} | values)
    return [
        (replace(cell, current_a=cell.current_a + ripple * (-1) ** k), Moment(k / 100))
        for k in range(count)
    ]


def raised(evidence):
    return {name for one in evidence for name, p in one.defects.items() if p > 0.5}


def test_heat_input_is_measured_twenty_times_a_second_and_held_to_the_procedure():
    evidence = judge(steady(), procedure={"max_heat_input_kj_mm": 0.45})
    assert len(evidence) == pytest.approx(40, abs=1)
    assert evidence[-1].measures["heat_input_kj_mm"] == pytest.approx(0.5, rel=1e-3)
    assert raised(evidence) == {"heat_input"}
    assert not raised(judge(steady(), procedure={"process": "tig", "max_heat_input_kj_mm": 0.45}))


def test_heat_input_needs_a_speed_from_the_cell_or_the_recipe():
    readings = steady(travel_speed_mm_s=math.nan)
    last = judge(readings, procedure={"max_heat_input_kj_mm": 1})[-1]
    assert (last.status, "heat_input_kj_mm" in last.measures) == (Status.UNKNOWN, False)
    last = judge(readings, procedure={"travel_speed_mm_s": 4})[-1]
    assert last.measures["heat_input_kj_mm"] == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(
    ("limits", "defect"),
    [
        ({"min_current_a": 210}, "current"),
        ({"max_voltage_v": 24}, "voltage"),
        ({"min_wire_feed_m_min": 6}, "wire_feed"),
        ({"max_instability_percent": 5}, "arc_instability"),
    ],
)
def test_each_limit_raises_its_own_defect(limits, defect):
    assert raised(judge(steady(ripple=20, wire_feed_m_min=5), electrical=limits)) == {defect}


def test_held_values_are_no_arc():
    assert Arc.ON not in {one.arc for one in judge(steady(ripple=0))}
    held = [(CellState(current_a=200, voltage_v=25), Moment(2 + k / 100)) for k in range(100)]
    evidence = judge(steady() + held)
    assert (evidence[35].arc, evidence[-1].arc, evidence[-1].measures) == (Arc.ON, Arc.OFF, {})


@pytest.mark.parametrize("voltage_v", [0.2, 70])
def test_a_stuck_wire_or_an_open_circuit_is_no_arc(voltage_v):
    assert {one.arc for one in judge(steady(voltage_v=voltage_v))} == {Arc.OFF}


def test_short_circuits_do_not_put_the_arc_out():
    readings = [
        (replace(c, voltage_v=2) if k % 4 == 3 else c, m) for k, (c, m) in enumerate(steady())
    ]
    assert {one.arc for one in judge(readings)[4:]} == {Arc.ON}


def test_no_readings_are_unknown():
    (one,) = judge([(CellState(), Moment(0))])
    assert (one.status, one.arc, one.measures) == (Status.UNKNOWN, Arc.UNKNOWN, {})


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(), st.floats(0, 3)), max_size=30))
def test_any_readings_give_finite_evidence(rows):
    odd = [
        (CellState(current_a=a, voltage_v=v, wire_feed_m_min=f), Moment(t)) for a, v, f, t in rows
    ]
    limits = {"max_current_a": 250, "nominal_wire_feed_m_min": 7, "max_instability_percent": 5}
    for one in judge(steady(80) + odd, electrical=limits):
        assert all(map(math.isfinite, one.measures.values()))
        assert all(0 <= p <= 1 for p in one.defects.values())


def test_crossed_limits_are_refused():
    with pytest.raises(ValidationError, match="min_voltage_v must be below"):
        Recipe(electrical={"min_voltage_v": 30, "max_voltage_v": 20})


def test_taught_limits_pass_trimmed_welds_and_catch_faults():
    teacher = ElectricalTeacher(Recipe().electrical)
    for weld, setup in enumerate([3, 3, 3, 3, 3, 0]):
        for cell, moment in list(weld_samples("good", weld, setup=3))[80:-55]:
            teacher.study(
                weld, replace(cell, current_a=cell.current_a * (1 if setup else 0.8)), moment
            )
    taught = teacher.conclude(Path())
    assert [oddness > 1 for oddness in taught.oddness] == [False] * 5 + [True]

    def defects(scenario, trims=Trims()):
        evidence = judge(weld_samples(scenario, 11, 5, 3, trims), electrical=taught.settings)
        return raised(evidence[16:])  # after the ignition

    assert not defects("good")
    assert not defects("good", Trims(wire_feed_percent=15, voltage_v=1.5))
    assert not defects("good", Trims(wire_feed_percent=-15, voltage_v=-1.5))
    assert "current" in defects("burn_through")
    assert "arc_instability" in defects("contamination")


def test_a_cell_without_meters_teaches_nothing():
    teacher = ElectricalTeacher(Recipe().electrical)
    for weld in range(3):
        teacher.study(weld, CellState(), Moment(0))
    assert teacher.conclude(Path()).settings == {"enabled": False}
