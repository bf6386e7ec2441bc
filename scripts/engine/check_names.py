"""Holds the test doubles against NVIDIA's bindings: each name, and each call's parameters.

The back end's tests run against modules with only those names, so it can call no others.
"""

import inspect
import re
import sys
from collections.abc import Iterator
from enum import EnumMeta
from typing import Any

import tensorrt_bindings
from cuda.bindings import runtime
from inference import cuda_double, tensorrt_double


def signatures(name: str, real: Any) -> Iterator[list[tuple[str, bool]]]:
    """Each overload's parameters and whether they are optional, from a compiled function's help."""
    if inspect.isfunction(real):
        parameters = inspect.signature(real).parameters.values()
        yield [(each.name, each.default is not each.empty) for each in parameters]
        return
    for text in re.findall(rf"^\s*(?:\d+\. )?{name}\((.*?)\)(?: ->.*)?$", real.__doc__, re.M):
        parts = [part for part in re.sub(r"\[.*?\]|<.*?>", "", text).split(",") if part]
        yield [(re.split("[:=]", part)[0].split()[-1], "=" in part) for part in parts]


def differences(double: Any, real: Any, names: list[str]) -> Iterator[tuple[str, str]]:
    """Each name, with what is wrong with it or an empty text."""
    for name in names:
        ours, theirs = getattr(double, name), getattr(real, name, None)
        if theirs is None:
            yield name, "does not exist"
        elif inspect.isclass(ours):
            members = ours.__members__ if isinstance(ours, EnumMeta) else vars(ours)
            public = [member for member in members if member[0] != "_" or member == "__init__"]
            for member, fault in differences(ours, theirs, public):
                yield f"{name}.{member}", fault
        elif inspect.isfunction(ours):
            given = list(inspect.signature(ours).parameters)
            fits = any(
                [each for each, _ in overload[: len(given)]] == given
                and all(optional for _, optional in overload[len(given) :])
                for overload in signatures(name, theirs)
            )
            yield name, "" if fits else f"does not take {given}"
        else:
            yield name, ""


def main() -> int:
    results = [
        *differences(tensorrt_double, tensorrt_bindings, tensorrt_double.__all__),
        *differences(cuda_double, runtime, cuda_double.__all__),
    ]
    faults = [f"{name} {fault}" for name, fault in results if fault]
    cuda = runtime.CUDART_VERSION
    print(
        f"TensorRT {tensorrt_bindings.__version__} and CUDA {cuda // 1000}.{cuda % 1000 // 10}: "
        f"{len(results) - len(faults)} of {len(results)} names match",
        *faults,
        sep="\n  ",
    )
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
