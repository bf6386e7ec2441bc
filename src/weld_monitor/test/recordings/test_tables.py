import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.core.errors import InputError
from weld_monitor.recordings import table_text
from weld_monitor.recordings.tables import Column, read_table, write_csv

MM = {"mm": 1, "m": 1000, "µm": 0.001}
XZ = [Column("x", units=MM), Column("z", ("height",), MM), Column("time", required=False)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def run(content, columns=XZ):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "x,z\n-1.5,1200.25\n2,\n",
        "\ufeffX;Z\r\n-1,5;1200,25\r\n2;\r\n",
        "Scan of x and z\n\nsep=;\nx [mm];z (mm);note\n\n-1,5;1.200,25;a.b\n;;\n2;n/a;\n",
        'x,z\n"-1,5","1200,25"\n2,NaN',
        "x_m\tHeight in µm\n-0.0015\t1200250\n0.002\t\n",
        "x,z\nm,mm\n-0.0015,1200.25\n0.002\n",
        "x,z\n-,-\n-1.5,1200.25\n2,-\n",
        "# x  z\n−1.5   1200.25\n 2 nan\n",
        "x\tfirst note\tz\n-1.5\ta b\t1200.25\n2\ta b\t\n",
        "x, first note, z\n-1.5, a b, 1200.25\n2, a b, nan\n",
        "x,z\n-1.5,1200.25,\n2,,\nTotal,1200.25,\n",
        "x|z\n-1.5 mm|1.20025 m\n# a comment\nx|z\n2|\n",
        'x_raw, x, z,\n7, -1.5, "1,200.25",\n7, 2, ,\n',
    ],
)
def test_ways_of_saving_give_one_table(read, text):
    table = read(text)
    assert list(table) == ["x", "z"]
    np.testing.assert_allclose(table["x"], [-1.5, 2])
    np.testing.assert_allclose(table["z"], [1200.25, np.nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n1,2\n", "column z or height"),
        ("x,z\n", "no rows"),
        ("x [ft],z\n1,2\n", "unknown unit 'ft'"),
        ("x_inch,z\n1,2\n", "unknown unit 'inch'"),
        ("x,X,z\n1,2,3\n", "both 'x' and 'X'"),
        ("x,z\n1,5,2,5\n", "line 2 .* 4 cells"),
        ("x,z\n1,2\n\n3,oops\n", "line 4: 'oops' in z"),
        ("x,z\n1_0,2\n", "line 2: '1_0'"),
        ("x;z\n998;1\n1.002;2\n", "line 3: '1.002' .* thousands"),
        ("x;z\n0,5;1.002\n", "line 2: '1.002' .* thousands"),
        ('x,z\n"1,002",2\n', "line 2: '1,002' .* thousands"),
        ('x,z,note\n1,2,"open\n3,4,\n', "line 2 opens a quote"),
        ('x,z,note\n1,2,"open\n3,4,"shut"\n', "line 2 opens a quote"),
        ('x,z,note\n1,2,"two\nlines"\n5\n3,oops,\n', "line 5: 'oops'"),
        ("x,z\n1,2\n".encode("utf-16"), "UTF-8"),
        ("x" * 200_000, "too long"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_doubt_is_refused_by_name(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ","), (" ", ".")])
def test_long_tables_read_alike_in_every_block(read, monkeypatch, separator, mark):
    monkeypatch.setattr(table_text, "_BLOCK_CHARACTERS", 2000)
    x = np.arange(1000) / 8
    rows = [f"{value}{separator}{-value}".replace(".", mark) for value in x]
    table = read("\n".join([f"x{separator}z", *rows]))
    np.testing.assert_array_equal([table["x"], table["z"]], [x, -x])
    rows[900] += f"{separator}1"
    with pytest.raises(InputError, match="line 902"):
        read("\n".join([f"x{separator}z", *rows]))


@given(st.text('xz,;\t "\n.-e01#[]m', max_size=40))
def test_any_text_gives_a_table_or_a_message(read, text):
    try:
        table = read("x;z\n" + text)
    except InputError as error:
        assert "table.csv" in str(error)
    else:
        assert len(table["x"]) == len(table["z"]) > 0


def test_real_profiles_open_as_they_are(real_data):
    table = read_table(real_data / "profiles/wall-top.csv", XZ)
    assert (len(table["x"]), table["z"][0]) == (12916, 157.9228)


def test_written_text_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "a.csv", [{"part": "=1+1", "mm": -1.5}, {"part": "a;@b", "mm": np.nan}])
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert rows == [["part", "mm"], ["'=1+1", "-1.5"], ["a;'@b", ""]]
