"""Limits on the libraries, and the remedy for a missing one, for every process of the monitor."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

INSTALL_REMEDY = (
    "rosdep and colcon do not install Weld Monitor's Python libraries: run 'make setup' in its "
    "checkout, then source its scripts/env.sh"
)
_OBJECTS_A_COLLECTION, _OBJECTS_A_LIVE_COLLECTION = 50_000, 2000
_LIBRARY_LIMITS = {
    # On a small board, idle worker threads spin and take time from the stages.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # A few compressed kilobytes could otherwise unpack to gigabytes.
    "OPENCV_IO_MAX_IMAGE_PIXELS": "64000000",
    # The search for plugins reads the metadata of every installed package, at each start.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",
}


def explain_import_error(error: ImportError) -> str:
    """One line, for a library that is missing or too old."""
    return f"{' '.join(str(error).split())}; {INSTALL_REMEDY}"


def limit_libraries() -> None:
    """Takes effect only before NumPy and OpenCV are imported."""
    for variable, value in _LIBRARY_LIMITS.items():
        os.environ.setdefault(variable, value)
    # By default the collector walks the libraries' objects over and over as they load, and at exit.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)


@contextmanager
def short_collections() -> Iterator[None]:
    """For a live process once it has loaded: collect often, and never among the libraries."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_LIVE_COLLECTION)
    try:
        yield
    finally:
        gc.unfreeze()


def return_free_memory() -> None:
    """Call it once a large library has loaded, since glibc keeps what that has freed."""
    import ctypes

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
