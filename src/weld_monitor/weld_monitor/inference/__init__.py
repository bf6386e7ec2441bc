"""Model files, and the back ends that run them."""

import os

# ONNX Runtime's own wheels send usage reports to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
