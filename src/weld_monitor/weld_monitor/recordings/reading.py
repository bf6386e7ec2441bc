"""One sensor's samples from any recording, for the commands that look at one sensor."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from weld_monitor.bags.reader import is_bag
from weld_monitor.bags.samples import find_topic
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.images import frame_files, read_frames
from weld_monitor.recordings.opening import find_recordings, open_recording
from weld_monitor.recordings.profiles import Scan, table_scans
from weld_monitor.recordings.recording import Recording
from weld_monitor.samples import REPEATED, CellState, Frame, Profile, Sound, Waveform

SENSOR_NAMES: dict[type | None, str] = {
    Frame: "camera",
    Profile: "profiler",
    Sound: "microphone",
    CellState: "cell",
    Waveform: "waveform",
}
_WORDS = {Frame: "frames", Profile: "profiles", Sound: "sound", CellState: "cell state"}
# Names the stream to read of the recording at a path.
StreamChoice = Callable[[Path], str | None]


def find_stream(recording: Recording, kind: type, name: str | None = None) -> str | None:
    """The stream of that name, else the one named as its sensor, else the only one of its kind."""
    if isinstance(recording, BagRecording):
        return find_topic(recording.bag, kind, name)
    streams = [stream.name for stream in recording.streams.values() if stream.sample_type is kind]
    for wanted in (name, SENSOR_NAMES[kind]):
        if wanted in streams:
            return wanted
    if len(streams) > 1:
        raise InputError(
            f"{recording.path} has several streams of {_WORDS[kind]}: {', '.join(streams)}; "
            f"give the file of one, or call it {SENSOR_NAMES[kind]}"
        )
    return streams[0] if streams else None


def samples_of(
    recording: Recording, kinds: Collection[type], names: Mapping[type, str | None] | None = None
) -> Iterator[tuple[float, Any]]:
    """(seconds, sample), with each still once. A kind that the recording lacks gives none."""
    found = (find_stream(recording, kind, (names or {}).get(kind)) for kind in kinds)
    for time_s, _, sample in recording.read(list(filter(None, found))):
        if not (isinstance(sample, Frame) and sample.header.frame_id == REPEATED):
            yield time_s, sample


def timed_sound(path: Path, topic: str | None = None) -> Iterator[tuple[float, Sound]]:
    """(seconds from the start, chunk). A file's chunks are timed by their first sample."""
    recording, sound = open_recording(path), None
    for time_s, sound in samples_of(recording, [Sound], {Sound: topic}):
        began_s = (sound.header.stamp_ns - recording.start_ns) / 1e9
        yield time_s if isinstance(recording, BagRecording) else began_s, sound
    if sound is None:
        raise _lacks(recording, Sound)


def is_table(path: Path) -> bool:
    return path.is_file() and not is_bag(path)


def read_scans(
    path: Path, topic: str | None = None, pitch_mm: float | None = None
) -> Iterator[Scan]:
    """A lone table keeps its own numbers, positions and z."""
    if is_table(path):
        yield from table_scans(path, pitch_mm)
        return
    recording, cell, count = open_recording(path), CellState(), 0
    for time_s, sample in samples_of(recording, (Profile, CellState), {Profile: topic}):
        if isinstance(sample, CellState):
            cell = sample
            continue
        places_mm = [place_mm for _, place_mm in sample.rows] or [math.nan]
        for line, place_mm in zip(sample.lines(), places_mm, strict=True):
            yield Scan(count, line, time_s, place_mm, cell)
            count += 1
    if not count:
        raise _lacks(recording, Profile)


def camera_frames(path: Path, choose: StreamChoice | None = None) -> Iterator[Frame]:
    """Of a recording, or of each one in a batch in turn."""
    for found in find_recordings([path]):
        names: dict[type, str | None] = {Frame: choose(found) if choose else None}
        yield from (frame for _, frame in samples_of(open_recording(found), [Frame], names))


def footage(path: Path, choose: StreamChoice | None = None) -> dict[Path, Iterator[Frame]]:
    """The frames of each image, video and bag at or under a path, not yet read."""
    if choose and (path.is_dir() or not path.exists() or is_bag(path)):
        found = find_recordings([path])
        if any(len(open_recording(each).streams) > 1 for each in found):
            return {each: camera_frames(each, choose) for each in found}
    if not path.exists():  # files that share a name
        streams = open_recording(path).streams.values()
        return {s.files[0]: read_frames(s.files[0]) for s in streams if s.sample_type is Frame}
    bags = {bag: camera_frames(bag) for bag in find_recordings([path]) if is_bag(bag)}
    if path in bags:
        return bags
    return {file: read_frames(file) for file in frame_files(path, may_be_empty=bool(bags))} | bags


def _lacks(recording: Recording, kind: type) -> InputError:
    cause = next(iter(recording.reasons.values()), "see what it holds with 'weld inspect'")
    return InputError(f"{recording.path} holds no usable {_WORDS[kind]}: {cause}")
