"""Builds TensorRT plans from ONNX, with only the calls that 10.3 through 11 have in common."""

import functools
import logging
from typing import Any, TypeVar

from weld_monitor.core.errors import EngineError

# One plan serves every batch up to this, so that adding a region to a recipe needs no new build.
MAX_BATCH = 16
# Part of each plan's key: change it along with the way of building.
BUILD_OPTIONS = f"strongly typed, no TF32, batch 1 to {MAX_BATCH}"

T = TypeVar("T")
logger = logging.getLogger(__name__)


def checked(result: T, step: str) -> T:
    """TensorRT reports a failure as None or False, and its cause to the logger."""
    if result is None or result is False:
        raise EngineError(f"TensorRT could not {step}")
    return result


@functools.cache
def shared_logger(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given, for the life of the process."""

    # The stock logger prints to standard output, amid a command's results.
    class Forwarder(trt.ILogger):
        def log(self, severity: Any, msg: str) -> None:
            if int(severity) <= int(trt.ILogger.Severity.ERROR):
                logger.error("TensorRT: %s", msg)

    return Forwarder()


def build_plan(trt: Any, graph: bytes) -> bytes:
    """The graph's own types and Q/DQ nodes set the precision. `trt` is the tensorrt module."""
    try:
        return _build(trt, graph)
    except (TypeError, RuntimeError) as error:
        # The bindings raise these themselves where a constructor or a profile is refused.
        raise EngineError(str(error)) from error


def _build(trt: Any, graph: bytes) -> bytes:
    builder = trt.Builder(shared_logger(trt))
    strongly_typed = 1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED)
    network = checked(builder.create_network(strongly_typed), "create a network")
    parser = trt.OnnxParser(network, shared_logger(trt))
    if not parser.parse(graph):
        causes = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise EngineError(f"TensorRT could not parse the graph: {causes}")

    config = checked(builder.create_builder_config(), "create a builder configuration")
    # FP32 is the last resort, so it keeps all of its digits.
    config.clear_flag(trt.BuilderFlag.TF32)
    tensor = checked(network.get_input(0), "find the graph's input")
    sample = tuple(tensor.shape)[1:]
    profile = checked(builder.create_optimization_profile(), "create a profile")
    profile.set_shape(tensor.name, (1, *sample), (1, *sample), (MAX_BATCH, *sample))
    checked(config.add_optimization_profile(profile) >= 0, "take the range of batch sizes")
    return bytes(checked(builder.build_serialized_network(network, config), "build the engine"))
