from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pytest
from bad_input import MOST_BYTES, limits
from hypothesis import given
from hypothesis import strategies as st
from nptdms import ChannelObject, TdmsWriter

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.logs import LOG_COLUMNS, read_log
from weld_monitor.recordings.tables import read_titles, table_kind

START = datetime(2024, 1, 2, 10)


def save_workbook(path, stamp):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the rig"])
    sheet = book.create_sheet()
    for row in (["Weld 7"], [], ["Time", "Current\n(A)", "Voltage", "ArcOn"]):
        sheet.append(row)
    for row in range(3):
        sheet.append([stamp(row / 2), 200.125 + row, 24 if row else None, True])
    book.save(path)
    return path


def save_tdms(path, voltage_step_s=0.5):
    def channel(name, values, unit, step_s):
        properties = {"unit_string": unit, "wf_increment": step_s}
        return ChannelObject("Weld", name, np.array(values), properties)

    with TdmsWriter(path) as writer:
        current = channel("Current", [0.2, 0.21, 0.22], "kA", 0.5)
        writer.write_segment([current, channel("Voltage", [24, 25, 26], "Volts", voltage_step_s)])
    return path


@pytest.mark.parametrize(
    "stamp",
    [
        float,
        lambda s: START + timedelta(seconds=s),
        lambda s: timedelta(seconds=s + 3599.5),
        lambda s: time(10, 0, int(s), int(s % 1 * 1e6)),
    ],
)
def test_the_sheet_with_the_columns_is_read(tmp_path, stamp):
    path = save_workbook(tmp_path / "log.xlsx", stamp)
    log = read_log(path)
    assert list(log.times_s) == [0, 0.5, 1]
    assert list(log.readings["current_a"]) == [200.125, 201.125, 202.125]
    np.testing.assert_array_equal(log.readings["voltage_v"], [np.nan, 24, 24])
    assert table_kind(path, {"log": LOG_COLUMNS}) == "log"


def test_tdms_waveforms_bring_their_units_and_times(tmp_path):
    log = read_log(save_tdms(tmp_path / "log.tdms"))
    assert (log.timed, list(log.times_s)) == (True, [0, 0.5, 1])
    assert list(log.readings["current_a"]) == [200, 210, 220]
    assert read_titles(tmp_path / "log.tdms") == ["Current (kA)", "Voltage (Volts)"]
    with pytest.raises(InputError, match="differ in length or rate"):
        read_log(save_tdms(tmp_path / "log.tdms", voltage_step_s=0.25))


def test_a_tdms_channel_of_stamps_is_the_time(tmp_path):
    stamps = np.datetime64(START) + np.arange(3) * np.timedelta64(500, "ms")
    with TdmsWriter(tmp_path / "log.tdms") as writer:
        current = ChannelObject("Weld", "Current", np.array([200.0, 201, 202]))
        writer.write_segment([ChannelObject("Weld", "Time", stamps), current])
    np.testing.assert_allclose(read_log(tmp_path / "log.tdms").times_s, [0, 0.5, 1], atol=1e-5)


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return [save_workbook(folder / "a.xlsx", float), save_tdms(folder / "a.tdms")]


@given(st.integers(0, 1), st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_any_damage_gives_a_log_or_one_line(sound_files, which, where, damage, cut):
    content = sound_files[which].read_bytes()
    at = int(where * len(content))
    path = sound_files[which].with_stem("damaged")
    path.write_bytes(content[:at] + damage + (b"" if cut else content[at + len(damage) :]))
    try:
        with limits(MOST_BYTES):
            assert len(read_log(path).times_s) > 0
    except InputError as error:
        assert path.name in str(error) and str(error).isprintable()


def save_sheets(path, *counts):
    book = openpyxl.Workbook()
    for number, count in enumerate(counts, 1):
        sheet = book.create_sheet(f"Weld {number}")
        for row in [["Current", "Voltage"], *[[200, 24]] * count]:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("rows", [50, 300])
def test_a_summary_sheet_gives_way_to_the_rows(tmp_path, caplog, rows):
    assert len(read_log(save_sheets(tmp_path / "log.xlsx", 1, rows)).times_s) == rows
    assert "'Weld 2' is read, and not 'Weld 1'" in caplog.text


@pytest.mark.parametrize("counts", [(300, 300), (300, 50), (5, 5)])
def test_a_second_sheet_of_rows_is_not_passed_over(tmp_path, counts):
    path = save_sheets(tmp_path / "log.xlsx", *counts)
    assert table_kind(path, {"log": LOG_COLUMNS}) == "log"
    with pytest.raises(InputError, match="'Weld 1' and 'Weld 2' both"):
        read_log(path)


def save_groups(path, *channels):
    with TdmsWriter(path) as writer:
        for group, name, rows in channels:
            writer.write_segment([ChannelObject(group, name, 20 + np.arange(rows) / 2)])
    return path


@pytest.mark.parametrize(("name", "rows"), [("Current", 40), ("Current", 30), ("Voltage", 20)])
def test_a_second_group_of_readings_is_not_passed_over(tmp_path, name, rows):
    path = save_groups(tmp_path / "log.tdms", ("A", "Current", 40), ("B", name, rows))
    with pytest.raises(InputError, match="groups 'A' and 'B' both"):
        read_log(path)


def test_a_slower_channel_that_is_left_out_is_named(tmp_path, caplog):
    path = save_groups(tmp_path / "log.tdms", ("A", "Current", 40), ("B", "Wire feed", 20))
    assert list(read_log(path).readings) == ["current_a"]
    assert "'Wire feed' of the group 'B' is not read" in caplog.text


WAVEFORM = {"wf_increment": 500.0, "wf_xunit_string": "ms"}


@pytest.mark.parametrize(
    "channels",
    [
        [("A", "Current", 4, WAVEFORM), ("B", "Voltage", 4, WAVEFORM)],
        [("A", "Time", 4, {}), ("B", "Current", 4, WAVEFORM), ("B", "Voltage", 4, WAVEFORM)],
        [("Setup", "Current", 1, {}), ("B", "Current", 4, WAVEFORM), ("B", "Voltage", 4, {})],
    ],
)
def test_tdms_channels_may_lie_in_several_groups(tmp_path, channels):
    with TdmsWriter(tmp_path / "log.tdms") as writer:
        for group, name, rows, properties in channels:
            values = 20 + np.arange(rows) / 2
            writer.write_segment([ChannelObject(group, name, values, properties)])
    log = read_log(tmp_path / "log.tdms")
    assert (list(log.times_s), len(log.readings)) == ([0, 0.5, 1, 1.5], 2)


def test_a_cut_tdms_file_is_read_as_far_as_it_goes(tmp_path, caplog):
    path = save_tdms(tmp_path / "log.tdms")
    path.write_bytes(path.read_bytes()[:-3])
    assert list(read_log(path).readings["voltage_v"]) == [24, 25]
    assert "cut short" in caplog.text
