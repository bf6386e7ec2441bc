"""The figure of `weld listen`: a spectrogram under its findings, and the features in time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import FigureBase

from weld_monitor.core.spectrogram import spectrogram_image
from weld_monitor.senses.sound.findings import ARC, SENSOR_FAULT, Stretch
from weld_monitor.senses.sound.listening import Heard
from weld_monitor.senses.sound.spectrum import MEL_BANDS, mel_edges_hz

HEIGHT_INCHES = 6.0
_COLOURS = {ARC: "tab:green", SENSOR_FAULT: "tab:orange"}
_TICKS_HZ = (250, 500, 1000, 2000, 4000, 7000)


def draw(figure: FigureBase, panel: tuple[Sequence[Heard], Sequence[Stretch]]) -> None:
    windows, found = panel
    heard = [sound for _, sound in windows]
    times_s = [sound.end_s for sound in heard]
    heights = [0.7, 2.5, 1, 1]
    if any(np.isfinite(sound.anomaly_score) for sound in heard):
        heights.append(1)
    strip, bands, levels, rates, *scores = figure.subplots(
        len(heights), sharex=True, height_ratios=heights
    )
    names = list(dict.fromkeys([ARC, *(stretch.finding for stretch in found)]))
    for row, name in enumerate(names):
        bars = [(s.start_s, s.end_s - s.start_s) for s in found if s.finding == name]
        strip.broken_barh(bars, (row - 0.4, 0.8), color=_COLOURS.get(name, "tab:red"))
    strip.set_yticks(range(len(names)), names, parse_math=False)
    strip.set_ylim(-0.5, len(names) - 0.5)

    pixels = spectrogram_image([sound.mel_db for sound in heard], 2000)[..., ::-1]
    bands.imshow(pixels, aspect="auto", extent=(0, times_s[-1], -0.5, MEL_BANDS - 0.5))
    places = np.interp(_TICKS_HZ, mel_edges_hz()[1:-1], np.arange(MEL_BANDS))
    bands.set_yticks(places, map(str, _TICKS_HZ))
    bands.set_ylabel("Hz")

    for axes, unit, lines in (
        (levels, "dB", {"level_db": "level", "hnr_db": "HNR"}),
        (rates, "Hz", {"short_circuit_hz": "short circuits", "f0_hz": "F0"}),
        *((axes, "", {"anomaly_score": "anomaly score"}) for axes in scores),
    ):
        for field, name in lines.items():
            style = "." if field == "f0_hz" else "-"
            axes.plot(times_s, [getattr(s, field) for s in heard], style, label=name, lw=1, ms=2)
        axes.set_ylabel(unit)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for axes in scores:
        axes.axhline(1, color="tab:red", lw=0.8)
    (scores[0] if scores else rates).set_xlabel("s")
