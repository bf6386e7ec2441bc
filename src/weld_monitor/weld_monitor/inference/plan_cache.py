"""Built TensorRT plans on disk."""

import contextlib
import hashlib
import logging
from collections.abc import Iterator

from weld_monitor.core import paths

_FORMAT = b"weld-monitor plan 1\n"

logger = logging.getLogger(__name__)


class CachedPlan:
    """The place of one plan. Its checksum covers the key too, so a renamed file is not taken."""

    def __init__(self, graph: bytes, version: str, device: str, options: str) -> None:
        parts = (hashlib.sha256(graph).hexdigest(), version, device, options)
        self._key = hashlib.sha256(repr(parts).encode()).hexdigest()
        self.path = paths.home() / "engines" / f"{self._key[:32]}.engine"

    def read(self) -> bytes | None:
        """None if it is missing, cut or foreign. TensorRT itself may crash on a damaged plan."""
        try:
            content = self.path.read_bytes()
        except OSError:
            return None
        plan = content[len(self._header(b"")) :]
        return plan if content.startswith(self._header(plan)) else None

    def write(self, plan: bytes) -> None:
        try:
            paths.write_atomically(self.path, self._header(plan) + plan)
        except OSError as error:
            logger.warning("the engine is not kept, so the next start builds it again: %s", error)

    @contextlib.contextmanager
    def building(self) -> Iterator[None]:
        """One build at a time: two would spoil each other's kernel timings and fill an Orin."""
        import fcntl

        with contextlib.ExitStack() as stack:
            # `write` reports a folder that cannot be written.
            with contextlib.suppress(OSError):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                lock = stack.enter_context((self.path.parent / "build.lock").open("w"))
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _header(self, plan: bytes) -> bytes:
        return _FORMAT + hashlib.sha256(self._key.encode() + plan).digest()
