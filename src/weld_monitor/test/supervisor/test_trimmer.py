import math
from dataclasses import astuple
from itertools import pairwise

import pytest
from rig import SILENT, STEP_S, Rig

from weld_monitor.core.decisions import Trims

LIMITS = {"travel_speed_percent": 12, "wire_feed_percent": 12, "voltage_v": 2}
LAG_MM = 20


def deposit(trims):
    return (100 + trims.wire_feed_percent) / (100 + trims.travel_speed_percent)


def closed_loop(disturbance, gain=1.0, seconds=40, **sections):
    """The bead's area over time, in a process that answers after the profiler's lag."""
    rig = Rig(bead={"area_mm2": 10, "lag_mm": LAG_MM}, trims=LIMITS, **sections).ignite()
    areas = [10 * disturbance] * round(LAG_MM / 10 / STEP_S)
    for step in range(round(seconds / STEP_S)):
        trims = rig.command.trims
        areas.append(10 * disturbance * deposit(trims) ** gain)
        rig.set(current_a=200 + 2 * trims.wire_feed_percent, voltage_v=25 + trims.voltage_v)
        rig.set(travel_speed_mm_s=10 + trims.travel_speed_percent / 10)
        rig.run(STEP_S, bead={"measures": {"area_mm2": areas[step]}})
    return rig, areas


@pytest.mark.parametrize("gain", [0.5, 1.0, 1.5])
def test_the_bead_settles_without_ringing_when_the_gain_is_off(gain):
    _, areas = closed_loop(0.9, gain)
    assert areas[-1] == pytest.approx(10, abs=0.02)
    assert max(areas) < 10.25
    signs = [area > 10 for area in areas if abs(area - 10) > 0.05]
    assert sum(a != b for a, b in pairwise(signs)) <= 1


def test_a_thin_bead_gets_more_wire_and_voltage_and_less_speed_gradually():
    rig, _ = closed_loop(0.5, seconds=10)
    assert astuple(rig.command.trims) == pytest.approx((-12, 12, 1.2, 0, 0))
    feeds = [command.trims.wire_feed_percent for command in rig.commands]
    assert max(b - a for a, b in pairwise(feeds)) <= 12 * STEP_S / 1.5 + 1e-9


def test_trims_stay_inside_the_heat_input_limit():
    rig, _ = closed_loop(0.7, procedure={"max_heat_input_kj_mm": 0.43})
    cell = rig.cell
    heat = 0.8 * cell.voltage_v * cell.current_a / 1000 / cell.travel_speed_mm_s
    assert 0.425 < heat <= 0.4301


def test_with_heat_limits_and_no_readings_the_deposit_is_left_alone():
    rig = Rig(bead={"area_mm2": 10}, trims=LIMITS, procedure={"max_heat_input_kj_mm": 1}).ignite()
    assert rig.run(3, bead={"measures": {"area_mm2": 8}}).command.trims == Trims()


def test_the_torch_moves_against_the_error_and_any_fault_ends_that():
    trims = {"torch_offset_mm": 1, "torch_height_mm": 1}
    rig = Rig(bead={"offset_mm": 0, "standoff_mm": 100}, trims=trims).ignite()
    off = {"measures": {"offset_mm": 0.5, "standoff_mm": 99.5}}
    moved = rig.run(1, bead=off).command.trims
    assert moved.torch_offset_mm < 0 < moved.torch_height_mm
    assert rig.run(0.5, bead=off, electrical=SILENT).command.trims == Trims()
    assert rig.command.permit


def test_nothing_is_trimmed_by_default_or_inside_the_deadband():
    default = Rig(bead={"area_mm2": 10}).ignite().run(3, bead={"measures": {"area_mm2": 5}})
    near, _ = closed_loop(math.exp(0.02), seconds=10)
    assert {command.trims for command in default.commands + near.commands} == {Trims()}
