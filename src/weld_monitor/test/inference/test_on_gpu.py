"""On a real GPU: pytest -m gpu. The first three need only CUDA, the others TensorRT too."""

import numpy as np
import pytest
from inference.small_models import frames

from weld_monitor.core.errors import EngineError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.cuda import Cuda, Stream
from weld_monitor.inference.engine import open_engine, open_variant
from weld_monitor.inference.gpu import Gpu
from weld_monitor.inference.model import load_model, shipped_models
from weld_monitor.inference.reference import TOLERANCE, deviation
from weld_monitor.inference.variants import Variant, usable_variants

pytestmark = pytest.mark.gpu


@pytest.fixture
def cuda():
    found = Cuda(pytest.importorskip("cuda.bindings.runtime"))
    try:
        found.open_device()
    except EngineError as error:
        pytest.skip(f"no GPU: {error}")
    return found


@pytest.fixture
def gpu(cuda):
    pytest.importorskip("tensorrt")
    return Gpu()


def test_a_buffer_goes_to_the_device_and_back(cuda):
    stream = Stream(cuda)
    buffer = stream.allocate((4, 32, 32, 1), np.dtype(np.uint8))
    buffer.array[:] = frames(4)
    stream.upload(buffer)
    stream.wait()
    buffer.array.fill(0)
    stream.download(buffer)
    stream.wait()
    np.testing.assert_array_equal(buffer.array, frames(4))


def test_a_replayed_graph_copies_the_newest_input(cuda):
    stream = Stream(cuda)
    source, target = (stream.allocate((1000,), np.dtype(np.float32)) for _ in range(2))
    target.device = source.device
    graph = stream.capture(lambda: (stream.upload(source), stream.download(target)))
    for value in range(1, 50):
        source.array.fill(value)
        stream.replay(graph)
        stream.wait()
        assert (target.array == value).all()


def test_a_refused_call_is_reported_and_leaves_the_stream_usable(cuda):
    stream = Stream(cuda)
    with pytest.raises(EngineError, match="cudaMalloc failed"):
        cuda.call("cudaMalloc", 2**50)
    stream.upload(stream.allocate((8,), np.dtype(np.uint8)))
    stream.wait()


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_each_precision_agrees_with_the_cpu_in_a_cuda_graph(gpu, calibrated, precision, caplog):
    variant = Variant(calibrated.folder, precision)
    engine, cpu = open_variant(variant, gpu, 3).engine, open_variant(variant, None).engine
    for count in (3, 1, 7):
        batch = frames(count, seed=count)
        assert deviation(engine.run(batch), cpu.run(batch)) <= TOLERANCE[precision]
    assert "without a CUDA graph" not in caplog.text


def test_a_cached_plan_is_loaded_and_a_cut_one_rebuilt(gpu, model, weld_home, caplog):
    settings = InferenceSettings(backend="tensorrt")
    open_engine(model, settings)
    open_engine(model, settings)
    assert caplog.text.count("building") == 1
    (path,) = weld_home.glob("engines/*.engine")
    path.write_bytes(path.read_bytes()[:1000])
    open_engine(model, settings)
    assert caplog.text.count("building") == 2


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("name", shipped_models())
def test_shipped_models_pass_at_each_precision(gpu, name):
    for variant in usable_variants(load_model(name).folder):
        assert open_variant(variant, gpu).engine.name == f"tensorrt {variant.precision}"
