"""Keeps a list across a restart: the latest serial numbers, or the heights of the walls."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

FORMAT_VERSION = 1
Item = TypeVar("Item")
_log = logging.getLogger(__name__)


class KeptList(Generic[Item]):
    """It is written beside the heartbeat, so it does not wait for the disk.

    `restored` is None if the file is damaged.
    """

    def __init__(self, path: Path, name: str, read_item: Callable[[Any], Item]) -> None:
        self._path, self._name = path, name
        self.restored: tuple[Item, ...] | None
        try:
            self.restored = tuple(map(read_item, json.loads(path.read_bytes())[name]))
        except FileNotFoundError:
            self.restored = ()
        except (OSError, ValueError, LookupError, TypeError):
            self.restored = None
        self._stored = self.restored or ()

    def save(self, items: tuple[Item, ...]) -> None:
        """Writes them, unless they are the very tuple that it last had."""
        if items is self._stored:
            return
        self._stored = items
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps({"format_version": FORMAT_VERSION, self._name: items}))
        except OSError as error:
            _log.warning("the %s are not kept for a restart: %s", self._name, error)
