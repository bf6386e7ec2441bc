"""Times a shipped model's engine beside a stock ONNX Runtime session, at a camera's pace.

For each precision and for TensorRT, use `weld engine bench`.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

from weld_monitor.cli.output import print_rows
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import load_model
from weld_monitor.inference.reference import Reference
from weld_monitor.inference.variants import Variant

PERIOD_S = 1 / 50


def paced(run: Callable[[], object], frames: int) -> tuple[float, float]:
    """Median latency, and CPU time with the waits between frames, in ms a frame."""
    latencies, cpu = [], time.process_time()
    for _ in range(frames):
        start = time.perf_counter()
        run()
        latencies.append(time.perf_counter() - start)
        time.sleep(max(PERIOD_S - latencies[-1], 0))
    return 1000 * float(np.median(latencies)), 1000 * (time.process_time() - cpu) / frames


def main() -> None:
    import onnxruntime  # after weld_monitor.inference, which turns its usage reports off

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tig-ss304")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    model, frames = load_model(args.model), 50 if args.quick else 300
    frame = Reference.read(Variant(model.folder).reference).input[:1]

    engine = open_engine(model, InferenceSettings(backend="onnxruntime"))
    timings = {"ours": paced(lambda: engine.run(frame), frames)}
    stock = onnxruntime.InferenceSession(model.graph, providers=["CPUExecutionProvider"])
    feed = {stock.get_inputs()[0].name: frame}
    stock.run(None, feed)
    timings["stock"] = paced(lambda: stock.run(None, feed), frames)
    rows = (
        {
            "session": name,
            "latency_ms": latency,
            "cpu_ms": cpu,
            "cpu_ratio": cpu / timings["ours"][1],
        }
        for name, (latency, cpu) in timings.items()
    )
    print_rows(rows, args.json)


if __name__ == "__main__":
    main()
