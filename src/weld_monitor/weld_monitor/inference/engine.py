"""Chooses a back end and a precision, and hands out only engines that passed the self-check."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.inference_settings import PRECISIONS, Backend, InferenceSettings
from weld_monitor.inference.gpu import REMEDY, Gpu, gpu_expected
from weld_monitor.inference.model import Model
from weld_monitor.inference.protocol import Engine
from weld_monitor.inference.reference import Reference, self_check
from weld_monitor.inference.variants import Variant, usable_variants

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checked:
    engine: Engine
    deviation: float


def find_gpu(backend: Backend) -> Gpu | None:
    """The GPU that this setting means on this machine, or None for the CPU."""
    if backend == "onnxruntime" or (backend == "auto" and not gpu_expected()):
        return None
    try:
        return Gpu()
    except EngineError as error:
        if backend == "tensorrt":
            raise InputError(
                f"TensorRT cannot be used ({error}): {REMEDY}, or choose the back end auto"
            ) from None
        logger.warning("TensorRT cannot be used (%s), so models run on the CPU: %s", error, REMEDY)
        return None


def open_variant(
    variant: Variant, gpu: Gpu | None, batch: int = 1, threads: int = 1, rebuild: bool = False
) -> Checked:
    """Exactly this variant on this back end, or an EngineError."""
    reference = Reference.read(variant.reference)
    engine: Engine
    if gpu:
        engine = gpu.open(variant, batch, rebuild)
    else:
        from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine

        engine = OnnxRuntimeEngine(variant.graph.read_bytes(), variant.precision, threads)
    return Checked(engine, self_check(engine, reference, variant.precision, batch))


def _variants_to_try(model: Model, wanted: str) -> list[Variant]:
    if wanted == "fp32":
        return [Variant(model.folder)]
    allowed = PRECISIONS[PRECISIONS.index(wanted) :]
    return [variant for variant in usable_variants(model.folder) if variant.precision in allowed]


def _attempts(model: Model, settings: InferenceSettings) -> list[tuple[Variant, Gpu | None]]:
    gpu = find_gpu(settings.backend)
    named = settings.precision != "auto"
    wanted = settings.precision if named else "fp16" if gpu else "fp32"
    attempts = [(variant, gpu) for variant in _variants_to_try(model, wanted)]
    if named and attempts[0][0].precision != wanted:
        logger.warning("%s has no %s variant, so a finer one is used", model.card.name, wanted)
    if gpu and settings.backend == "auto":
        attempts.append((Variant(model.folder), None))
    return attempts


def open_checked(
    model: Model, settings: InferenceSettings, batch: int = 1, rebuild: bool = False
) -> Checked:
    """Steps down from int8 to fp16, fp32 and, with `auto`, the CPU, until an engine passes."""
    *earlier, (last_variant, last_gpu) = _attempts(model, settings)
    for variant, gpu in earlier:
        try:
            return open_variant(variant, gpu, batch, settings.threads, rebuild)
        except (EngineError, InputError) as error:
            following = "the CPU" if variant.precision == "fp32" else "a finer precision"
            logger.warning("%s failed (%s): stepping down to %s", variant.graph, error, following)
    try:
        return open_variant(last_variant, last_gpu, batch, settings.threads, rebuild)
    except EngineError as error:
        remedy = (
            "try 'weld engine build --force', or choose the back end auto"
            if last_gpu
            else "copy the model's whole folder again, or train it again"
        )
        raise InputError(f"{model.graph} cannot be used ({error}): {remedy}") from None


_shared: ContextVar[dict[tuple[Path, InferenceSettings, int], Engine]] = ContextVar("engines")


@contextmanager
def sharing_engines() -> Iterator[None]:
    """Opens each model once, for stages that take turns on one thread."""
    token = _shared.set(_shared.get({}))
    try:
        yield
    finally:
        _shared.reset(token)


def open_engine(model: Model, settings: InferenceSettings | None = None, batch: int = 1) -> Engine:
    """A warm engine that agrees with the model's reference, fastest for batches of size `batch`."""
    settings, batch = settings or InferenceSettings(), max(batch, 1)
    opened, key = _shared.get({}), (model.folder, settings, batch)
    if key not in opened:
        opened[key] = open_checked(model, settings, batch).engine
    return opened[key]
