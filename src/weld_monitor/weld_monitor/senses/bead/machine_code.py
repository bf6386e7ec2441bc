"""Keeps what Numba compiled as an object file, which later processes load without Numba.

Numba's own cache needs all of Numba and part of SciPy: half a second and 120 MB in each process.
The object file needs only LLVM's linker and two of Numba's C modules, which allocate its arrays.
"""

import hashlib
import logging
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import platformdirs
from llvmlite import binding as llvm

from weld_monitor.core.paths import home, write_atomically

_log = logging.getLogger(__name__)
_ENTRY = "weld_entry"
_NOTICE = "compiling the bead gauge for its first use, which may take a minute"
_NOTICE_AFTER_S = 5.0
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# Each C module that compiled code calls, and the prefix of its functions' symbols.
_RUNTIME = {"numba.core.runtime._nrt_python": "NRT_", "numba._helperlib": "numba_"}
# An engine owns the memory of the code that it has loaded.
_engines: list[Any] = []


def address_of(compile_c_function: Callable[[], Any], sources: Iterable[Path]) -> int:
    """Of a Numba `cfunc`. It is compiled only if nothing is stored for these sources and CPU."""
    machine, name = _this_machine(), _file_name(sources)
    code = _stored(name)
    if code is None:
        code = _compiled(compile_c_function, machine)
        _store(name, code)
    _offer_runtime()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(_ENTRY))


def _cpu_features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot tell them on every system
        return ""


def _this_machine() -> Any:
    """With the options that Numba's own JIT has."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        llvm.get_host_cpu_name(), _cpu_features(), opt=3, reloc=relocation, jit=True
    )


def _numba_folder() -> Path:
    spec = find_spec("numba")
    if spec is None or spec.origin is None:
        raise ImportError("No module named 'numba'")
    return Path(spec.origin).parent


def _file_name(sources: Iterable[Path]) -> str:
    files = [*sorted(sources), Path(__file__), _numba_folder() / "_version.py"]
    system = sys.version, llvm.get_process_triple(), llvm.get_host_cpu_name(), _cpu_features()
    content = b"".join(file.read_bytes() for file in files) + repr(system).encode()
    return f"gauge-{hashlib.sha256(content).hexdigest()[:32]}.bin"


def _folders() -> list[Path]:
    """Any of them may be read-only."""
    in_install = Path(__file__).parent / "__pycache__"
    return [in_install, platformdirs.user_cache_path("weld-monitor"), home() / "compiled"]


def _stored(name: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError):
            content = (folder / name).read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():  # damaged code would crash the process
                return code
    return None


def _store(name: str, code: bytes) -> None:
    for folder in _folders():
        with suppress(OSError):
            write_atomically(folder / name, hashlib.sha256(code).digest() + code)
            return
    _log.warning(
        "the bead gauge is compiled anew at each start: "
        "set WELD_HOME to a folder that can be written"
    )


def _compiled(compile_c_function: Callable[[], Any], machine: Any) -> bytes:
    notice = threading.Timer(_NOTICE_AFTER_S, _log.warning, [_NOTICE])
    notice.start()
    try:
        function = compile_c_function()
        module = llvm.parse_assembly(function.inspect_llvm())
        module.get_function(function.native_name).name = _ENTRY
        return bytes(machine.emit_object(module))
    finally:
        notice.cancel()


def _offer_runtime() -> None:
    """Tells LLVM where the functions are, as Numba does when it starts."""
    for name, prefix in _RUNTIME.items():
        for function, address in _c_module(name).c_helpers.items():
            llvm.add_symbol(function if function.startswith("_") else prefix + function, address)
    for error in (RuntimeError, StopIteration, SystemError):
        llvm.add_symbol(f"PyExc_{error.__name__}", id(error))


def _c_module(name: str) -> Any:
    """Without the packages above it, which an import would load."""
    if name in sys.modules:
        return sys.modules[name]
    folder = _numba_folder().joinpath(*name.split(".")[1:-1])
    spec = PathFinder.find_spec(name, [str(folder)])
    if spec is None or spec.loader is None:
        raise ImportError(f"No module named '{name}'")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
