import pytest
from app.toy_sense import GLOW

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.registry import KINDS
from weld_monitor.records.record import read_record

OTHERS_OFF = "vision: {enabled: false}\nelectrical: {enabled: false}\n"


@pytest.fixture
def bags(weld, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "glow", GLOW)  # the one line of the registry
    # Worker processes would not know the new kind.
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0})
    for seed in "123":
        options = "--seed", seed, "--seconds", 3, "--sensors", "camera,cell"
        assert weld("simulate", "good", "-o", tmp_path / "good" / seed, *options).code == 0
    return tmp_path / "good"


def test_a_new_kind_is_taught_replayed_and_recorded(weld, bags, tmp_path):
    start, job, out = (tmp_path / name for name in ("start.yaml", "job.yaml", "out"))
    start.write_text(f"glow:\n{OTHERS_OFF}")
    rows = weld("teach", bags, "--recipe", start, "-o", job, "--json").rows
    assert [row["result"] for row in rows] == ["ok"] * 3
    level = load_recipe(job).glow.min_level
    assert level > 5
    assert "A darker frame" in job.read_text()

    job.write_text(job.read_text().replace(str(level), "250"))
    (row,) = weld("replay", bags / "1", "--recipe", job, "-o", out, "--json").rows
    assert (row["result"], row["findings"]) == ("not_ok", ["dim_arc"])
    (record,) = out.rglob("record.json")
    assert read_record(record.parent).findings[0].senses == ("glow",)
    assert "<h2>Glow</h2>" in record.with_name("report.html").read_text()
    assert row["dropped"] > 0, "its pictures fail, which must cost nothing else"


def test_each_kind_is_listed_under_its_own_name():
    for kind, spec in KINDS.items():
        assert spec.settings.model_fields["kind"].default == kind
