"""The plain files of one weld as a recording."""

import heapq
import logging
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.description import FileSettings, read_description
from weld_monitor.recordings.file_kinds import FileKind, file_kind
from weld_monitor.recordings.folders import Listing, Members
from weld_monitor.recordings.logs import USUAL_COLUMNS, ColumnChoices
from weld_monitor.recordings.recording import Stream, TimedSample
from weld_monitor.recordings.scan_tracks import with_scans
from weld_monitor.recordings.track import END_SLACK_S, Track
from weld_monitor.recordings.weld_tracks import WeldTracks
from weld_monitor.samples import Header, Sound

# Fewer pictures than this beside other files are photos or plots, not a camera's frames.
_FEWEST_LOOSE_IMAGES = 3
_LAST_SAMPLE_SLACK_S = 0.2
_log = logging.getLogger(__name__)


class FileRecording:
    """Times count from the start of the file that began first."""

    def __init__(
        self,
        path: Path,
        members: Members,
        described: Mapping[Path, FileSettings],
        columns: ColumnChoices = USUAL_COLUMNS,
    ) -> None:
        self.path = path
        scans = [path for path in members if path in described and described[path].scan]
        found = WeldTracks({p: members[p] for p in members if p not in scans}, described, columns)
        self.logs = [file.log for file in found.logs]
        if not found.tracks:
            notes = [stream.note for stream in found.unread]
            raise InputError(notes[0] if notes else f"{path} has no file to read: add the weld's")
        tracks = found.tracks
        if scans:
            end_s = min(_common_end_s(tracks), max(map(_end_s, tracks)))
            tracks = with_scans(tracks, end_s, {p: members[p] for p in scans}, described)
        streams = _named_apart([*(track.stream for track in tracks), *found.unread])
        self.streams: Mapping[str, Stream] = {stream.name: stream for stream in streams}
        first_s = min(track.offset_s for track in tracks)
        self._tracks = {
            stream.name: replace(track, stream=stream, offset_s=track.offset_s - first_s)
            for track, stream in zip(tracks, streams, strict=False)
        }
        self.start_ns = min(file.stat().st_mtime_ns for file in members)
        self.holds_whole_weld = not any(track.damage for track in found.tracks)
        self.dropped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}
        for stream in found.unread:
            _log.warning("%s", printable(f"leaving out {stream.files[0].name}: {stream.note}"))

    @classmethod
    def of_folder(cls, listing: Listing, columns: ColumnChoices = USUAL_COLUMNS) -> "FileRecording":
        members = listing.members | dict.fromkeys(listing.unknown_tables, FileKind.UNKNOWN_TABLE)
        has_camera = {FileKind.VIDEO, FileKind.IMAGES} & set(members.values())
        fewest = _FEWEST_LOOSE_IMAGES if listing.members else 1
        if not has_camera and len(listing.images) >= fewest:
            members[listing.folder] = FileKind.IMAGES
        described = read_description(listing.description) if listing.description else {}
        for path, settings in described.items():
            if settings.ignore:
                members.pop(path, None)
            elif path not in members:
                kind = FileKind.IMAGES if path.is_dir() else file_kind(path)
                members[path] = kind or FileKind.UNKNOWN_TABLE
        return cls(listing.folder, members, described, columns)

    def assumed(self, stream: str) -> str:
        return self._tracks[stream].assumed() if stream in self._tracks else ""

    def read(self, streams: Collection[str]) -> Iterator[TimedSample]:
        self.dropped.clear()
        self.reasons.clear()
        tracks = [track for name, track in self._tracks.items() if name in streams]
        end_s = _common_end_s(tracks)
        timed = (self._samples(track, end_s) for track in tracks)
        is_empty = True
        for sample in heapq.merge(*timed, key=attrgetter("time_s")):
            is_empty = False
            yield sample
        if is_empty and self.reasons:
            raise InputError(next(iter(self.reasons.values())))

    def _samples(self, track: Track, end_s: float) -> Iterator[TimedSample]:
        name, time_s = track.stream.name, track.offset_s
        if track.damage:
            self._drop(name, track.damage)
        try:
            for own_s, sample in track.samples(partial(self._drop, name)):
                time_s = max(time_s, track.offset_s + own_s)
                if time_s > end_s + 1e-6:
                    return
                # Sound is stamped with the time of its first sample.
                began_s = time_s
                if isinstance(sample, Sound):
                    began_s -= len(sample.samples) / sample.rate_hz
                header = Header(self.start_ns + round(began_s * 1e9), sample.header.frame_id)
                yield TimedSample(time_s, name, replace(sample, header=header))
            if name in self.reasons and time_s < _end_s(track) - _LAST_SAMPLE_SLACK_S:
                self.holds_whole_weld = False
        except (InputError, OSError) as error:
            self._drop(name, str(error))
            self.holds_whole_weld = False

    def _drop(self, stream: str, reason: str) -> None:
        self.dropped[stream] += 1
        if stream not in self.reasons:
            self.reasons[stream] = reason
            _log.warning("%s", printable(reason))


def _end_s(track: Track) -> float:
    try:
        return track.offset_s + track.length_s()
    except (InputError, OSError):
        return 0.0  # reading it reports that


def _common_end_s(tracks: list[Track]) -> float:
    """Recorders are not stopped at the same instant. One that stopped long before was lost."""
    if len(tracks) < 2:
        return math.inf
    ends_s = [_end_s(track) for track in tracks]
    return min(end_s for end_s in ends_s if end_s >= max(ends_s) - END_SLACK_S)


def _named_apart(streams: list[Stream]) -> list[Stream]:
    """Files that share a stem go by their full names."""
    counts = Counter(stream.name for stream in streams)
    named: dict[str, Stream] = {}
    for stream in streams:
        name = stream.name if counts[stream.name] == 1 else stream.files[0].name
        if name in named:
            name = f"{stream.files[0]} ({stream.format})"
        named[name] = replace(stream, name=name)
        if stream.part_of:  # it follows the stream that it goes with
            named[name] = replace(named[name], part_of=list(named)[-2])
    return list(named.values())
