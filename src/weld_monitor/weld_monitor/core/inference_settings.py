"""The recipe's `inference` section."""

from typing import Literal

from pydantic import Field

from weld_monitor.core.settings import Section

Backend = Literal["auto", "onnxruntime", "tensorrt"]
Precision = Literal["fp32", "fp16", "int8"]
# The order in which a precision that cannot be used gives way to the next.
PRECISIONS: tuple[Precision, ...] = ("int8", "fp16", "fp32")


class InferenceSettings(Section):
    """What runs the models."""

    backend: Backend = "auto"
    """`auto` takes TensorRT where it works and ONNX Runtime, on the CPU, elsewhere. With
    `tensorrt`, the monitor does not start without it."""
    precision: Literal["auto"] | Precision = "auto"
    """The first variant to try, of int8, fp16 and fp32 in that order. `auto` is fp16 on TensorRT
    and fp32 on the CPU."""
    threads: int = Field(default=1, ge=1, le=64)
    """CPU threads for each model in ONNX Runtime."""
