"""Makes the tracks of one weld from its files, and times those that have no times."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.cell_track import LogFile, best_sources, cell_track
from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.file_kinds import FileKind
from weld_monitor.recordings.folders import Members, images_in
from weld_monitor.recordings.logs import LOG_COLUMNS, ColumnChoices
from weld_monitor.recordings.media_tracks import image_track, sound_track, video_track
from weld_monitor.recordings.profile_track import ProfileTable
from weld_monitor.recordings.recording import Stream
from weld_monitor.recordings.tables import read_titles
from weld_monitor.recordings.track import END_SLACK_S, Track
from weld_monitor.recordings.waveform_track import waveform_track

MERGED_LOGS = "cell"
_log = logging.getLogger(__name__)


class WeldTracks:
    """`unread` has a stream with a note for each file that gave no track."""

    def __init__(
        self, members: Members, described: Mapping[Path, FileSettings], columns: ColumnChoices
    ) -> None:
        self.tracks: list[Track] = []
        self.unread: list[Stream] = []
        self._columns = _columns_by_table(members, columns)
        mapped = [path for path, found in self._columns.items() if found.titles]
        self._members = {**members, **dict.fromkeys(mapped, FileKind.LOG)}
        self._settings = defaultdict(FileSettings, described)
        self.logs: list[LogFile] = []
        self._tables = {p: ProfileTable(p, self._settings[p]) for p in self._of(FileKind.PROFILES)}
        self._add_media()
        self._read_logs()
        self._add_images([p for p in self._of(FileKind.IMAGES) if self._settings[p].rate_hz])
        self._ends_s = {t.stream.files[0]: t.offset_s + t.length_s() for t in self.tracks}
        self._ends_s |= {f.path: f.settings.offset_s + f.length_s for f in self.logs if f.log.timed}
        self._warn_of_early_ends()
        self._weld_end_s = cache(self._end_of_timed_files_s)
        self._add_cells()
        self._add_images([p for p in self._of(FileKind.IMAGES) if not self._settings[p].rate_hz])
        for path, table in self._tables.items():
            self.tracks.append(table.track(partial(self._length_s, path)))

    def _of(self, *kinds: FileKind) -> list[Path]:
        return [path for path, kind in self._members.items() if kind in kinds]

    def _note(self, path: Path, note: str) -> None:
        name = self._settings[path].name or path.stem
        self.unread.append(Stream(name, self._members[path].value, None, note, (path,)))

    @contextmanager
    def _noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self._note(path, str(error))

    def _add_media(self) -> None:
        for path in self._of(FileKind.VIDEO):
            with self._noting_faults(path):
                self.tracks.append(video_track(path, self._settings[path]))
        videos = list(self.tracks)
        for path in self._of(FileKind.SOUND):
            with self._noting_faults(path):
                self.tracks.append(sound_track(path, self._settings[path]))
        if not self._of(FileKind.SOUND):
            self.tracks += islice(self._sound_of(videos), 1)

    def _sound_of(self, videos: list[Track]) -> Iterator[Track]:
        for video in videos:
            (path,) = video.stream.files
            settings = self._settings[path]
            if settings.rate_hz:  # the sound would no longer keep pace with it
                continue
            try:
                track = sound_track(path, settings, of_video=True)
            except InputError:
                continue
            name = f"{video.stream.name}_sound"
            yield replace(track, stream=replace(track.stream, name=name, format="sound track"))

    def _read_logs(self) -> None:
        # Reading an unknown table as a log says which columns it lacks.
        for path in self._of(FileKind.LOG, FileKind.UNKNOWN_TABLE):
            with self._noting_faults(path):
                self.logs.append(LogFile.read(path, self._settings[path], self._columns[path]))

    def _warn_of_early_ends(self) -> None:
        last_s = max(self._ends_s.values(), default=0.0)
        for path, end_s in self._ends_s.items():
            if end_s < last_s - END_SLACK_S:
                _log.warning(
                    "%s ends at %.1f s, and the other files of its weld at %.1f s: "
                    "if it is of another weld, move it to a folder of its own",
                    printable(str(path)), end_s, last_s,
                )  # fmt: skip

    def _end_of_timed_files_s(self) -> float | None:
        if self._ends_s:
            return max(self._ends_s.values())
        for path, table in self._tables.items():
            with suppress(InputError, OSError):  # reading its track reports that
                if length_s := table.own_length_s():
                    return self._settings[path].offset_s + length_s
        return max((f.settings.offset_s + f.length_s for f in self.logs), default=None)

    def _length_s(self, path: Path) -> float | None:
        """How long a file with no times lasts, if it ends with the others."""
        end_s, offset_s = self._weld_end_s(), self._settings[path].offset_s
        return end_s - offset_s if end_s is not None and end_s > offset_s else None

    def _add_images(self, paths: list[Path]) -> None:
        for path in paths:
            with self._noting_faults(path):
                images = images_in(path) if path.is_dir() else [path]
                settings = self._settings[path]
                weld_s = None if settings.rate_hz else self._length_s(path)
                self.tracks.append(image_track(path, images, settings, weld_s))

    def _add_cells(self) -> None:
        cells: dict[str, list[LogFile]] = defaultdict(list)
        for file in self.logs:
            timed = file if file.log.timed else file.spread_over(self._length_s(file.path))
            cells[file.settings.name].append(timed)
        for name, files in cells.items():
            if not name and _look_like_separate_welds(files):
                for file in files:
                    self._add_cell(file.path.stem, best_sources([file]))
                continue
            sources = best_sources(files)
            unnamed = files[0].path.stem if len(files) == 1 else MERGED_LOGS
            track = self._add_cell(name or unnamed, sources)
            for file in files:
                if file.path not in track.stream.files:
                    self._note(file.path, "other logs have its readings at a higher rate")

    def _add_cell(self, name: str, sources: dict[str, LogFile]) -> Track:
        cell = cell_track(name, sources)
        self.tracks.append(cell)
        if waveform := waveform_track(cell, sources):
            self.tracks.append(waveform)
        return cell


def _columns_by_table(members: Members, columns: ColumnChoices) -> dict[Path, ColumnChoices]:
    """Each column that the recipe names must be in one of the tables, if there is any log."""
    logs = [p for p, kind in members.items() if kind in (FileKind.LOG, FileKind.UNKNOWN_TABLE)]
    found = {path: columns.found_in(path) for path in logs}
    for path, kind in members.items():
        # A robot's log has x and z, as a table of profiles has, and more that the recipe names.
        if kind == FileKind.PROFILES and columns.titles:
            own = columns.found_in(path)
            if len(own.titles) > 2 or own.titles.keys() - {"x_mm", "y_mm", "z_mm"}:
                found[path] = own
    for name, title in columns.titles.items():
        if logs and not any(name in each.titles for each in found.values()):
            titles = ", ".join(each for path in found for each in read_titles(path, LOG_COLUMNS))
            place = f"cell.signals: {logs[0]} has no column '{title}'"
            raise InputError(printable(f"{place}: use one of {titles[:400]}"))
    return found


def _look_like_separate_welds(files: list[LogFile]) -> bool:
    """Two logs with the same columns are two welds or two torches, so the user has to choose."""
    columns = [frozenset(file.log.readings) for file in files]
    return len(set(columns)) < len(columns) and not any(file.settings.readings for file in files)
