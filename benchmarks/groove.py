"""The groove gauge's errors and speed: on generated joints, and on real ones under $WELD_DATA."""

import os
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test"))

import numpy as np
from made_grooves import KINDS, random_groove

from weld_monitor.cli.output import print_rows
from weld_monitor.recordings.profiles import table_scans
from weld_monitor.samples import Header, Profile
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.settings import BeadSettings

PROFILES = 500


def generated(kind: str, seed: int, knows_thickness: bool = True) -> dict[str, object]:
    rng, errors, spent_s = np.random.default_rng(seed), [], 0.0
    for _ in range(PROFILES):
        groove = random_groove(kind, rng)
        x, z, corners = groove.scan(rng, rng.uniform(-5, 5), reflections=3)
        gauge = GrooveGauge(
            BeadSettings(z_down=False), groove.depth_mm if knows_thickness else None
        )
        start_s = time.process_time()
        found = gauge.measure(Profile(Header(), x, z))
        spent_s += time.process_time() - start_s
        edges = np.subtract((found.left_edge_mm, found.right_edge_mm), corners.real[[0, 3]])
        area = 100 * (found.area_mm2 / groove.area_mm2 - 1)
        errors.append([np.abs(edges).max(), found.gap_mm - groove.gap_mm, area])
    refused = int(np.isnan(errors).any(axis=1).sum())
    worst = np.percentile(np.nan_to_num(np.abs(errors), nan=99), 95, axis=0)
    row = dict(zip(("edges_mm", "gap_mm", "area_percent"), worst, strict=True))
    row["gaps_within_0.05_mm_%"] = 100 * np.mean(np.abs(errors)[:, 1] <= 0.05)
    row["gaps_off_by_0.25_mm_%"] = 100 * np.mean(np.abs(errors)[:, 1] > 0.25)
    name = kind if knows_thickness else f"{kind}, no thickness"
    return {"joint": name, **row, "refused": refused, "cpu_ms": 1000 * spent_s / PROFILES}


def real(folder: Path) -> dict[str, object]:
    labels = np.loadtxt(folder / "v-groove-labels.csv", delimiter=",", skiprows=1)
    gauge = GrooveGauge(BeadSettings(z_down=True))
    found = [gauge.measure(scan.profile) for scan in table_scans(folder / "v-groove.csv")]
    misses = np.abs([(g.left_edge_mm, g.root_mm, g.right_edge_mm) for g in found] - labels)
    return {
        "profiles": len(found),
        "within_30_columns": int((misses <= 30).all(axis=1).sum()),
        "median_misses": np.nanmedian(misses, axis=0).tolist(),
    }


if __name__ == "__main__":
    rows = [generated(kind, seed=1) for kind in KINDS]
    print_rows([*rows, generated("open V", seed=1, knows_thickness=False)], as_json=False)
    if data := os.environ.get("WELD_DATA"):
        print_rows([real(Path(data) / "laser")], as_json=False)
