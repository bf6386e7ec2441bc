"""Turns the gauge's steps into machine code with Numba, which is imported only then.

A step is a plain function in the subset of Python that Numba takes. Steps loop over points, since
array expressions compile slowly. They raise nothing, since an exception would leak their arrays.
Machine code checks no index, so the tests also run the steps as Python.
"""

import hashlib
import inspect
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

from weld_monitor.core.paths import home
from weld_monitor.senses.bead import geometry

_log = logging.getLogger(__name__)
_Step = TypeVar("_Step", bound=Callable[..., Any])
_STEPS: list[Callable[..., Any]] = []
# Sums may be taken in any order, but NaN keeps its meaning, and dividing by zero raises nothing.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_NOTICE = "still loading the bead gauge; at its first use it is compiled, which may take a minute"
_NOTICE_AFTER_S = 5.0
# No folder can be written, the disk is full, or a power cut has damaged the files.
_CACHE_FAILURES = RuntimeError, OSError, EOFError, UnpicklingError


def step(function: _Step) -> _Step:
    """Lets compiled code call it."""
    _STEPS.append(function)
    return function


def machine_code(entry: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Compiles a step for three arguments like the examples, or loads it from Numba's cache."""
    import numba
    from numba.extending import register_jitable

    for function in _STEPS:
        register_jitable(**_OPTIONS)(function)
    files = sorted({*map(inspect.getfile, _STEPS), inspect.getfile(geometry)})
    sources = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()

    def run(x: Any, z: Any, options: Any) -> Any:
        # Numba's cache overlooks changes to other files, but not to what a function closes over.
        _ = sources
        return entry(x, z, options)

    signature = tuple(map(numba.typeof, examples))
    notice = threading.Timer(_NOTICE_AFTER_S, _log.warning, [_NOTICE])
    notice.start()
    try:
        # Numba first tries the install and the home folder, either of which may be read-only.
        for folder in (numba.config.CACHE_DIR, str(home() / "compiled")):
            numba.config.CACHE_DIR = folder
            try:
                return numba.njit(signature, cache=True, nogil=True, **_OPTIONS)(run)
            except _CACHE_FAILURES as error:
                _log.debug("cannot use Numba's cache: %s", error)
        _log.warning(
            "the bead gauge is compiled anew at each start: "
            "set WELD_HOME or NUMBA_CACHE_DIR to a folder that can be written"
        )
        return numba.njit(signature, nogil=True, **_OPTIONS)(run)
    finally:
        notice.cancel()
