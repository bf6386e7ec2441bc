"""Plays the files of a scan after those of its weld, with the signal that a cell would give."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.track import END_SLACK_S, Drop, Timed, Track
from weld_monitor.samples import CellState

# The format of a cell's stream that has nothing else, in a folder with no log.
SCAN_SIGNAL = "scan signal"
_PERIOD_S = 0.02
# Longer than the slack within which files count as ending together.
_PAUSE_S = 1.5 * END_SLACK_S


def with_scans(weld: Sequence[Track], end_s: float, scans: Sequence[Track]) -> list[Track]:
    """The weld's tracks end at `end_s`, and the signal is on from then to the scans' end."""
    scans = [replace(scan, offset_s=end_s + _PAUSE_S) for scan in scans]
    last_s = max(scan.offset_s + scan.length_s() for scan in scans)
    if not any(track.stream.sample_type is CellState for track in weld):
        stream = Stream("cell", SCAN_SIGNAL, CellState, files=scans[0].stream.files)
        weld = [*weld, Track(stream, lambda _: iter(()), lambda: 0.0, end_s)]
    return [*(_followed_by_scan(track, end_s, last_s) for track in weld), *scans]


def _followed_by_scan(track: Track, end_s: float, last_s: float) -> Track:
    end_s, last_s = end_s - track.offset_s, last_s - track.offset_s
    is_cell = track.stream.sample_type is CellState

    def samples(drop: Drop) -> Timed:
        yield from takewhile(lambda timed: timed[0] <= end_s + 1e-6, track.samples(drop))
        if is_cell:
            for time_s in np.arange(end_s + _PERIOD_S, last_s, _PERIOD_S).tolist():
                yield time_s, CellState(scan=True)

    return replace(track, samples=samples, length_s=(lambda: last_s) if is_cell else track.length_s)
