"""Builds models at each of their precisions, with our builder code and TensorRT-RTX.

With no argument, builds the shipped ones.
"""

import sys
from typing import Any

import tensorrt_rtx_bindings

from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import EngineError
from weld_monitor.inference.model import load_model, shipped_models
from weld_monitor.inference.tensorrt_builder import build_plan
from weld_monitor.inference.variants import Variant, usable_variants


def build(variant: Variant) -> dict[str, Any]:
    row = {"model": variant.folder.name, "precision": variant.precision, "plan_mb": None}
    if variant not in usable_variants(variant.folder):
        return row | {"error": "made from another model.onnx: run models/variants.sh"}
    try:
        plan = build_plan(tensorrt_rtx_bindings, variant.graph.read_bytes())
    except EngineError as error:
        return row | {"error": str(error)}
    return row | {"plan_mb": len(plan) / 1e6, "error": None}


def main() -> int:
    folders = [load_model(name).folder for name in sys.argv[1:] or shipped_models()]
    variants = [Variant(folder, each) for folder in folders for each in ("fp32", "fp16", "int8")]
    rows = [build(variant) for variant in variants if variant.graph.exists()]
    print(f"TensorRT-RTX {tensorrt_rtx_bindings.__version__}")
    print_rows(rows, as_json=False)
    return not rows or any(row["error"] for row in rows)


if __name__ == "__main__":
    sys.exit(main())
