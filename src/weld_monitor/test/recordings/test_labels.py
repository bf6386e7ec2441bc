import math

import numpy as np
import pytest
from made_files import write_any, write_table

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.labels import Span, read_spans, samples_in_spans, spans_of
from weld_monitor.recordings.opening import find_recordings
from weld_monitor.samples import CellState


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
        ("gone,good,0,1", "no recording at"),
        (".,,0,1", "no label"),
        (".,good,2,1", "from 2 to 1"),
        (".,good,0,1\n,good,1,2", "row 2 names no bag"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"bag,label,start_s,end_s\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_spans(tmp_path)


def test_only_samples_inside_spans_come(tmp_path):
    write_table(tmp_path / "log.csv", time=np.arange(9) / 50, current=range(9))
    spans = [Span(tmp_path, "good", 0.01, 0.05), Span(tmp_path, "gap", 0.09, 0.11)]
    found = [(span.label, cell.current_a) for span, _, cell in samples_in_spans(spans, [CellState])]
    assert found == [("good", 1), ("good", 2), ("gap", 5)]


def labels_of_batch(folder):
    found = spans_of(find_recordings([folder]), [folder])
    return {path.name: [span.label for span in spans] for path, spans in found.items()}


def test_each_recording_of_a_batch_finds_its_labels(tmp_path):
    for name in [
        "a.csv",
        "b.csv",
        "b.wav",
        "c.csv",
        "c.wav",
        "d.csv",
        "day/e/x.csv",
        "f/x.csv",
        "f/labels.csv",
    ]:
        write_any(tmp_path / name)
    rows = "a.csv,gap", "b,spatter", "c.wav,porosity", "day/e,undercut", "f,gap"
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]))
    assert labels_of_batch(tmp_path) == {
        "a.csv": ["gap"],
        "b": ["spatter"],
        "c": ["porosity"],
        "e": ["undercut"],
        "f": ["good"],
    }


def test_a_label_that_names_no_file_is_for_each_in_its_folder(tmp_path):
    for name in ("a.wav", "b.wav", "labels.csv"):
        write_any(tmp_path / name)
    assert labels_of_batch(tmp_path) == {"a.wav": ["good"], "b.wav": ["good"]}


def test_one_file_of_a_weld_folder_has_the_folder_s_labels(tmp_path):
    for name in ("a.wav", "b.csv", "labels.csv"):
        write_any(tmp_path / name)
    assert labels_of_batch(tmp_path / "a.wav") == {"a.wav": ["good"]}
