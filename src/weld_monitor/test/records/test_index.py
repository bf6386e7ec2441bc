import shutil
import time
from datetime import datetime, timezone

import numpy as np
import pytest
from made_records import write_record

from weld_monitor.core.errors import InputError
from weld_monitor.records import search
from weld_monitor.records.control_charts import control_chart
from weld_monitor.records.index import RecordIndex

SHIFTS = search.parse_shifts("06:00, 14:00,22:00")


@pytest.fixture
def index(tmp_path, weld_home):
    opened = RecordIndex(tmp_path, weld_home)
    yield opened
    opened.close()


def found(index, **filters):
    index.refresh()
    while index.is_scanning:
        time.sleep(0.01)
    return [row["weld"] for row in search.welds(index, search.select(filters, SHIFTS), 100)]


def test_it_follows_the_files_and_outlives_its_own_loss(index, tmp_path):
    assert found(index) == []
    first = write_record(tmp_path, 1)
    write_record(tmp_path / "replay", 2)
    assert found(index) == [2, 1]
    (first / "record.json").write_text("{")
    assert found(index) == [2]
    assert first.name in search.damaged(index, 5)[0]
    shutil.rmtree(first.parent)
    assert (found(index), search.damaged(index, 5)) == ([2], [])
    index.file.write_bytes(b"not a database" * 100)
    assert found(index) == [2]
    index.file.unlink()
    assert found(index) == [2]


def test_a_record_that_is_written_after_its_folder_was_seen_is_found(index, tmp_path):
    folder = write_record(tmp_path, 1)
    (folder / "record.json").rename(tmp_path / "aside")
    assert found(index) == []
    (tmp_path / "aside").rename(folder / "record.json")
    assert found(index) == [1]


def test_filters_take_text_as_text(index, tmp_path):
    write_record(tmp_path, 1, part="A_1%", job=3)
    write_record(tmp_path, 2, part="AB1'", seam="Right", cause="porosity")
    assert found(index, part=" a_1 ") == found(index, part="%") == found(index, job="03") == [1]
    assert found(index, part="'") == found(index, seam="right") == [2]
    assert found(index, finding="porosity") == found(index, result="not_ok") == [2]
    with pytest.raises(InputError, match="no date"):
        found(index, to="15.1.")
    with pytest.raises(InputError, match="no time of day"):
        found(index, to="2027-01-15", to_time="25:00")
    with pytest.raises(InputError, match="has no date"):
        found(index, from_time="14:00")


def test_a_night_shift_belongs_to_the_local_day_on_which_it_begins(index, tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "JST-9")
        time.tzset()
        for number, hour in enumerate((12, 14, 20, 22), 1):  # 21, 23, 5 and 7 o'clock there
            write_record(tmp_path, number, datetime(2027, 1, 15, hour, tzinfo=timezone.utc))
        day = {"from": "2027-01-15", "to": "2027-01-15"}
        answers = found(index, **day), found(index, **day, shift="22:00–06:00")
        answers += (found(index, **day, from_time="21:01", to_time="23:01"),)
    time.tzset()
    assert answers == ([2, 1], [3, 2], [2])


def test_a_control_chart_warns_of_a_drift_and_seldom_of_noise():
    noise = np.random.default_rng(0).normal(8, 0.1, (200, 200))
    assert sum(bool(control_chart(each).warning) for each in noise) <= 6
    drift = np.concatenate([np.zeros(170), np.linspace(0, 0.4, 30)])
    assert sum("above" in control_chart(each + drift).warning for each in noise) >= 190
    assert control_chart([8.0] * 19) is None
    assert not control_chart([0.1] * 40).signals
