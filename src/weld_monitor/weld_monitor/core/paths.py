"""Where shipped files and the monitor's own files live, and how the latter are written."""

import os
import threading
from contextlib import suppress
from pathlib import Path

SHARE = Path(__file__).parents[1] / "share"


def _of_package(package: str, name: str) -> Path:
    """A folder of our other ROS packages: in a wheel, in the checkout or in a sourced workspace."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    places = [SHARE, SHARE.resolve().parents[2], *(Path(each, "share") for each in prefixes)]
    folders = [place / package / name for place in places]
    return next(filter(Path.is_dir, folders), folders[0])


MODELS = SHARE / "models"
CONFIG = SHARE / "config"
RECIPES = CONFIG / "recipes"
RVIZ_CONFIG = _of_package("weld_bringup", "rviz") / "monitor.rviz"
MESSAGE_DEFINITIONS = _of_package("weld_msgs", "msg")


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
