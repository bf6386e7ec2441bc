"""The evaluation of one or more classifiers, as one HTML page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core import pages
from weld_monitor.core.paths import write_atomically
from weld_monitor.training.evaluation import curves
from weld_monitor.training.evaluation.scores import Predictions, score

_TEMPLATE = Path(__file__).with_name("page.html")
_CURVE_POINTS = 400


def write_page(
    path: Path,
    title: str,
    predictions: Mapping[str, Predictions],
    notes: Sequence[str] = (),
    tables: Mapping[str, Sequence[Mapping[str, Any]]] | None = None,
) -> None:
    """`tables` are shown after the summary; each row maps titles to values. A float is a share."""
    models = [
        {"name": name, "classes": p.classes, "scores": score(p), "curves": _curves(p)}
        for name, p in predictions.items()
    ]
    page = pages.render(_TEMPLATE, title=title, models=models, notes=notes, tables=tables or {})
    write_atomically(path, page.encode())


def _curves(predictions: Predictions) -> str:
    from matplotlib.figure import Figure

    figure = Figure((10, 3.8))
    roc, calibration = figure.subplots(1, 2)
    figure.subplots_adjust(0.06, 0.13, 0.98, 0.92, wspace=0.2)
    truth, probabilities = np.asarray(predictions.truth), np.nan_to_num(predictions.probabilities)
    lines, names = [], []
    for index, name in enumerate(predictions.classes):
        positive = truth == index
        if positive.any() and not positive.all():
            false_rate, true_rate = curves.roc_curve(positive, probabilities[:, index])
            shown = np.unique(np.linspace(0, len(true_rate) - 1, _CURVE_POINTS).astype(int))
            lines += roc.plot(false_rate[shown], true_rate[shown])
            names.append(name.replace("$", r"\$"))  # or matplotlib would read it as a formula
    roc.legend(lines, names, loc="lower right", fontsize=8, frameon=False)
    roc.set(title="ROC, each class against the rest", xlabel="1 − specificity")
    roc.set_ylabel("Sensitivity")

    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = curves.confidence_bins(confidence)
    members = [bins == number for number in np.unique(bins)]
    calibration.scatter(
        [confidence[m].mean() for m in members],
        [right[m].mean() for m in members],
        [10 + 300 * m.mean() for m in members],
        clip_on=False,
    )
    calibration.set(title="Calibration (area: share of samples)", xlabel="Stated probability")
    calibration.set_ylabel("Share that was right")
    for axes in (roc, calibration):
        axes.plot([0, 1], [0, 1], ":", color="grey", linewidth=1)
        axes.spines[["top", "right"]].set_visible(False)
    return pages.figure_uri(figure)
