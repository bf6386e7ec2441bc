"""Compiles the gauge's steps with Numba, which is imported only then.

A step is a plain function in the subset of Python that Numba takes. Steps loop over points, since
array expressions compile slowly. They raise nothing, since an exception would leak their arrays.
Machine code checks no index, so the tests also run the steps as Python.
"""

from collections.abc import Callable
from typing import Any, TypeVar

_Step = TypeVar("_Step", bound=Callable[..., Any])
_STEPS: list[Callable[..., Any]] = []
# Sums may be taken in any order, but NaN keeps its meaning, and dividing by zero raises nothing.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def step(function: _Step) -> _Step:
    """Lets compiled code call it."""
    _STEPS.append(function)
    return function


def c_function(entry: Callable[..., Any], signature: str) -> Any:
    """Numba's `cfunc` of a function that calls steps."""
    import numba
    from numba.extending import register_jitable

    for function in _STEPS:
        register_jitable(**_OPTIONS)(function)
    return numba.cfunc(signature, **_OPTIONS)(entry)
