"""Stands in for tensorrt. `make check-engine` holds `__all__` against the real bindings.

A plan is the ONNX file, which ONNX Runtime runs on the memory of the CUDA double.
"""

import functools
from enum import IntEnum

import numpy as np
import onnx
from inference import cuda_double

from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine

__all__ = [
    "Builder",
    "BuilderFlag",
    "IBuilderConfig",
    "ICudaEngine",
    "IExecutionContext",
    "ILogger",
    "INetworkDefinition",
    "IOptimizationProfile",
    "ITensor",
    "NetworkDefinitionCreationFlag",
    "OnnxParser",
    "ParserError",
    "Runtime",
    "TensorIOMode",
    "__version__",
    "nptype",
]  # fmt: skip
__version__ = "10.3.0"


def _may_fail(failure):
    """Gives the real call's sign of failure, or raises it, when the test has broken the call."""

    def decorate(method):
        @functools.wraps(method)
        def call(*arguments):
            if not cuda_double.board.fails(method.__qualname__):
                return method(*arguments)
            if isinstance(failure, type):
                raise failure(method.__qualname__)
            return failure

        return call

    return decorate


def _shape(tensor):
    return tuple(axis.dim_value or -1 for axis in tensor.type.tensor_type.shape.dim)


def _precision(model):
    types = {weight.data_type for weight in model.graph.initializer}
    if onnx.TensorProto.INT8 in types:
        return "int8"
    return "fp16" if onnx.TensorProto.FLOAT16 in types else "fp32"


def nptype(trt_type):
    return onnx.helper.tensor_dtype_to_np_dtype(trt_type).type


class NetworkDefinitionCreationFlag(IntEnum):
    STRONGLY_TYPED = 5  # Unlike any real version's, so that a hard-coded bit fails.


class BuilderFlag(IntEnum):
    TF32 = 7


class TensorIOMode(IntEnum):
    INPUT = 1
    OUTPUT = 2


class ILogger:
    class Severity(IntEnum):
        ERROR = 1
        INFO = 3

    def log(self, severity, msg):
        raise NotImplementedError


class ITensor:
    name = property(lambda self: self._tensor.name)
    shape = property(lambda self: _shape(self._tensor))


class INetworkDefinition:
    @_may_fail(None)
    def get_input(self, index):
        tensor = ITensor()
        tensor._tensor = self._model.graph.input[index]
        return tensor


class ParserError:
    def desc(self):
        return "no importer for this node"


class OnnxParser:
    num_errors = 1

    @_may_fail(TypeError)
    def __init__(self, network, logger):
        self._network = network

    @_may_fail(False)
    def parse(self, model):
        self._network._model = onnx.load_model_from_string(model)
        return True

    def get_error(self, index):
        return ParserError()


class IOptimizationProfile:
    @_may_fail(RuntimeError)
    def set_shape(self, input, min, opt, max):
        self._largest = max[0]


class IBuilderConfig:
    def clear_flag(self, flag):
        pass

    @_may_fail(-1)
    def add_optimization_profile(self, profile):
        self._largest = profile._largest
        return 0


class Builder:
    @_may_fail(TypeError)
    def __init__(self, logger):
        self._logger = logger

    @_may_fail(None)
    def create_network(self, flags):
        assert flags == 1 << NetworkDefinitionCreationFlag.STRONGLY_TYPED
        return INetworkDefinition()

    @_may_fail(None)
    def create_builder_config(self):
        return IBuilderConfig()

    @_may_fail(None)
    def create_optimization_profile(self):
        return IOptimizationProfile()

    @_may_fail(None)
    def build_serialized_network(self, network, config):
        self._logger.log(ILogger.Severity.INFO, "timing tactics")
        if _precision(network._model) in cuda_double.board.unbuildable:
            self._logger.log(ILogger.Severity.ERROR, "no tactic fits")
            return None
        return memoryview(bytes([config._largest]) + network._model.SerializeToString())


class Runtime:
    @_may_fail(TypeError)
    def __init__(self, logger):
        pass

    @_may_fail(None)
    def deserialize_cuda_engine(self, serialized_engine):
        if serialized_engine.startswith(b"foreign"):
            return None
        engine = ICudaEngine()
        engine._largest, graph = serialized_engine[0], serialized_engine[1:]
        engine._model = onnx.load_model_from_string(graph)
        engine._session = OnnxRuntimeEngine(graph)
        # Outputs first: nothing promises that the input is tensor 0.
        tensors = [*engine._model.graph.output, *engine._model.graph.input]
        engine._tensors = {tensor.name: tensor for tensor in tensors}
        return engine


class ICudaEngine:
    num_io_tensors = property(lambda self: len(self._tensors))

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_mode(self, name):
        return (
            TensorIOMode.INPUT if name == self._model.graph.input[0].name else TensorIOMode.OUTPUT
        )

    def get_tensor_shape(self, name):
        return _shape(self._tensors[name])

    def get_tensor_dtype(self, name):
        return self._tensors[name].type.tensor_type.elem_type

    @_may_fail(None)
    def create_execution_context(self):
        context = IExecutionContext()
        context._engine, context._memory, context._has_run = self, {}, False
        return context


class IExecutionContext:
    @_may_fail(False)
    def set_input_shape(self, name, shape):
        self._source, self._batch = name, shape[0]
        return shape[0] <= self._engine._largest

    @_may_fail((-1, -1))
    def get_tensor_shape(self, name):
        return (self._batch, *self._engine.get_tensor_shape(name)[1:])

    @_may_fail(False)
    def set_tensor_address(self, name, memory):
        dtype = nptype(self._engine.get_tensor_dtype(name))
        values = np.frombuffer(cuda_double.board.get("device", memory), dtype)
        self._memory[name] = values.reshape(self.get_tensor_shape(name))
        return True

    @_may_fail(False)
    def execute_async_v3(self, stream_handle):
        board = cuda_double.board
        if board.capturing is not None and (not self._has_run or board.fails("capturing")):
            return False
        self._has_run = True
        board.enqueue(stream_handle, functools.partial(_infer, self._engine, self._memory))
        return not board.last_error


def _infer(engine, memory):
    spoil = cuda_double.board.spoil.get(_precision(engine._model), lambda batch, values: values)
    batch = memory[engine._model.graph.input[0].name]
    for name, values in engine._session.run(batch).items():
        memory[name][:] = spoil(batch, values)
