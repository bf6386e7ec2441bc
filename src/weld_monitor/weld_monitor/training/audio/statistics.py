"""The paper's tests of whether F0 and HNR differ between classes, on one median for each weld."""

import math
import warnings
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from weld_monitor.training.audio.examples import LEAST_WELDS, Examples

_ALPHA = 0.05
Rows = list[dict[str, Any]]


def pitch_tables(examples: Examples) -> dict[str, Rows]:
    by_class: Rows = []
    overall: Rows = []
    pairs: Rows = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # constant or empty groups give NaN, shown as a dash
        for column, measure in enumerate(("F0 (Hz)", "HNR (dB)")):
            groups = _groups(examples, examples.pitches[:, column])
            normality = {name: _normality(values) for name, values in groups.items()}
            by_class += [
                {
                    "Measure": measure,
                    "Class": name,
                    "Welds": len(values),
                    "Median": f"{np.median(values):.1f}",
                    "Anderson–Darling p": _shown(normality[name]),
                }
                for name, values in groups.items()
            ]
            if len(groups) > 1 and np.ptp(np.concatenate(list(groups.values()))):
                overall.append({"Measure": measure, **_overall(groups, normality)})
                pairs += [{"Measure": measure, **row} for row in _pairs(groups)]
    tables = {
        "F0 and HNR by class": by_class,
        "Do F0 and HNR differ between classes?": overall,
        "Pairs of classes (Mann–Whitney, Bonferroni-corrected)": pairs,
    }
    return {title: rows for title, rows in tables.items() if rows}


def _groups(examples: Examples, values: np.ndarray) -> dict[str, np.ndarray]:
    groups = {}
    for label, name in enumerate(examples.classes):
        own = (examples.labels == label) & np.isfinite(values)
        runs, measured = examples.runs[own], values[own]
        groups[name] = np.array([np.median(measured[runs == run]) for run in np.unique(runs)])
    return {name: medians for name, medians in groups.items() if len(medians) >= LEAST_WELDS}


def _normality(values: np.ndarray) -> float:
    if not np.ptp(values):
        return math.nan
    return stats.goodness_of_fit(
        stats.norm, values, statistic="ad", n_mc_samples=999, random_state=0
    ).pvalue


def _overall(groups: dict[str, np.ndarray], normality: dict[str, float]) -> dict[str, str]:
    tests = {"Levene": stats.levene, "ANOVA": stats.f_oneway, "Kruskal–Wallis": stats.kruskal}
    p = {name: test(*groups.values()).pvalue for name, test in tests.items()}
    parametric = all(value > _ALPHA for value in (p["Levene"], *normality.values()))
    deciding = "ANOVA" if parametric else "Kruskal–Wallis"
    verdict = f"{'yes' if p[deciding] < _ALPHA else 'no'}, by {deciding}"
    return {f"{name} p": _shown(value) for name, value in p.items()} | {"Differ at 5%": verdict}


def _pairs(groups: dict[str, np.ndarray]) -> Rows:
    pairs = list(combinations(groups, 2))
    return [
        {
            "Classes": f"{one}, {other}",
            "p": _shown(min(stats.mannwhitneyu(groups[one], groups[other]).pvalue * len(pairs), 1)),
        }
        for one, other in pairs
    ]


def _shown(p: float) -> str:
    return f"{p:.2g}" if math.isfinite(p) else "–"
