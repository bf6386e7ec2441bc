"""The figure of `weld electrical`: a log's readings over its arcs and findings."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from weld_monitor.recordings.logs import Log

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

HEIGHT_INCHES = 3.2
_LABELS = {"current_a": "Current (A)", "voltage_v": "Voltage (V)", "wire_feed_m_min": "Wire feed"}


class Span(NamedTuple):
    name: str
    start_s: float
    end_s: float


def draw(figure: "FigureBase", content: tuple[Log, list[Span], list[Span]]) -> None:
    log, arcs, findings = content
    x = log.times_s if log.timed else np.arange(1, len(log.times_s) + 1)
    shown = [name for name in _LABELS if name in log.readings]
    rows = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(rows, shown, strict=True):
        axes.plot(x, log.readings[name], lw=0.9)
        axes.set_ylabel(_LABELS[name], fontsize=8)
        for label, *times_s in arcs:
            span = np.interp(times_s, log.times_s, x)
            axes.axvspan(*span, color="tab:green", alpha=0.15, label=label)
        for label, *times_s in findings:
            span = np.interp(times_s, log.times_s, x)
            axes.axvspan(*span, ymin=0.88, color="tab:red", alpha=0.6, label=label)
    rows[-1].set_xlabel("s" if log.timed else "Row")
    handles, labels = rows[0].get_legend_handles_labels()
    if unique := dict(zip(labels, handles, strict=True)):
        rows[0].legend(unique.values(), unique, loc="upper left", fontsize=8)
