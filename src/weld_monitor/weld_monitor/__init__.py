"""Weld Monitor: watches a robotic arc weld and tells the cell to continue, adjust or stop."""

import os

# ONNX Runtime's own wheels send usage reports to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
