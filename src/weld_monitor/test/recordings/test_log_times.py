from datetime import datetime, timedelta

import numpy as np
import pytest
from made_files import write_table

from weld_monitor.core.errors import InputError
from weld_monitor.recordings import table_text
from weld_monitor.recordings.logs import read_log

SECONDS = np.arange(600) / 100
BEFORE_MIDNIGHT = datetime(2024, 1, 31, 23, 59, 57)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(table_text, "_BLOCK_CHARACTERS", 9000)

    def run(times, header="time;current", **options):
        rows = [f"{time};{200 + row % 7}" for row, time in enumerate(times)]
        (tmp_path / "log.csv").write_text("\n".join([header, *rows]))
        return read_log(tmp_path / "log.csv", **options).times_s

    return run


def stamps(form, start=BEFORE_MIDNIGHT):
    return [(start + timedelta(seconds=s)).strftime(form) for s in SECONDS]


@pytest.mark.parametrize("start", [BEFORE_MIDNIGHT, datetime(2024, 3, 4, 23, 59, 57)])
@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%dT%H:%M:%S.%f+05:30",
        "%d.%m.%Y %H:%M:%S,%f", "%m/%d/%Y %I:%M:%S.%f %p", "%d/%m/%y %H:%M:%S.%f",
        "%d-%b-%Y %H:%M:%S.%f", "%b %d, %Y %H:%M:%S.%f", "%H:%M:%S.%f", "%H:%M:%S:%f",
        "%I:%M:%S.%f %p", "%M:%S.%f", "%Y-%m-%d %H:%M:%S", "%H:%M:%S",
        "DT#%Y-%m-%d-%H:%M:%S.%f", "TOD#%H:%M:%S.%f", "%a %b %d %H:%M:%S.%f %Y",
        "%A, %d %B %Y %H:%M:%S.%f CEST", "%H:%M:%S.%f %d/%m/%Y", "%Y%m%dT%H%M%S.%f",
        "%Y%m%d%H%M%S.%f", "%Y%m%d%H%M%S", "%H%M%S.%f", "%Y-%m-%d_%H-%M-%S.%f",
        "%d.%m.%Y %H.%M.%S,%f", "%Y年%m月%d日 %H:%M:%S.%f",
    ],
)  # fmt: skip
def test_stamps_run_on_across_midnight(read, form, start):
    np.testing.assert_allclose(read(stamps(form, start)), SECONDS, atol=1e-6)


def test_digits_with_milliseconds_are_a_date(read):
    times = [stamp[:-3] for stamp in stamps("%Y%m%d%H%M%S%f")]
    np.testing.assert_allclose(read(times), SECONDS, atol=1e-6)


def test_a_change_of_zone_is_no_step_in_time(read):
    times = ["2024-10-27T02:59:59+02:00", "2024-10-27T02:00:00+01:00", "2024-10-27T01:00:01Z"]
    assert list(read(times)) == [0, 1, 2]


def test_a_coarse_clock_may_start_in_mid_tick(read):
    np.testing.assert_allclose(read(stamps("%H:%M:%S")[70:-20]), SECONDS[:510], atol=1e-6)


@pytest.mark.parametrize(
    ("times", "warning"),
    [
        (SECONDS * 1000, "read as ms"),
        (SECONDS * 1e6, "read as us"),
        (45293.5 + SECONDS / 86400, "spreadsheet's days"),
        (0.4 + SECONDS / 86400, "spreadsheet's days"),
        (1.7e9 + SECONDS, ""),
        (1.7e12 + SECONDS * 1000, ""),
        (1.7e18 + SECONDS * 1e9, ""),
        (45293.5 + SECONDS, ""),
        (1.335e17 + SECONDS * 1e7, ""),
    ],
)
def test_the_only_unit_that_fits_is_taken(read, caplog, times, warning):
    np.testing.assert_allclose(read(times), SECONDS, atol=1e-5)
    assert warning in caplog.text if warning else not caplog.text


@pytest.mark.parametrize("step", [0.1, 1, 100])
def test_a_unit_in_doubt_is_asked_for(read, step):
    times = np.arange(12_000 if step < 100 else 6000) * step
    with pytest.raises(InputError, match=r"time \(ms\).*--time-unit"):
        read(times)
    np.testing.assert_allclose(read(times, units={"time_s": "ms"}), times / 1000)


@pytest.mark.parametrize("units", ["milliseconds;amperes", "[msec];Amps", "Millisecond;Ampere"])
def test_units_may_be_spelt_out(read, units):
    np.testing.assert_allclose(read(SECONDS * 1000, f"time;current\n{units}"), SECONDS)


def test_a_few_stamps_may_go_back_or_repeat(read):
    times = 50 + SECONDS
    times[[100, 200, 300]] = 0, 99, times[299]
    times[400:403] -= 0.05
    mended = read(times)
    assert (np.diff(mended) >= 0).all()
    np.testing.assert_allclose(mended, SECONDS, atol=0.031)


def test_stamps_that_jitter_keep_their_rows_apart(read):
    times_s = read(SECONDS + np.random.default_rng(0).normal(0, 0.03, len(SECONDS)))
    assert (np.diff(times_s) > 0).all()
    np.testing.assert_allclose(times_s, SECONDS, atol=0.15)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (SECONDS[::-1], "row 2 goes back"),
        (np.r_[SECONDS, SECONDS], "row 601 goes back"),
        ([1, 1, 1], "stand still"),
        ([0, "", 1], "row 2 is missing"),
        (["10:00:00", "noon"], "line 3: 'noon' in time is no time"),
        (["1/2/2024 10:00"] * 2, "line 2.*with seconds"),
        (["10:00"] * 9 + ["10:01"] * 9, "hours or minutes"),
        (["01/02/2024 10:00:00", "01/05/2024 10:00:01"], "'01/02/2024' and '01/05/2024'"),
    ],
)
def test_times_that_cannot_be_trusted_are_refused(read, times, message):
    with pytest.raises(InputError, match=message):
        read(times)


@pytest.mark.parametrize(
    ("name", "last_s"),
    [
        ("power/robot-log.csv", 164.9),
        ("power/short-circuit-50khz.csv", 6.99),
        ("power/fronius-held-1.csv", 55.97),
        ("power/set-point-echo.csv", 22.58),
        ("welds/waam-layer/welding.csv", 17.44),
        ("welds/waam-layer/current.csv", 17.45),
        ("welds/labelled/good/006-001/current.csv", 51.86),
    ],
)
def test_real_logs_have_their_true_length(real_data, name, last_s):
    times_s = read_log(real_data / name).times_s
    assert times_s[-1] == pytest.approx(last_s, abs=0.01)
    assert (np.diff(times_s) >= 0).all()


@pytest.mark.parametrize("rows", [slice(0, 3), slice(300, 304), slice(599, 600)])
def test_a_few_rows_may_have_a_clock_that_is_not_set(read, rows):
    times = 1.7e9 + SECONDS
    times[rows] = 0
    np.testing.assert_allclose(read(times), SECONDS, atol=0.041)


@pytest.mark.parametrize("start", [0, 1.5e9])
def test_milliseconds_of_a_slow_source_are_not_taken_for_seconds(tmp_path, start):
    rows = np.arange(6000)
    log = write_table(tmp_path / "log.csv", time=start + rows, current=200 + rows // 100 % 3)
    with pytest.raises(InputError, match=r"not in seconds.*ms"):
        read_log(log)


def test_hundreds_of_arcs_may_be_the_cycles_of_one(tmp_path, caplog):
    rows = np.arange(6000)
    current = np.where(rows % 20 < 10, 200 + rows % 3, 0)
    with pytest.raises(InputError, match="about 300 arcs"):
        read_log(write_table(tmp_path / "log.csv", time=rows, current=current))
    shift = read_log(write_table(tmp_path / "log.csv", time=rows, current=current, job=7))
    assert shift.times_s[-1] == 5999
    assert "about 300 arcs" in caplog.text


def test_a_shift_at_one_row_a_second_is_in_seconds(tmp_path, caplog):
    rows = np.arange(6000)
    current = np.where(rows % 60 < 20, 200 + rows % 3, 0)
    log = read_log(write_table(tmp_path / "log.csv", time=rows, current=current))
    assert (log.times_s[-1], caplog.text) == (5999, "")


@pytest.mark.parametrize(
    ("times", "other"),
    [
        (np.arange(2000) / 10, "ms"),
        (0.4 + SECONDS / 3 / 86400, "days"),
        (SECONDS / 60, "min"),
        (90 + np.arange(100) / 60, "min"),
        (np.round(np.arange(300) / 600, 3), "min"),
        (np.round(np.arange(300) / 600, 2), "min"),
        (np.arange(300) / 36_000, "h"),
    ],
)
def test_times_that_fit_another_unit_as_well_are_refused(read, times, other):
    with pytest.raises(InputError, match=rf"'time \(s\)' or 'time \({other}\)'"):
        read(times)


@pytest.mark.parametrize("times", [np.arange(3000) / 600, np.arange(200) * 0.0023])
def test_seconds_that_are_only_more_likely_than_minutes_are_warned_of(read, caplog, times):
    np.testing.assert_allclose(read(times), times, atol=1e-6)
    assert "'time (min)'" in caplog.text


def test_a_whole_long_weld_is_no_capture_in_milliseconds(tmp_path):
    rows = np.arange(2000)
    current = np.where((rows > 20) & (rows < 1980), 200 + rows % 3, 0)
    log = read_log(write_table(tmp_path / "log.csv", time=rows / 10, current=current))
    assert log.times_s[-1] == 199.9


@pytest.mark.parametrize(("title", "factor"), [("time_s", 1), ("Seconds", 1), ("millis", 1e-3)])
def test_a_title_may_be_its_unit(read, caplog, title, factor):
    times = np.arange(12_000) / 10
    np.testing.assert_allclose(read(times, f"{title};current"), times * factor)
    assert not caplog.text


@pytest.mark.parametrize("title", ["Date", "Relative Time", "Zeit", "X_Value"])
def test_other_titles_of_the_time(read, title):
    np.testing.assert_allclose(read(stamps("%Y-%m-%d %H:%M:%S.%f"), f"{title};I"), SECONDS)


def test_a_column_that_may_be_the_time_is_named(read, caplog):
    assert read(["2024-01-31"] * 11, "Date;I")[-1] == 1
    assert "'Date' is not read" in caplog.text


def test_a_secondary_voltage_is_not_taken_for_seconds(read, caplog):
    read([24] * 11, "Secondary Weld Voltage;I")
    assert not caplog.text


def test_a_last_row_that_breaks_off_in_its_time_is_left_out(tmp_path):
    rows = "".join(f"{stamp},200\n" for stamp in stamps("%Y-%m-%d %H:%M:%S.%f"))
    (tmp_path / "log.csv").write_text(f"time,current\n{rows}2024-02-01 00:0")
    np.testing.assert_allclose(read_log(tmp_path / "log.csv").times_s, SECONDS)
