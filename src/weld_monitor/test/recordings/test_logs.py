import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.logs import LOG_COLUMNS, read_log
from weld_monitor.recordings.tables import Column, read_titles, table_kind
from weld_monitor.samples import Arc


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "log.csv").write_text(text)
        return tmp_path / "log.csv"

    return save


@pytest.mark.parametrize(("title", "name"), [("current", "current_a"), ("U [V]", "voltage_v")])
def test_one_reading_is_enough(saved, title, name):
    log = read_log(saved(f"{title},20\n\ntime,{title}\n0,20\n0.1,21\n"))
    assert {key: list(values) for key, values in log.readings.items()} == {name: [20, 21]}


def test_rows_become_cell_states(saved):
    text = "t,I,ArcOn,job,part,seam,gas flow\n0,100,off,7,007,a,15\n1,,,7,007,a,15\n"
    log = read_log(saved(text + "2,200,TRUE,8,008,b,16\n"))
    assert [cell.arc for cell in log.cells()] == [Arc.OFF, Arc.UNKNOWN, Arc.ON]
    first, _, last = log.cells()
    assert (first.job, first.part, first.seam, first.current_a) == (7, "007", "a", 100)
    assert (last.arc, last.part, last.current_a) == (Arc.ON, "008", 200)
    assert math.isnan(last.voltage_v)
    assert list(log.readings["gas_flow_l_min"]) == [15, 15, 16]


def test_any_column_is_read_by_its_title(saved):
    path = saved("Rig 2\nt;Ch 1 (kA);note\n0;0,2;a\n")
    assert read_titles(path) == ["t", "Ch 1 (kA)", "note"]
    assert read_log(path, titles={"current_a": "Ch 1 (kA)"}).readings["current_a"] == [200]


@pytest.mark.parametrize(
    ("text", "kind"),
    [("x,z,volts\n", "log"), ("time,x,z\n1,2,3\n", "profiles"), ("time,x\n", None), ("\0", None)],
)
def test_the_header_tells_the_kind(saved, text, kind):
    assert (
        table_kind(saved(text), {"log": LOG_COLUMNS, "profiles": [Column("x"), Column("z")]})
        == kind
    )


CELLS = st.sampled_from(
    ["", "0", "1", "-1", "2,5", "1.002", "1e308", "-1e308", "nan", "inf", "5 ms", "on", "36:51.1",
     "10:00:00", "2024-01-02 10:00:00", "3/1/24 1:00:00 PM", '"', '"a\nb"', "#", " ", "²", "٣"]
)  # fmt: skip
ROWS = st.lists(st.lists(CELLS, max_size=4).map(";".join), max_size=6).map("\n".join)
HEADERS = st.sampled_from(["", "t;I;U\n", "t (s);U;arc;job\n", "t I\n", "I\n", "t,I\n"])


@given(HEADERS, st.binary(max_size=60) | ROWS.map(str.encode))
def test_any_bytes_give_a_log_or_one_line(tmp_path_factory, header, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(header.encode() + content)
    try:
        log = read_log(path)
    except InputError as error:
        assert "any.csv" in str(error) and str(error).isprintable()
    else:
        assert log.times_s[0] == 0 and (np.diff(log.times_s) >= 0).all()
        assert len(list(log.cells())) == len(log.times_s)


@pytest.mark.parametrize(
    ("column", "flags"), [("0 1 1", [False, True, True]), ("1 2 3", [False] * 3)]
)
def test_a_column_scan_is_a_signal_unless_it_numbers_the_rows(tmp_path, column, flags):
    rows = (f"{time_s},100,{value}\n" for time_s, value in enumerate(column.split()))
    (path := tmp_path / "log.csv").write_text("time,current,Scan\n" + "".join(rows))
    assert [cell.scan for cell in read_log(path).cells()] == flags
