"""Keeps a few seconds of picture and sound around each finding, whether or not bags are on."""

import errno
import gc
import importlib
import math
import re
import shutil
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core import paths
from weld_monitor.core.decisions import Finding
from weld_monitor.core.topics import Topic
from weld_monitor.records.record import CLIPS_FOLDER, Record
from weld_monitor.records.settings import RecordSettings
from weld_monitor.records.store import WeldFolder
from weld_monitor.records.worker import Warnings, Worker
from weld_monitor.samples import Frame, Sound

BEFORE_S, AFTER_S = 2.0, 1.0
CLIPS_A_WELD = 3  # besides that of its stop
_FRAME_S = 0.09
_SIDE_PX = 640
# The encoder rests after each frame. In one burst, it would take a core from the senses.
_REST_S = 0.02
_MAX_CHUNKS = 10_000
_QUEUE_LIMIT_BYTES = 64 * 2**20
_OWN_FILE = re.compile(r"\d{8}T\d{6}Z_weld\d+.*_finding\d+\.webm")


def _file_name(folder: Path, finding: int) -> str:
    return f"{folder.name}_finding{finding}.webm"


def clips_of(folder: Path, record: Record) -> dict[int, Path]:
    """By the number of their finding, from 1. A live record lies two folders down."""
    clips = folder.parent.parent / CLIPS_FOLDER
    numbers = range(1, len(record.findings) + 1)
    files = {number: clips / _file_name(folder, number) for number in numbers}
    return {number: file for number, file in files.items() if file.is_file()}


@dataclass(frozen=True)
class _Wanted:
    weld: WeldFolder
    finding: int
    found_s: float
    camera: Topic | None
    microphone: Topic | None


class Clips:
    """Call it from one thread. It encodes on another."""

    def __init__(self, root: Path, settings: RecordSettings, warnings: Warnings) -> None:
        self._folder, self._settings, self._warnings = root / CLIPS_FOLDER, settings, warnings
        self._recent: dict[Topic | None, deque[tuple[float, Any]]] = defaultdict(
            lambda: deque(maxlen=_MAX_CHUNKS)
        )
        self._wanted: deque[_Wanted] = deque()
        self._last: _Wanted | None = None
        self._count, self._has_stop = 0, False  # of the last one's weld
        self._sizes: dict[Path, int] = {}  # oldest first
        self._closing = threading.Event()
        self._worker = Worker("clips", _QUEUE_LIMIT_BYTES, warnings, synchronous=False)
        # The encoders load now, since an import in mid-weld would hold up the senses.
        importlib.import_module("weld_monitor.records.clip_file")

    @property
    def is_waiting(self) -> bool:
        return bool(self._wanted)

    def add(self, topic: Topic, sample: Frame | Sound, now_s: float) -> None:
        recent = self._recent[topic]
        if isinstance(sample, Sound):
            recent.append((now_s, sample))
        elif not recent or now_s - recent[-1][0] >= _FRAME_S:
            recent.append((now_s, _small(sample.pixels)))
        while recent[0][0] < now_s - BEFORE_S - AFTER_S:
            recent.popleft()

    def want(self, weld: WeldFolder, number: int, finding: Finding, now_s: float) -> None:
        """A finding that comes during another's clip is seen in that."""
        last = self._last if self._last and self._last.weld is weld else None
        if last is None:
            self._count, self._has_stop = 0, False
        is_first_stop = finding.reaction == "stop" and not self._has_stop
        is_covered = last is not None and now_s - last.found_s < AFTER_S
        if not is_first_stop and (is_covered or self._count >= CLIPS_A_WELD):
            return
        self._has_stop |= is_first_stop
        by_name = sorted(weld.plan.senses.items(), key=lambda item: item[0] not in finding.senses)
        sources = [sense.clip_source for _, sense in by_name if sense.clip_source]
        camera, microphone = (
            next((topic for topic in sources if topic.carries is kind), None)
            for kind in (Frame, Sound)
        )
        self._last, self._count = _Wanted(weld, number, now_s, camera, microphone), self._count + 1
        self._wanted.append(self._last)

    def tick(self, now_s: float) -> None:
        while self._wanted and now_s >= self._wanted[0].found_s + AFTER_S:
            wanted = self._wanted.popleft()
            frames, heard = (
                [each for each in self._recent[topic] if each[0] >= wanted.found_s - BEFORE_S]
                for topic in (wanted.camera, wanted.microphone)
            )
            sounds = [sound for _, sound in heard if sound.samples.size]
            size = sum(each.nbytes for _, each in frames) + sum(s.samples.nbytes for s in sounds)
            if size and not self._worker.submit(partial(self._write, wanted, frames, sounds), size):
                self._warnings.add("clips are being left out: findings come too fast")

    def close(self) -> None:
        self._closing.set()
        self.tick(math.inf)
        self._worker.close()

    def _write(self, wanted: _Wanted, frames: list[Any], sounds: list[Sound]) -> None:
        from weld_monitor.records.clip_file import webm

        content = webm(frames, sounds, partial(self._closing.wait, _REST_S))
        # PyAV leaves the sound in a cycle, and a steady process seldom collects by itself.
        gc.collect(generation=1)
        self._make_room(len(content))
        path = self._folder / _file_name(wanted.weld.path or wanted.weld.wanted, wanted.finding)
        paths.write_atomically(path, content)
        self._sizes[path] = len(content)

    def _make_room(self, size_bytes: int) -> None:
        settings = self._settings
        allowed_bytes = settings.clips_gb * 1e9 - size_bytes
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._sizes or sum(self._sizes.values()) > allowed_bytes:
            # Users move clips away to make room.
            own = (
                path for path in sorted(self._folder.iterdir()) if _OWN_FILE.fullmatch(path.name)
            )
            self._sizes = {path: self._sizes.get(path) or path.stat().st_size for path in own}
        while settings.delete_oldest and sum(self._sizes.values()) > allowed_bytes >= 0:
            oldest = next(iter(self._sizes))
            oldest.unlink(missing_ok=True)
            del self._sizes[oldest]
        if sum(self._sizes.values()) > allowed_bytes:
            remedy = "move clips away, or set records.clips_gb or records.delete_oldest"
            raise OSError(errno.EDQUOT, f"their {settings.clips_gb:g} GB are used up; {remedy}")
        if shutil.disk_usage(self._folder).free - size_bytes < settings.min_free_gb * 1e9:
            raise OSError(errno.ENOSPC, f"under {settings.min_free_gb:g} GB is free; make room")


def _small(pixels: np.ndarray) -> np.ndarray:
    import cv2

    height, width = pixels.shape[:2]
    factor = math.ceil(max(height, width) / _SIDE_PX)
    size = max(width // factor, 1), max(height // factor, 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST)
