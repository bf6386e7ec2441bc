import math

import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.labels import Span, read_spans, samples_in_spans


def test_bags_lie_relative_to_the_file(tmp_path):
    (tmp_path / "a").mkdir()
    text = "Bag;Label;Start [ms];End\na;Burn-Through;500;2,5\na;LackOfFusion;;\n"
    (tmp_path / "spans.csv").write_text(text)
    assert read_spans(tmp_path / "spans.csv") == [
        Span(tmp_path / "a", "burn_through", 0.5, 2.5),
        Span(tmp_path / "a", "lack_of_fusion", 0, math.inf),
    ]


def test_a_bag_folder_labels_itself(tmp_path):
    (tmp_path / "labels.csv").write_text("label\ngood\n")
    assert read_spans(tmp_path) == [Span(tmp_path, "good")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("gone,good,0,1", "no bag at"),
        (".,,0,1", "no label"),
        (".,good,2,1", "from 2 to 1"),
        (".,good,0,1\n,good,1,2", "row 2 names no bag"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"bag,label,start_s,end_s\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_spans(tmp_path)


def test_only_samples_inside_spans_come(tmp_path, monkeypatch):
    samples = [(float(second), second) for second in range(9)]
    monkeypatch.setattr("weld_monitor.bags.samples.read_samples", lambda *_: iter(samples))
    spans = [Span(tmp_path, "good", 1, 3), Span(tmp_path, "gap", 5, 6)]
    found = [(span.label, sample) for span, _, sample in samples_in_spans(spans, (int,))]
    assert found == [("good", 1), ("good", 2), ("gap", 5)]
