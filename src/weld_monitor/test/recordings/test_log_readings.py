import numpy as np
import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.logs import read_log


@pytest.fixture
def read(tmp_path):
    def run(header, row, **options):
        idle = ",".join("0" for _ in header.split(","))
        (tmp_path / "log.csv").write_text("\n".join([header, *[idle] * 50, *[row] * 20]))
        return read_log(tmp_path / "log.csv", **options)

    return run


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("I,U", "200,240", "240 V is no arc voltage.*tenths of a volt.*--voltage-unit dV"),
        ("U (V)", "24000", "--voltage-unit mV"),
        ("I,U", "200000,24", "--current-unit mA"),
    ],
)
def test_impossible_readings_name_their_likely_unit(read, header, row, message):
    with pytest.raises(InputError, match=message):
        read(header, row)


def test_the_header_or_an_option_sets_the_unit(read):
    assert read("I,U (0.1 V)", "200,240").readings["voltage_v"][-1] == 24
    assert read("I,U (V)", "200,240", units={"voltage_v": "dV"}).readings["voltage_v"][-1] == 24


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("120,95,5,8", "tenths of a volt"),
        ("300,1.5,5,8", "1.5 V is too low"),
        ("2000,24,5,8", "tenths of an ampere"),
        ("0.2,24,5,8", "kA"),
        ("200,24,300,8", "ipm"),
        ("200,24,5,0.5", "speed (m/min)"),
        ("200,24,5,8", ""),
        ("0,80,5,8", ""),
    ],
)
def test_unlikely_readings_are_warned_of(read, caplog, row, warning):
    log = read("I,U,feed,speed", row)
    assert warning in caplog.text if warning else not caplog.text
    assert ("travel_speed_mm_s" in log.readings) == ("speed" not in warning)


@pytest.mark.parametrize(
    ("header", "row"),
    [("I,V", "200,24"), ("Strom [A],Spannung [V]", "200,24"), ("I,U\namp.,0.1 V", "200,240")],
)
def test_other_titles_and_units(tmp_path, header, row):
    (tmp_path / "log.csv").write_text(f"{header}\n{row}\n")
    (cell,) = read_log(tmp_path / "log.csv").cells()
    assert (cell.current_a, cell.voltage_v) == (200, 24)


def test_a_reading_that_is_left_out_is_named(read, caplog):
    read("Current avg (A),U", "200,24")
    assert "'Current avg (A)' is not read" in caplog.text


@pytest.mark.parametrize("mark", ["-9999", "65535", "9.91E37"])
def test_a_loggers_mark_is_no_reading(read, mark):
    current_a = read("I,U", f"200,24\n{mark},24").readings["current_a"]
    np.testing.assert_array_equal(current_a[-2:], [200, np.nan])


def test_a_title_that_ends_in_its_unit_states_it(read, caplog):
    log = read("current_a,travel_speed_mm_s", "1200,1.2")
    assert (log.readings["travel_speed_mm_s"][-1], caplog.text) == (1.2, "")
