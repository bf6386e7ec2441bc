"""Runs a TensorRT plan: copy in, infer and copy out, replayed as one CUDA graph."""

import logging
from typing import Any

import numpy as np

from weld_monitor.core.errors import EngineError
from weld_monitor.inference.cuda import Buffer, Cuda, Stream
from weld_monitor.inference.protocol import Outputs, run_in_batches
from weld_monitor.inference.tensorrt_builder import MAX_BATCH, checked, shared_logger

logger = logging.getLogger(__name__)


class ForeignPlanError(EngineError):
    """TensorRT does not take these bytes for a plan of its own version and GPU."""


class TensorRtEngine:
    """A graph needs fixed shapes, so a smaller batch is padded and a larger one is split."""

    def __init__(self, trt: Any, cuda: Cuda, plan: bytes, precision: str, batch: int) -> None:
        self.name = f"tensorrt {precision}"
        self._batch = min(batch, MAX_BATCH)
        try:
            self._runtime = trt.Runtime(shared_logger(trt))
        except TypeError as error:  # The bindings' way of saying that the constructor failed.
            raise EngineError("TensorRT could not start its runtime") from error
        self._engine = self._runtime.deserialize_cuda_engine(plan)
        if self._engine is None:
            raise ForeignPlanError("TensorRT could not load the engine")
        self._context = checked(self._engine.create_execution_context(), "create a context")
        self._stream = Stream(cuda)

        names = [self._engine.get_tensor_name(i) for i in range(self._engine.num_io_tensors)]
        source = next(n for n in names if self._engine.get_tensor_mode(n) == trt.TensorIOMode.INPUT)
        shape = (self._batch, *tuple(self._engine.get_tensor_shape(source))[1:])
        checked(self._context.set_input_shape(source, shape), f"take the input shape {shape}")
        self._outputs = {name: self._bind(trt, name) for name in names}
        self._input = self._outputs.pop(source)

        # The first run sets up kernels and memory, which cannot be captured.
        self._enqueue()
        self._stream.wait()
        try:
            self._graph = self._stream.capture(self._enqueue)
        except EngineError as error:
            logger.warning("%s runs without a CUDA graph, which is slower: %s", self.name, error)
            self._graph = None

    def run(self, batch: np.ndarray) -> Outputs:
        slots = self._input.array
        if batch.shape[1:] != slots.shape[1:] or batch.dtype != slots.dtype:
            raise EngineError(
                f"the model takes {slots.dtype} samples shaped {slots.shape[1:]}, "
                f"not {batch.dtype} shaped {batch.shape[1:]}"
            )
        count = len(batch)
        if count > self._batch:
            return run_in_batches(self.run, batch, self._batch)
        slots[:count] = batch
        if self._graph is None:
            self._enqueue()
        else:
            self._stream.replay(self._graph)
        self._stream.wait()
        return {name: output.array[:count].copy() for name, output in self._outputs.items()}

    def _bind(self, trt: Any, name: str) -> Buffer:
        shape = tuple(self._context.get_tensor_shape(name))
        if shape[:1] != (self._batch,) or min(shape) < 1:
            raise EngineError(
                f"'{name}' has the shape {shape}, not a fixed one with the batch first"
            )
        dtype = np.dtype(trt.nptype(self._engine.get_tensor_dtype(name)))
        buffer = self._stream.allocate(shape, dtype)
        checked(self._context.set_tensor_address(name, buffer.device), f"bind '{name}'")
        return buffer

    def _enqueue(self) -> None:
        self._stream.upload(self._input)
        checked(self._context.execute_async_v3(self._stream.handle), "run the engine")
        for output in self._outputs.values():
            self._stream.download(output)
