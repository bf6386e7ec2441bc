"""Finds TensorRT and its GPU, and opens engines there through the cache."""

import importlib
import importlib.util
import logging
from pathlib import Path

from weld_monitor.core.errors import EngineError
from weld_monitor.inference.cuda import Cuda
from weld_monitor.inference.plan_cache import CachedPlan
from weld_monitor.inference.tensorrt_builder import BUILD_OPTIONS, build_plan
from weld_monitor.inference.tensorrt_engine import ForeignPlanError, TensorRtEngine
from weld_monitor.inference.variants import Variant

JETSON_RELEASE = Path("/etc/nv_tegra_release")
REMEDY = (
    "install JetPack 6.1 or later with its cuda-python, and give a container the NVIDIA runtime "
    "(docs/jetson.md)"
)
_OLDEST_TENSORRT = (10, 3)

logger = logging.getLogger(__name__)


def gpu_expected() -> bool:
    """Whether running on the CPU would come as a surprise on this machine."""
    return JETSON_RELEASE.exists() or importlib.util.find_spec("tensorrt") is not None


class Gpu:
    """TensorRT on the first GPU. Raises EngineError where either is missing."""

    def __init__(self) -> None:
        try:
            self._trt = importlib.import_module("tensorrt")
            self._cuda = Cuda(importlib.import_module("cuda.bindings.runtime"))
        except (ImportError, OSError) as error:
            raise EngineError(str(error)) from error
        self.version: str = self._trt.__version__
        if tuple(map(int, self.version.split(".")[:2])) < _OLDEST_TENSORRT:
            raise EngineError(f"TensorRT {self.version} is older than 10.3")
        self.device = self._cuda.open_device()

    def open(self, variant: Variant, batch: int, rebuild: bool = False) -> TensorRtEngine:
        graph = variant.graph.read_bytes()
        cached = CachedPlan(graph, self.version, self.device, BUILD_OPTIONS)

        def load(plan: bytes) -> TensorRtEngine:
            return TensorRtEngine(self._trt, self._cuda, plan, variant.precision, batch)

        found = cached.read()
        if found and not rebuild:
            try:
                return load(found)
            except ForeignPlanError:
                logger.warning("TensorRT refuses %s", cached.path)
        with cached.building():
            # Another node may have built it while this one waited for its turn.
            plan = cached.read()
            if plan is None or plan == found:
                logger.warning("building a TensorRT engine from %s takes minutes", variant.graph)
                plan = build_plan(self._trt, graph)
                cached.write(plan)
        return load(plan)
