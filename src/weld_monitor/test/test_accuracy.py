"""The quick part of `make accuracy`: one split each for the camera and the current."""

import json
import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "accuracy.py"


def scores(*parts):
    words = [sys.executable, BENCHMARK, "--methods", "today", "--splits", "1", "--json", "--parts"]
    lines = subprocess.run([*words, *parts], check=True, capture_output=True).stdout.splitlines()
    return {row.get("label") or row["measure"]: row for row in map(json.loads, lines)}


def test_a_taught_camera_stops_real_defective_runs(real_data):
    defective = scores("tig_runs")["defective"]
    assert (defective["trials"], defective["missed"]) == (16, 0)


def test_a_taught_current_stops_real_porosity_and_no_good_weld(real_data):
    rows = scores("current_alone", "power")
    assert (rows["good"]["trials"], rows["good"]["false_stops"]) == (8, 0)
    for label, most_s in (("porosity_later", 0.5), ("porosity", 1.5), ("lack_of_penetration", 1.5)):
        assert rows[label]["missed"] == 0
        assert rows[label]["worst_s"] <= most_s
    assert rows["wire_jam"]["ok"] == 0
    assert abs(rows["short_circuit_hz"]["error_percent"]) < 5
    assert abs(rows["power_w"]["error_percent"]) < 0.5
