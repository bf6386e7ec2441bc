import numpy as np
import pytest

from weld_monitor.core import paths
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import load_model

pytest.importorskip("sklearn")
WELDS = paths.MODELS / "waam-s235" / "welds.csv"


def test_the_nine_welds_are_estimated_far_better_than_by_their_mean(weld, tmp_path):
    from weld_monitor.training.geometry import read_sections

    rows = weld("train", "geometry", WELDS, "-o", tmp_path, "--json").rows
    assert len(rows) == 3
    assert all(row[f"{row['chosen']}_error"] < row["mean_error"] / 2 for row in rows)
    sections = read_sections(WELDS)
    areas = open_engine(load_model(tmp_path), batch=9).run(sections.inputs.astype(np.float32))[
        "areas"
    ]
    assert areas == pytest.approx(sections.areas, abs=0.6)
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "correlations.png",
        "response_surfaces.png",
    }
    assert "--force" in weld("train", "geometry", WELDS, "-o", tmp_path).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("w1,haz\n7,20\n8,21\n", "at least 6"),
        ("w1,h2\n7,2\n", "penetration_mm2"),
        ("w1,haz\n7,20\n8,\n", "row 2 has no usable haz_mm2"),
    ],
)
def test_bad_tables(weld, tmp_path, text, cause):
    (tmp_path / "welds.csv").write_text(text)
    outcome = weld("train", "geometry", tmp_path / "welds.csv", "-o", tmp_path / "model")
    assert outcome.code == 2
    assert cause in outcome.err
