"""Stores a dataclass of arrays and numbers in one file, without pickles."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically

_Stored = TypeVar("_Stored")
# zipfile raises RuntimeError where damage looks like encryption or a later version.
ARCHIVE_DAMAGE = (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_FAULTS = (OSError, ValueError, KeyError, TypeError, *ARCHIVE_DAMAGE)


def save_arrays(stored: Any, path: Path, version: int) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, format_version=version, **asdict(stored))
    write_atomically(path, content.getvalue())


def load_arrays(kind: Callable[..., _Stored], path: Path | str, version: int) -> _Stored:
    try:
        with np.load(path, allow_pickle=False) as file:
            values = {key: value if value.ndim else value.item() for key, value in file.items()}
        if values.pop("format_version") != version:
            raise ValueError("it was taught with another model or release")
        return kind(**values)
    except _FAULTS as error:
        raise InputError(f"cannot read {path} ({error}): teach or train again") from None
