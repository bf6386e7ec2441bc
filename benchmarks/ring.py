"""Measures the round-seam inspector on simulated parts, from seeds that trained nothing."""

import sys
import tempfile
from pathlib import Path
from typing import get_args

from weld_monitor.core.libraries import limit_libraries

limit_libraries()
sys.path.append(str(Path(__file__).parents[1] / "src/weld_monitor/test/senses/ring"))

import numpy as np  # noqa: E402
from drawn_rings import draw_ring  # noqa: E402

from weld_monitor.app.recipe import Recipe  # noqa: E402
from weld_monitor.app.recipe_file import load_recipe  # noqa: E402
from weld_monitor.cli.output import print_rows  # noqa: E402
from weld_monitor.core.evidence import GOOD  # noqa: E402
from weld_monitor.samples import Frame, Header, Moment  # noqa: E402
from weld_monitor.senses.ring.sense import RingInspection, RingInspector  # noqa: E402
from weld_monitor.senses.ring.settings import Fill  # noqa: E402
from weld_monitor.senses.ring.teacher import RingTeacher  # noqa: E402
from weld_monitor.sim.ring import DEFECTS, simulate_part  # noqa: E402
from weld_monitor.training import ring_parts  # noqa: E402

FIRST_SEED = 400_000
LABELS = [label for defect in DEFECTS for label in (GOOD, defect)]
NOW = Moment(0.0)


def inspect(inspector: RingInspector, pixels: np.ndarray) -> RingInspection:
    return inspector.process(Frame(Header(), pixels), NOW)[0]


def geometry(name: str, errors: list[list[float]]) -> dict[str, object]:
    offset, width, continuity = np.abs(errors).T
    return {
        "images": name,
        "found": f"{np.isfinite(offset).sum()} of {len(offset)}",
        "within_0.3_and_0.5_px": int(((offset <= 0.3) & (width <= 0.5)).sum()),
        **{
            f"{figure}_p{rank}": np.nanpercentile(values, rank)
            for figure, values in (("offset", offset), ("width", width), ("continuity", continuity))
            for rank in (95, 100)
        },
    }


def misses(truth: object, found: RingInspection) -> list[float]:
    return [getattr(found, n) - getattr(truth, n) for n in ("offset_px", "width_px", "continuity")]


def decisions(name: str, inspections: list[RingInspection]) -> dict[str, object]:
    labels = [LABELS[n % len(LABELS)] for n in range(len(inspections))]
    parts = [ring_parts.Labelled(Path(), label, np.nan) for label in labels]
    summary = ring_parts.summary(parts, inspections)
    keys = ("parts", "defects_accepted", "good_not_accepted", "not_decidable", "recall", "accuracy")
    return {"recipe": name, **{key: summary[key] for key in keys}}


def taught(setup: int) -> dict[str, object]:
    teacher = RingTeacher(Recipe().ring)
    for n in range(30):
        teacher.study(n, Frame(Header(), simulate_part(300_000 + n, setup=setup).pixels), NOW)
    with tempfile.TemporaryDirectory() as folder:
        content = {"ring": teacher.conclude(Path(folder)).settings}
        inspector = RingInspector(
            Recipe.model_validate(content, context={"folder": Path(folder)}).ring
        )
    parts = (simulate_part(FIRST_SEED + n, LABELS[n % len(LABELS)], setup=setup) for n in range(84))
    return decisions(f"taught, set-up {setup}", [inspect(inspector, p.pixels) for p in parts])


def accuracy() -> None:
    fills = get_args(Fill)
    inspectors = [RingInspector(load_recipe("ring", {"ring.stain_fill": f}).ring) for f in fills]
    results: list[list[RingInspection]] = [[] for _ in fills]
    errors = []
    for n in range(500):
        part = simulate_part(FIRST_SEED + n, LABELS[n % len(LABELS)])
        for inspector, result in zip(inspectors[: None if n < 140 else 1], results, strict=False):
            result.append(inspect(inspector, part.pixels))
        errors.append(misses(part, results[0][-1]))
    rows = [decisions(f"ring, {f} fill", r) for f, r in zip(fills, results, strict=True)]
    print_rows([*rows, taught(1), taught(2)], False)
    bare = RingInspector(Recipe().ring)
    drawn = (draw_ring(FIRST_SEED + n, sides=(240, 800)) for n in range(200))
    others = [misses(ring, inspect(bare, ring.pixels)) for ring in drawn]
    print_rows([geometry("simulator", errors), geometry("second generator", others)], False)


if __name__ == "__main__":
    accuracy()
