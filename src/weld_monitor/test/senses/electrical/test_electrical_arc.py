"""The arc from sources that are fast, slow, or hold and echo their values."""

import math

import numpy as np
import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.senses.electrical.sense import ElectricalSense

LIMITS = {"min_current_a": 100, "max_current_a": 160}


def judged(reading, seconds, signal=lambda _: Arc.UNKNOWN, speed=lambda _: math.nan):
    """(time, evidence) of a cell that sends `reading(time)` at 100 Hz."""
    sense, found = ElectricalSense(Recipe(electrical=LIMITS).electrical), []
    for now_s in (np.arange(round(100 * seconds)) / 100).tolist():
        current_a, voltage_v = reading(now_s)
        cell = CellState(
            arc=signal(now_s),
            current_a=current_a,
            voltage_v=voltage_v,
            travel_speed_mm_s=speed(now_s),
        )
        found += [(now_s, one) for one in sense.process(cell, Moment(now_s, cell))]
    return found


def arcs(found):
    """When each began and ended."""
    is_on = [False, *(one.arc == Arc.ON for _, one in found), False]
    times_s = np.array([*(now_s for now_s, _ in found), math.inf])
    return times_s[np.flatnonzero(np.diff(is_on))].reshape(-1, 2).tolist()


def live(now_s):
    return 130 + math.sin(300 * now_s), 20.0


def burning(*spans):
    return lambda now_s: live(now_s) if any(a <= now_s < b for a, b in spans) else (0.0, 0.0)


def slow_source(now_s):
    """Holds, echoes the set-point at 2 s, shows zero at 2.5 s, welds from 3 to 8 s, and holds."""
    if now_s < 3:
        return (118.0, 15.0) if now_s < 2 else (110.0, 14.0) if now_s < 2.5 else (0.0, 0.0)
    update = int(2 * min(now_s, 8))
    return 130.0 + (update if update != 12 else 11) % 3, 15.0


def test_a_slow_source_gives_one_arc_between_its_held_values():
    ((start_s, end_s),) = arcs(judged(slow_source, 12))
    assert 3 <= start_s < 3.2
    assert 8 < end_s < 9.8


def test_an_echo_that_comes_a_reading_at_a_time_is_no_arc():
    assert not arcs(judged(lambda t: (118 if t < 2 else 110, 15 if t < 2.05 else 14), 4))


def test_a_slow_source_does_not_contradict_the_signal_at_either_end():
    found = judged(slow_source, 12, lambda t: Arc.ON if 2.4 <= t < 7.9 else Arc.OFF)
    assert Arc.OFF not in {one.arc for now_s, one in found if 2.4 <= now_s < 7.9}
    assert arcs(found)[-1][1] == pytest.approx(7.9, abs=0.02)


def test_a_gap_is_told_within_a_tenth_of_a_second():
    (_, out_s), (back_s, _) = arcs(judged(burning((0.5, 2), (2.16, 3)), 4))
    assert 2 < out_s <= 2.1
    assert 2.16 <= back_s <= 2.2


@pytest.mark.parametrize("reading", [(0, 0), (0, 20), (400, 0), (130, 0)])
def test_readings_of_no_arc_are_never_judged(reading):
    found = judged(lambda t: (reading[0] + abs(math.sin(300 * t)), reading[1]), 2, lambda _: Arc.ON)
    assert all(one.status != Status.OK and not one.defects for _, one in found)


def test_a_tack_gets_measures_and_is_judged():
    ok = [one for _, one in judged(burning((1, 1.3)), 2) if one.status == Status.OK]
    assert len(ok) >= 3
    assert all(one.measures["current_a"] == pytest.approx(130, abs=1) for one in ok)
    assert all(one.defects["current"] < 0.05 for one in ok)


def mean_heat(speed):
    measures = [one.measures for _, one in judged(live, 6, speed=speed)]
    return np.mean([each["heat_input_kj_mm"] for each in measures if "heat_input_kj_mm" in each])


def test_a_dwell_at_either_end_leaves_the_heat_input_alone():
    heat = mean_heat(lambda t: 10 if 1 < t < 4.5 else 0.05)
    assert heat == pytest.approx(0.8 * 130 * 20 / 10_000, rel=0.03)


def test_a_halt_in_the_seam_and_a_creeping_robot_raise_the_heat_input():
    steady = mean_heat(lambda _: 10)
    assert 1.1 < mean_heat(lambda t: 0 if 2 < t < 3 else 10) / steady < 1.3
    assert mean_heat(lambda t: 10 if t < 1 else 1) > 4 * steady
