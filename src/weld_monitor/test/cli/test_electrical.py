import numpy as np
import pytest
from made_files import write_table
from made_power import weld_samples


def write_log(path, scenario="good", seed=0, header="time,current,voltage", time_factor=1):
    rows = [
        f"{moment.now_s * time_factor:.2f},{cell.current_a},{cell.voltage_v}"
        for cell, moment in weld_samples(scenario, seed)
    ]
    path.write_text("\n".join([header, *rows]))
    return path


def test_a_log_gives_its_arc_and_heat_input(weld, tmp_path):
    log = write_log(tmp_path / "a.csv", header="Time (ms),Amps,Voltage [V]", time_factor=1000)
    (row,) = weld("electrical", log, "--speed", 10, "--json").rows
    assert (row["start_s"], row["end_s"]) == pytest.approx((0.3, 5.7), abs=0.1)
    assert row["heat_input_kj_mm"] == pytest.approx(0.8 * 23 * 210 / 10_000, rel=0.03)
    assert (row["wire_feed"], row["result"]) == (None, "not_decidable")


def test_good_logs_teach_the_limits(weld, tmp_path):
    good = [write_log(tmp_path / f"{seed}.csv", seed=seed) for seed in range(5)]
    logs = [write_log(tmp_path / f"{s}.csv", s, 11) for s in ("good", "gas_loss", "no_ignition")]
    rows = weld("electrical", *logs, "--good", *good, "--json").rows
    assert [row["result"] for row in rows] == ["ok", "not_ok", "no_arc"]
    assert "arc_instability" in rows[1]["findings"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,speed\n0,1\n", "current_a or voltage_v"),
        ("time,current,voltage\n1,9,9\n0,9,9\n", "goes back"),
        ("time,current,voltage\n0,9,9\n100,9,9\n", "not in seconds"),
    ],
)
def test_a_bad_log_is_refused(weld, tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    outcome = weld("electrical", tmp_path / "a.csv")
    assert outcome.code == 2
    assert cause in outcome.err


def test_the_real_logs_each_hold_one_arc_and_are_plotted(weld, real_data, tmp_path):
    logs = sorted(real_data.glob("electrical/*.csv"))
    rows = weld("electrical", *logs, "--json").rows
    assert [row["source"] for row in rows] == list(map(str, logs))
    assert all(50 < row["first_row"] < 60 and row["start_s"] is None for row in rows)
    assert "spatter" in max(rows, key=lambda row: row["instability_percent"])["source"]
    assert weld("electrical", *logs[:2], "--plot", tmp_path / "a.svg").code == 0
    assert "#2ca02c" in (tmp_path / "a.svg").read_text()  # the arc's green


def test_the_held_values_of_the_real_waam_log_are_no_arc(weld, real_data):
    (row,) = weld("electrical", real_data / "audio/waam/layer.csv", "--json").rows
    assert (row["start_s"], row["end_s"]) == pytest.approx((4.55, 21.7), abs=0.1)


def test_the_real_short_circuits_and_their_power(weld, real_data):
    (row,) = weld("electrical", real_data / "power/short-circuit-50khz.csv", "--json").rows
    assert row["short_circuit_hz"] == pytest.approx(65.6, rel=0.02)
    assert row["power_w"] == pytest.approx(3549, rel=0.003)


def test_a_short_capture_gives_its_arc(weld, tmp_path):
    rows = (f"{k / 10_000},{200 + k % 7 - 3},24" for k in range(2000))
    (tmp_path / "a.csv").write_text("\n".join(["time,current,voltage", *rows]))
    (row,) = weld("electrical", tmp_path / "a.csv", "--json").rows
    assert (row["current_a"], row["voltage_v"]) == pytest.approx((200, 24), abs=0.2)


@pytest.mark.parametrize(
    ("name", "welds", "arc_column"),
    [
        *((f"fronius-held-{number}", 1, "") for number in (1, 2, 3)),
        ("set-point-echo", 1, ""),
        ("robot-log", 6, "ArcOn"),
        ("robot-log", 6, "unused"),
    ],
)
def test_real_sources_that_hold_their_values(weld, real_data, tmp_path, name, welds, arc_column):
    content = (real_data / f"power/{name}.csv").read_bytes()
    (tmp_path / "a.csv").write_bytes(content.replace(b"ArcOn", arc_column.encode()))
    limits = "electrical: {min_current_a: 95, max_current_a: 220, min_voltage_v: 11}"
    (tmp_path / "job.yaml").write_text(limits)
    rows = weld("electrical", tmp_path / "a.csv", "--recipe", tmp_path / "job.yaml", "--json").rows
    assert [(row["result"], row["reason"]) for row in rows] == [("ok", "")] * welds


def test_no_arc_says_what_was_read(weld, tmp_path):
    log = write_table(tmp_path / "probes.csv", time=np.arange(101) / 100, current=2, voltage=2.4)
    (row,) = weld("electrical", log, "--json").rows
    assert row["result"] == "no_arc"
    assert "1 s of readings up to 2 A and 2.4 V" in row["reason"]


def test_an_arc_after_a_gap_begins_after_it(weld, tmp_path):
    rows = np.arange(400)
    times = rows / 100 + np.where(rows < 200, 0, 30)
    log = write_table(tmp_path / "gap.csv", time=times, current=200 + rows % 3, voltage=24)
    assert weld("electrical", log, "--json").rows[1]["start_s"] == pytest.approx(32, abs=0.02)
