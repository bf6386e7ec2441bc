"""Stands in for cuda.bindings.runtime. `make check-engine` holds `__all__` against the real one.

As on a GPU, work that is put on a stream happens only when the stream is synchronised.
"""

import ctypes
import functools
from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum

__all__ = [
    "cudaDeviceProp", "cudaDeviceScheduleBlockingSync", "cudaDriverGetVersion", "cudaError_t",
    "cudaFree", "cudaFreeHost", "cudaGetDeviceProperties", "cudaGetLastError", "cudaGraphDestroy",
    "cudaGraphExecDestroy", "cudaGraphInstantiate", "cudaGraphLaunch", "cudaMalloc",
    "cudaMallocHost", "cudaMemcpyAsync", "cudaMemcpyKind", "cudaSetDeviceFlags",
    "cudaStreamBeginCapture", "cudaStreamCaptureMode", "cudaStreamCreateWithFlags",
    "cudaStreamDestroy", "cudaStreamEndCapture", "cudaStreamNonBlocking", "cudaStreamSynchronize",
]  # fmt: skip


@dataclass
class Board:
    """The state of the pretended GPU, and what a test has broken on it."""

    name: bytes = b"Orin"
    failing: set = field(default_factory=set)
    unbuildable: set = field(default_factory=set)  # of precisions
    spoil: dict = field(default_factory=dict)  # precision -> function(input, output)
    calls: Counter = field(default_factory=Counter)
    held: dict = field(default_factory=dict)  # handle -> (kind, content)
    capturing: list | None = None
    last_error: int = 0

    def fails(self, name):
        self.calls[name] += 1
        return name in self.failing

    def hold(self, kind, content):
        _ever_held.append(content)  # so that no handle is used twice
        handle = ctypes.addressof(content) if kind in ("host", "device") else id(content)
        self.held[handle] = (kind, content)
        return handle

    def get(self, kind, handle):
        assert self.held[handle][0] == kind
        return self.held[handle][1]

    def drop(self, kind, handle):
        # An engine of an earlier test, on its own board, may be collected during this one.
        if handle in self.held:
            assert self.held.pop(handle)[0] == kind

    def enqueue(self, stream, work):
        queue = self.get("stream", stream)
        (queue if self.capturing is None else self.capturing).append(work)


board = Board()
_ever_held = []
cudaStreamNonBlocking = 1
cudaDeviceScheduleBlockingSync = 4


class cudaError_t(IntEnum):
    cudaSuccess = 0
    cudaErrorUnknown = 999


class cudaMemcpyKind(IntEnum):
    cudaMemcpyHostToDevice = 1
    cudaMemcpyDeviceToHost = 2


class cudaStreamCaptureMode(IntEnum):
    cudaStreamCaptureModeThreadLocal = 1


class cudaDeviceProp:
    name = property(lambda self: board.name)
    major = 8
    minor = 7
    multiProcessorCount = 16


def _with_status(function):
    @functools.wraps(function)
    def call(*arguments):
        if board.fails(function.__name__):
            board.last_error = cudaError_t.cudaErrorUnknown
            if function.__name__ == "cudaStreamEndCapture":
                board.capturing = None
            return cudaError_t.cudaErrorUnknown, None
        result = function(*arguments)
        return (cudaError_t.cudaSuccess,) if result is None else (cudaError_t.cudaSuccess, result)

    return call


def cudaGetLastError():
    error, board.last_error = board.last_error, 0
    return (cudaError_t(error),)


@_with_status
def cudaGetDeviceProperties(device):
    return cudaDeviceProp()


@_with_status
def cudaDriverGetVersion():
    return 12060


@_with_status
def cudaSetDeviceFlags(flags):
    assert flags == cudaDeviceScheduleBlockingSync


@_with_status
def cudaMallocHost(size):
    return board.hold("host", ctypes.create_string_buffer(b"\xff" * size, size))


@_with_status
def cudaMalloc(size):
    return board.hold("device", ctypes.create_string_buffer(b"\xff" * size, size))


@_with_status
def cudaFreeHost(ptr):
    board.drop("host", ptr)


@_with_status
def cudaFree(devPtr):
    board.drop("device", devPtr)


@_with_status
def cudaStreamCreateWithFlags(flags):
    return board.hold("stream", [])


@_with_status
def cudaStreamDestroy(stream):
    board.drop("stream", stream)


@_with_status
def cudaMemcpyAsync(dst, src, count, kind, stream):
    upwards = kind == cudaMemcpyKind.cudaMemcpyHostToDevice
    source = board.get("host" if upwards else "device", src)
    target = board.get("device" if upwards else "host", dst)
    assert count == len(source) == len(target)
    board.enqueue(stream, lambda: ctypes.memmove(target, source, count))


@_with_status
def cudaStreamSynchronize(stream):
    assert board.capturing is None
    queue = board.get("stream", stream)
    while queue:
        queue.pop(0)()


@_with_status
def cudaStreamBeginCapture(stream, mode):
    board.capturing = []


@_with_status
def cudaStreamEndCapture(stream):
    graph, board.capturing = board.capturing, None
    return board.hold("graph", graph)


@_with_status
def cudaGraphInstantiate(graph, flags):
    return board.hold("executable", list(board.get("graph", graph)))


@_with_status
def cudaGraphLaunch(graphExec, stream):
    board.get("stream", stream).extend(board.get("executable", graphExec))


@_with_status
def cudaGraphDestroy(graph):
    board.drop("graph", graph)


@_with_status
def cudaGraphExecDestroy(graphExec):
    board.drop("executable", graphExec)
