"""Taught recipes, through `weld teach` and `weld replay`."""

from dataclasses import replace
from pathlib import Path

import pytest
from made_power import weld_samples, write_log

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.evidence import Status
from weld_monitor.samples import CellState
from weld_monitor.senses.electrical.sense import ElectricalSense
from weld_monitor.senses.electrical.teacher import ElectricalTeacher


def samples(seed, transfer="", share=1.0):
    """A weld whose current falls to a share of itself after 2 s."""
    for sample, moment in weld_samples("good", seed, 4.5, transfer=transfer, rate_hz=2500):
        current_a = sample.current_a * (share if moment.now_s > 2 else 1)
        yield replace(sample, current_a=current_a), moment


def lesson(welds, keep_all=False):
    teacher = ElectricalTeacher(Recipe().electrical)
    for number, weld in enumerate(welds):
        for sample, moment in weld:
            if 0.8 < moment.now_s < 3.95:
                teacher.study(number, sample, moment)
    return teacher.conclude(Path(), keep_all)


def evidence(taught, weld):
    sense = ElectricalSense(Recipe(electrical=taught.settings).electrical)
    return [one for pair in weld for one in sense.process(*pair) if 1 < pair[1].now_s < 4]


@pytest.mark.parametrize("transfer", ["", "spray", "pulsed", "short_circuit"])
def test_a_gross_departure_stops_and_a_slight_one_warns(weld, tmp_path, transfer):
    good = [write_log(tmp_path / f"{seed}.csv", samples(seed, transfer)) for seed in range(4)]
    assert weld("teach", *good, "-o", tmp_path / "job.yaml").code == 0
    logs = [write_log(tmp_path / f"x{s}.csv", samples(9, transfer, s)) for s in (1, 0.86, 0.6)]
    rows = weld("replay", *logs, "--recipe", tmp_path / "job.yaml", "--json", "--workers", 1).rows
    assert [row["result"] for row in rows] == ["ok", "not_ok", "not_ok"]
    assert [row["stop_s"] for row in rows] == [None, None, pytest.approx(2.45, abs=0.1)]
    assert "current" in rows[1]["findings"]
    assert "A, below the good welds'" in rows[2]["reason"]


def test_a_source_that_reports_twice_a_second_stops_too(weld, tmp_path):
    def log(seed, low_rows=()):
        shares = [0.6 if row in low_rows else 1 for row in range(20)]
        rows = (f"{k / 2},{(150 + (k + seed) % 5) * shares[k]}" for k in range(20))
        path = tmp_path / f"{seed}.csv"
        path.write_text("\n".join(["time,current", *rows]))
        return path

    assert weld("teach", *map(log, range(4)), "-o", tmp_path / "job.yaml").code == 0
    options = "--recipe", tmp_path / "job.yaml", "--json", "--workers", 1
    good, bad = weld("replay", log(7, [19]), log(8, range(9, 20)), *options).rows
    assert (good["result"], bad["stop_s"]) == ("ok", pytest.approx(5.4, abs=0.2))


def test_an_odd_weld_is_left_out_unless_all_are_kept():
    def welds():
        return [*(samples(seed) for seed in range(4)), samples(4, share=0.7)]

    for keep_all in (False, True):
        taught = lesson(welds(), keep_all)
        assert [oddness > 1 for oddness in taught.oddness] == [False] * 4 + [True]
        suspects = [
            one for one in evidence(taught, welds()[4]) if one.defects.get("anomaly", 0) > 0.5
        ]
        assert (len(suspects) > 20) != keep_all


def test_the_sensitivities_are_those_of_the_taught_limits():
    taught = lesson(samples(seed) for seed in range(4))
    found = {each.fault: each.smallest for each in taught.sensitivities}
    assert found["a fall in current"] in ("7%", "10%")
    share = 1 - float(found["a fall in current as a reason to stop"].rstrip("%")) / 100
    stops = [evidence(taught, samples(9, share=s))[-1].defects["anomaly"] for s in (share, 0.9)]
    assert stops[0] > 0.5 > stops[1]


def test_a_false_alarm_on_a_left_out_weld_is_no_detection():
    def scaled(share):
        return ((replace(one, current_a=one.current_a * share), at) for one, at in samples(0))

    taught = lesson([scaled(1), scaled(1.6)])
    found = {each.fault: each.smallest for each in taught.sensitivities}
    assert found["a fall in current"] != "3%"


def test_a_recipe_that_was_taught_a_waveform_doubts_a_weld_without_one():
    taught = lesson(samples(seed, "spray") for seed in range(3))
    last = evidence(taught, samples(9))[-1]
    assert (last.status, "roughness" in last.detail) == (Status.UNKNOWN, True)


def test_gas_flow_is_taught_and_its_loss_is_gross():
    def with_gas(seed, flow_l_min):
        for cell, moment in samples(seed):
            assert isinstance(cell, CellState)
            yield replace(cell, gas_flow_l_min=flow_l_min), moment

    taught = lesson(with_gas(seed, 15.0) for seed in range(3))
    low, lost = (evidence(taught, with_gas(9, flow))[-1] for flow in (11.0, 0.0))
    assert low.reasons == {"gas_flow": "gas flow 11 l/min, below its limit of 12 l/min"}
    assert lost.defects["anomaly"] > 0.9


def test_real_faults_are_stopped_by_their_current_alone(weld, real_data, tmp_path):
    def log(clip):
        (path,) = real_data.glob(f"welds/labelled/*/{clip}/current.csv")
        return path

    good = map(log, ("012-001", "017-001", "025-001"))
    assert weld("teach", *good, "-o", tmp_path / "job.yaml").code == 0
    logs = map(log, ("006-001", "007-001", "008-001", "224-001"))
    rows = weld("replay", *logs, "--recipe", tmp_path / "job.yaml", "--json", "--workers", 1).rows
    assert rows[0]["result"] == "ok"
    assert [row["stop_s"] for row in rows[1:]] == pytest.approx([4.4, 1.2, 4.7], abs=0.2)
