"""Plays the files of a scan after those of its weld, with the signal that a cell would give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.file_kinds import FileKind
from weld_monitor.recordings.folders import Members
from weld_monitor.recordings.media_tracks import video_track
from weld_monitor.recordings.profile_track import ProfileTable
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.track import END_SLACK_S, Drop, Timed, Track
from weld_monitor.samples import CellState

# The format of a cell's stream that has nothing else, in a folder with no log.
SCAN_SIGNAL = "scan signal"
_PERIOD_S = 0.02
# Longer than the slack within which files count as ending together.
_PAUSE_S = 1.5 * END_SLACK_S
# At which a scan is played whose profiles have their places.
_PLACED_MM_S = 20.0


def with_scans(
    weld: Sequence[Track], end_s: float, files: Members, described: Mapping[Path, FileSettings]
) -> list[Track]:
    """The weld's tracks end at `end_s`, and the signal is on from then to the scans' end."""
    scans, speed_mm_s = _scans(files, described, end_s)
    scans = [replace(scan, offset_s=end_s + _PAUSE_S) for scan in scans]
    last_s = max(scan.offset_s + scan.length_s() for scan in scans)
    if not any(track.stream.sample_type is CellState for track in weld):
        stream = Stream("cell", SCAN_SIGNAL, CellState, files=scans[0].stream.files)
        weld = [*weld, Track(stream, lambda _: iter(()), lambda: 0.0, end_s)]
    scanning = CellState(scan=True, travel_speed_mm_s=speed_mm_s)
    return [*(_followed_by_scan(track, end_s, last_s, scanning) for track in weld), *scans]


def _scans(
    files: Members, described: Mapping[Path, FileSettings], weld_s: float
) -> tuple[list[Track], float]:
    """With their speed, or NaN. One with no times or places lasts as long as its weld."""
    videos, tables = [], []
    for path, kind in files.items():
        if kind == FileKind.VIDEO:  # of a laser line
            videos.append(video_track(path, described[path]))
        elif kind == FileKind.PROFILES:
            tables.append(ProfileTable(path, described[path]))
        else:
            raise InputError(
                f"{path} is marked as a scan: mark only profiles or a laser line's video"
            )
    speed_mm_s = math.nan
    if not videos and all(table.has_places() for table in tables):
        speed_mm_s = _PLACED_MM_S
        for table in tables:
            table.pass_at(speed_mm_s)
    return [*videos, *(table.track(lambda: weld_s) for table in tables)], speed_mm_s


def _followed_by_scan(track: Track, end_s: float, last_s: float, scanning: CellState) -> Track:
    end_s, last_s = end_s - track.offset_s, last_s - track.offset_s
    is_cell = track.stream.sample_type is CellState

    def samples(drop: Drop) -> Timed:
        yield from takewhile(lambda timed: timed[0] <= end_s + 1e-6, track.samples(drop))
        if is_cell:
            for time_s in np.arange(end_s + _PERIOD_S, last_s, _PERIOD_S).tolist():
                yield time_s, scanning

    return replace(track, samples=samples, length_s=(lambda: last_s) if is_cell else track.length_s)
