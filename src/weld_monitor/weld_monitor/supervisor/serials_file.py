"""Keeps the latest serial numbers across a restart, so that no part is ok on half its history."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)


class SerialsFile:
    """It is written as a weld begins, so it does not wait for the disk; damage counts as doubt."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.restored = self._read()
        self._stored = tuple(self.restored or ())

    def _read(self) -> list[str] | None:
        try:
            return [str(serial) for serial in json.loads(self._path.read_bytes())["serials"]]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def save(self, serials: Sequence[str]) -> None:
        if serials == self._stored:
            return
        self._stored = tuple(serials)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(
                json.dumps({"format_version": FORMAT_VERSION, "serials": serials})
            )
        except OSError as error:
            _log.warning("the parts' serial numbers are not kept for a restart: %s", error)
