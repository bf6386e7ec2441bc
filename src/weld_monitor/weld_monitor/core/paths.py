"""Where shipped files and the monitor's own files live, and how the latter are written."""

import os
import threading
from contextlib import suppress
from pathlib import Path

SHARE = Path(__file__).parents[1] / "share"
MODELS = SHARE / "models"
CONFIG = SHARE / "config"
RECIPES = CONFIG / "recipes"
RVIZ_CONFIG = SHARE / "rviz" / "monitor.rviz"
MESSAGE_DEFINITIONS = SHARE / "msg"


def home() -> Path:
    """The folder for records, engines and the stop latch: $WELD_HOME, or the user's data folder."""
    import platformdirs  # launch files import this module with a Python that may lack it

    return Path(os.environ.get("WELD_HOME") or platformdirs.user_data_path("weld-monitor"))


def rehearsals() -> Path:
    """The records of runs against the simulated cell or a recording."""
    return home() / "rehearsals"


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, `path` holds all of the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        _sync_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Makes a new name outlast a power cut, where the file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
