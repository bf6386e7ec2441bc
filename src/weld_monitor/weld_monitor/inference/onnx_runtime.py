"""The CPU back end."""

import numpy as np
import onnxruntime

from weld_monitor.core.errors import EngineError
from weld_monitor.inference.protocol import Outputs

_FATAL_ONLY = 4


class OnnxRuntimeEngine:
    def __init__(self, graph: bytes, precision: str = "fp32", threads: int = 1) -> None:
        self.name = f"onnxruntime {precision}"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Errors come as exceptions, so the log would only repeat them.
        options.log_severity_level = _FATAL_ONLY
        # Workers that spin between frames take the cores of the other senses.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no other base.
            raise EngineError(f"ONNX Runtime cannot load it: {error}") from error
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, batch: np.ndarray) -> Outputs:
        try:
            values = self._session.run(self._outputs, {self._input: batch})
        except Exception as error:
            raise EngineError(f"ONNX Runtime cannot run it: {error}") from error
        return dict(zip(self._outputs, values, strict=True))
