import math

import pytest

from weld_monitor.recordings.logs import LOG_COLUMNS, read_log
from weld_monitor.recordings.tables import Column, read_column, read_titles, table_kind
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


def test_rows_and_blocks_become_cell_states(saved):
    text = "t,I,ArcOn,job,part,seam,gas flow\n0,100,off,7,007,a,15\n1,,,7,007,a,15\n"
    log = read_log(saved(text + "2,200,TRUE,8,008,b,16\n"))
    assert [cell.arc for cell in log.cells()] == [Arc.OFF, Arc.UNKNOWN, Arc.ON]
    first, block = log.cell(0), log.cell(slice(0, 3))
    assert (first.job, first.part, first.seam, first.current_a) == (7, "007", "a", 100)
    assert (block.arc, block.part, block.current_a) == (Arc.ON, "008", 150)
    assert math.isnan(block.voltage_v)
    assert list(log.readings["gas_flow_l_min"]) == [15, 15, 16]


def test_any_column_is_read_by_its_title(saved):
    path = saved("Rig 2\nt;Ch 1 (kA);note\n0;0,2;a\n")
    assert read_titles(path) == ["t", "Ch 1 (kA)", "note"]
    assert list(read_column(path, "Ch 1 (kA)")) == [0.2]
    assert read_log(path, titles={"current_a": "Ch 1 (kA)"}).cell(0).current_a == 200


@pytest.mark.parametrize(
    ("text", "kind"),
    [("x,z,volts\n", "log"), ("time,x,z\n1,2,3\n", "profiles"), ("time,x\n", None), ("\0", None)],
)
def test_the_header_tells_the_kind(saved, text, kind):
    assert (
        table_kind(saved(text), {"log": LOG_COLUMNS, "profiles": [Column("x"), Column("z")]})
        == kind
    )
