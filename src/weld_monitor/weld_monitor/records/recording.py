"""Records each weld's raw messages as a bag, from a little before its arc."""

import errno
import math
import shutil
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from weld_monitor.bags.reader import METADATA_FILE, RECORDED_NAMESPACE
from weld_monitor.bags.writer import BagWriter
from weld_monitor.messages.cdr import Buffer
from weld_monitor.records.record import make_new_folder, recorded_bags
from weld_monitor.records.settings import RecordSettings
from weld_monitor.records.worker import Warnings, Worker

# Each is about two seconds of raw 1.3 MP frames at 50 fps.
PRE_ROLL_LIMIT_BYTES = 128 * 2**20
QUEUE_LIMIT_BYTES = 128 * 2**20
# So that a replay too sees the weld end.
POST_ROLL_S = 0.25
_BATCH_BYTES, _BATCH_S = 2**19, 0.1
_RECORD_OVERHEAD_BYTES = 64  # of a message in an MCAP file, with its index entry
# Kept back for a file's schemas and summary.
_END_BYTES, _END_SHARE = 2**16, 0.01

Entry = tuple[float, str, str, Buffer]  # arrival time, topic, type, data


@dataclass
class WeldBag:
    """What became of one weld's bag."""

    name: str
    epoch_ns: int  # the wall clock at arrival time zero
    folder: Path | None = None
    dropped: int = 0
    trouble: str = ""
    tried: threading.Event = field(default_factory=threading.Event)  # to make its folder

    def gaps(self) -> list[str]:
        gaps = [self.trouble] if self.trouble else []
        if self.dropped:
            gaps.append(f"the bag lacks {self.dropped} messages: the disk was too slow")
        return gaps


class _BagFolder:
    """The folder of bags, and the one being written. Only the worker's thread uses it."""

    def __init__(self, folder: Path, settings: RecordSettings, warnings: Warnings) -> None:
        self._folder, self._settings, self._warnings = folder, settings, warnings
        self._sizes: dict[Path, int] = {}  # of the finished bags' files
        self._writer: BagWriter | None = None
        self._bag: WeldBag | None = None
        self._stored_bytes = self.used_bytes = 0
        self._full_at_bytes = math.inf

    def _list_bags(self) -> None:
        """Users move bags away to make room."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._sizes = {
            file: self._sizes.get(file) or file.stat().st_size
            for file in recorded_bags(self._folder)
        }
        self._stored_bytes = sum(self._sizes.values())

    def _delete_oldest(self) -> None:
        oldest = next(iter(self._sizes))
        self._stored_bytes -= self._sizes.pop(oldest)
        for file in (oldest, oldest.with_name(METADATA_FILE)):
            file.unlink(missing_ok=True)
        with suppress(OSError):  # it stays if the user has put labels there
            oldest.parent.rmdir()

    def _make_room(self, size_bytes: int) -> None:
        settings = self._settings
        current_bytes = self._writer.size_bytes if self._writer else 0
        allowed_bytes = (
            settings.quota_gb * 1e9 - (current_bytes + size_bytes) * (1 + _END_SHARE) - _END_BYTES
        )
        while settings.delete_oldest and self._stored_bytes > allowed_bytes >= 0:
            self._delete_oldest()
        self.used_bytes = self._stored_bytes + current_bytes
        # Once one bag has been cut, the little room that is left would hold only the start of each.
        if self._stored_bytes > allowed_bytes or self._stored_bytes >= self._full_at_bytes:
            if not settings.delete_oldest:
                self._full_at_bytes = self.used_bytes or math.inf
            remedy = "move bags away, or set records.quota_gb or records.delete_oldest"
            raise OSError(
                errno.EDQUOT, f"the quota of {settings.quota_gb:g} GB is used up; {remedy}"
            )
        self._full_at_bytes = math.inf
        if shutil.disk_usage(self._folder).free - size_bytes < settings.min_free_gb * 1e9:
            raise OSError(errno.ENOSPC, f"under {settings.min_free_gb:g} GB is free; make room")

    def write(self, bag: WeldBag, entries: list[Entry], size_bytes: int) -> None:
        if bag.trouble:
            return
        try:
            if bag is not self._bag:
                self.close()
                self._bag = bag
                self._list_bags()
            self._make_room(size_bytes)
            if self._writer is None:
                bag.folder = make_new_folder(self._folder / bag.name)
                self._writer = BagWriter(bag.folder)
            for now_s, topic, type_name, data in entries:
                time_ns = bag.epoch_ns + round(now_s * 1e9)
                self._writer.write(RECORDED_NAMESPACE + topic, type_name, time_ns, data)
            self._writer.flush()
        except OSError as error:
            what = "the bag is cut short" if bag.folder else "no bag was recorded"
            bag.trouble = f"{what}: {error.strerror}"
            self._warnings.add(f"recording of bags has stopped: {error.strerror}")
            with suppress(OSError):
                self.close()
        finally:
            bag.tried.set()

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()


class Recording:
    """Holds messages by reference, and hands them to its own thread in batches."""

    def __init__(
        self, folder: Path, settings: RecordSettings, warnings: Warnings, synchronous: bool
    ) -> None:
        self._settings, self._warnings = settings, warnings
        self._bag_folder = _BagFolder(folder, settings, warnings)
        self._worker = Worker("bags", QUEUE_LIMIT_BYTES, warnings, synchronous)
        self._recent: deque[Entry] = deque()
        self._recent_bytes = 0
        self._batch: list[Entry] = []
        self._batch_bytes = 0
        self._bag: WeldBag | None = None
        self._ends_s: float | None = None
        self.dropped = 0

    @property
    def used_bytes(self) -> int:
        return self._bag_folder.used_bytes

    def add(self, topic: str, type_name: str, data: Buffer, now_s: float) -> None:
        entry = (now_s, topic, type_name, data)
        if self._ends_s is not None and now_s > self._ends_s:
            self._stop()
        if self._bag:
            self._append(entry)
        recent = self._recent
        recent.append(entry)
        self._recent_bytes += len(data)
        since_s = now_s - self._settings.pre_roll_s
        while recent and (recent[0][0] < since_s or self._recent_bytes > PRE_ROLL_LIMIT_BYTES):
            self._recent_bytes -= len(recent.popleft()[3])

    def _append(self, entry: Entry) -> None:
        self._batch.append(entry)
        self._batch_bytes += len(entry[3]) + _RECORD_OVERHEAD_BYTES
        if self._batch_bytes >= _BATCH_BYTES or entry[0] - self._batch[0][0] >= _BATCH_S:
            self._hand_over()

    def _hand_over(self) -> None:
        bag, batch, size_bytes = self._bag, self._batch, self._batch_bytes
        self._batch, self._batch_bytes = [], 0
        if not (bag and batch) or bag.trouble:
            return
        job = partial(self._bag_folder.write, bag, batch, size_bytes)
        if not self._worker.submit(job, size_bytes):
            bag.dropped += len(batch)
            self.dropped += len(batch)
            self._warnings.add("bags are losing messages: the disk is too slow")

    def start(self, name: str, epoch_ns: int, not_before_s: float) -> WeldBag:
        """The pre-roll leaves out what came before `not_before_s`: the previous weld's arc."""
        self._stop()
        bag = self._bag = WeldBag(name, epoch_ns)
        self._batch = [entry for entry in self._recent if entry[0] > not_before_s]
        self._batch_bytes = sum(len(entry[3]) + _RECORD_OVERHEAD_BYTES for entry in self._batch)
        self._hand_over()
        return bag

    def finish(self, now_s: float) -> None:
        self._hand_over()
        self._ends_s = now_s + POST_ROLL_S

    def _stop(self) -> None:
        if self._bag:
            self._hand_over()
            self._worker.submit(self._bag_folder.close, essential=True)
        self._bag = self._ends_s = None

    def close(self) -> None:
        self._stop()
        self._worker.close()
