"""Notices a sensor that sends old samples again. A live one's noise never repeats."""

from collections import deque

from weld_monitor.samples import REPEATED, Header

# Drivers that hang go round their ring of buffers, which is seldom longer than this.
_REMEMBERED = 64
# The frame_id of a file that the recipe asks to be played round and round.
LOOPED = "looped_file"


class RepeatWatch:
    """The sensor is frozen once `repeats` samples in a row have all been seen before."""

    def __init__(self, repeats: int) -> None:
        self._limit = repeats
        self._seen: deque[int] = deque(maxlen=_REMEMBERED)
        self._repeats = 0

    def is_frozen(self, content: bytes, header: Header = Header()) -> bool:
        if header.frame_id == REPEATED:
            return self._repeats >= self._limit
        while header.frame_id == LOOPED and len(self._seen) > 1:
            self._seen.popleft()
        fingerprint = hash(content)
        self._repeats = self._repeats + 1 if fingerprint in self._seen else 0
        self._seen.append(fingerprint)
        return self._repeats >= self._limit
