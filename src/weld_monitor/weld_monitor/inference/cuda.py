"""The few CUDA runtime calls that inference needs, with every result checked."""

import contextlib
import ctypes
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from weld_monitor.core.errors import EngineError


class Cuda:
    """Wraps the module `cuda.bindings.runtime`."""

    def __init__(self, runtime: Any) -> None:
        self.runtime = runtime

    def call(self, function: str, *arguments: Any) -> Any:
        """The function's result, or None if it gives only a status."""
        try:
            status, *results = getattr(self.runtime, function)(*arguments)
        except RuntimeError as error:  # CUDA 12's bindings raise this where there is no driver.
            raise EngineError(f"{function} failed: {error}") from error
        if status != self.runtime.cudaError_t.cudaSuccess:
            # Left standing, the error would be taken for that of TensorRT's next kernel launch.
            self.runtime.cudaGetLastError()
            raise EngineError(f"{function} failed: {status.name}")
        return results[0] if results else None

    def open_device(self) -> str:
        """Names the first GPU closely enough to tell the Orin modules apart."""
        device = self.call("cudaGetDeviceProperties", 0)
        # Waiting for the GPU then sleeps, and leaves the core to the other senses.
        self.call("cudaSetDeviceFlags", self.runtime.cudaDeviceScheduleBlockingSync)
        return (
            f"{device.name.decode()} (compute {device.major}.{device.minor}, "
            f"{device.multiProcessorCount} SMs, CUDA {self.call('cudaDriverGetVersion')})"
        )


class Buffer:
    """The same tensor in pinned host memory and on the device. Valid while its Stream lives."""

    def __init__(self, host: int, device: int, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.host, self.device = host, device
        memory = (ctypes.c_uint8 * (math.prod(shape) * dtype.itemsize)).from_address(host)
        self.array = np.frombuffer(memoryview(memory), dtype).reshape(shape)


def _release(cuda: Cuda, owned: list[tuple[str, Any]]) -> None:
    for function, handle in reversed(owned):
        # After a fault every call fails, and the end of the process frees the rest.
        with contextlib.suppress(EngineError):
            cuda.call(function, handle)


class Stream:
    """A stream of its own, which owns its buffers and graphs and frees them when it is dropped."""

    def __init__(self, cuda: Cuda) -> None:
        self._cuda = cuda
        self._stream = cuda.call("cudaStreamCreateWithFlags", cuda.runtime.cudaStreamNonBlocking)
        self._owned = [("cudaStreamDestroy", self._stream)]
        weakref.finalize(self, _release, cuda, self._owned)
        self.handle = int(self._stream)

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype) -> Buffer:
        size = math.prod(shape) * dtype.itemsize
        host = self._own("cudaFreeHost", self._cuda.call("cudaMallocHost", size))
        device = self._own("cudaFree", self._cuda.call("cudaMalloc", size))
        buffer = Buffer(int(host), int(device), shape, dtype)
        buffer.array.fill(0)
        return buffer

    def upload(self, buffer: Buffer) -> None:
        kind = self._cuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice
        self._copy(buffer.device, buffer.host, buffer.array.nbytes, kind)

    def download(self, buffer: Buffer) -> None:
        kind = self._cuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost
        self._copy(buffer.host, buffer.device, buffer.array.nbytes, kind)

    def wait(self) -> None:
        self._cuda.call("cudaStreamSynchronize", self._stream)

    def capture(self, enqueue: Callable[[], None]) -> Any:
        """Records what `enqueue` puts on the stream, as a graph for `replay`."""
        # Other threads go on with their own engines meanwhile.
        mode = self._cuda.runtime.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
        self._cuda.call("cudaStreamBeginCapture", self._stream, mode)
        try:
            enqueue()
        finally:
            graph = self._cuda.call("cudaStreamEndCapture", self._stream)
            self._own("cudaGraphDestroy", graph)
        return self._own("cudaGraphExecDestroy", self._cuda.call("cudaGraphInstantiate", graph, 0))

    def replay(self, graph: Any) -> None:
        self._cuda.call("cudaGraphLaunch", graph, self._stream)

    def _copy(self, target: int, source: int, size: int, kind: Any) -> None:
        self._cuda.call("cudaMemcpyAsync", target, source, size, kind, self._stream)

    def _own(self, release: str, handle: Any) -> Any:
        self._owned.append((release, handle))
        return handle
