"""Labelled pictures of parts: as tiles to train on, and as predictions to evaluate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.text import snake_case
from weld_monitor.recordings.tables import Column, read_table
from weld_monitor.senses.ring.geometry import GEOMETRY_DEFECTS
from weld_monitor.senses.ring.sense import NOT_DECIDABLE, OK, RingInspection, rejecting
from weld_monitor.senses.ring.tiles import TILE_PX, cut_tiles, tile_angles
from weld_monitor.training.evaluation.curves import full_recall_threshold
from weld_monitor.training.evaluation.scores import Predictions, screening_scores

PARTS_FILE = "parts.csv"
_COLUMNS = (
    Column("image", ("file", "path", "picture"), text=True),
    Column("label", ("class", "defect"), text=True),
    Column("angle_deg", ("angle",), {"deg": 1, "°": 1, "rad": 180 / math.pi}, required=False),
)
_GOOD_TILES = 8


@dataclass(frozen=True)
class Labelled:
    """`angle_deg` is where a surface defect lies, clockwise from +x; NaN if not given."""

    image: Path
    label: str
    angle_deg: float


def read_labelled(path: Path) -> list[Labelled]:
    """The rows of a table of parts, or of the one in a folder."""
    path = path / PARTS_FILE if path.is_dir() else path
    table = read_table(path, _COLUMNS)
    angles = table.get("angle_deg", np.full(len(table["image"]), math.nan))
    parts: dict[Path, Labelled] = {}
    for row, values in enumerate(zip(table["image"], table["label"], angles, strict=True), 1):
        image = path.parent / values[0].replace("\\", "/")
        if not image.is_file() or not snake_case(values[1]) or math.isinf(values[2]):
            raise InputError(f"{path}: row {row} ('{values[0]}'): give an image and its label")
        if image in parts:
            raise InputError(f"{path}: row {row} repeats '{values[0]}': give each image once")
        parts[image] = Labelled(image, snake_case(values[1]), float(values[2]))
    return list(parts.values())


def training_tiles(strip: np.ndarray, part: Labelled) -> list[tuple[str, np.ndarray]]:
    """Labelled tiles: some of a good part, or those on and well away from a placed defect."""
    angles = tile_angles(strip)
    tile_deg = 360 * TILE_PX / strip.shape[1]
    chosen: list[tuple[str, np.ndarray]] = []
    if part.label != GOOD:
        if math.isnan(part.angle_deg):
            return []
        # In use, some tile's middle is always within a quarter of a tile of the defect.
        shifted = part.angle_deg + tile_deg * np.array([-0.27, -0.1, 0.1, 0.27])
        chosen += [(part.label, tile) for tile in cut_tiles(strip, shifted)]
        angles = angles[np.abs((angles - part.angle_deg + 180) % 360 - 180) > 1.25 * tile_deg]
    tiles = cut_tiles(strip, angles)
    if len(tiles):
        # The least even tiles, such as stained ones, are what a classifier would trip on.
        coarse = tiles.reshape(len(tiles), 4, TILE_PX // 4, 4, -1).mean(axis=(2, 4))
        order = np.argsort(-np.abs(coarse - np.median(coarse, axis=0)).max(axis=(1, 2)))
        spread = np.linspace(0, 1, _GOOD_TILES) ** 3 * (len(order) - _GOOD_TILES)
        picks = np.unique((spread.astype(int) + np.arange(_GOOD_TILES)).clip(0, len(order) - 1))
        chosen += [(GOOD, tiles[index]) for index in order[picks]]
    return chosen


def predictions(parts: Sequence[Labelled], inspections: Sequence[RingInspection]) -> Predictions:
    """Each part as a run of its own. Geometry names a part's defect before the surface does."""
    names = {part.label for part in parts} | {n for i in inspections for n in rejecting(i.defects)}
    classes = [GOOD, *sorted(names - {GOOD})]
    probabilities = np.zeros((len(parts), len(classes)))
    for row, inspection in zip(probabilities, inspections, strict=True):
        worst = max(inspection.defects.values(), default=0.0)
        rejects = rejecting(inspection.defects)
        rivals = [n for n in rejects if n in GEOMETRY_DEFECTS] or rejects or classes[1:]
        row[0] = 1 - worst
        if rivals:
            row[classes.index(max(rivals, key=lambda n: inspection.defects.get(n, 0)))] = worst
    return Predictions(
        classes,
        np.array([classes.index(part.label) for part in parts]),
        probabilities,
        np.arange(len(parts)),
        np.array([inspection.result == NOT_DECIDABLE for inspection in inspections]),
    )


def summary(parts: Sequence[Labelled], inspections: Sequence[RingInspection]) -> dict[str, float]:
    """Accept against reject. A part that is not decidable is not accepted.

    `full_recall_probability` is the highest `ring.reject_probability` that rejects each defective
    part that only the classifier can.
    """
    defective = np.array([part.label != GOOD for part in parts])
    rejected = np.array([inspection.result != OK for inspection in inspections])
    suspicion = np.array([inspection.suspicion for inspection in inspections])
    by_geometry = np.array(
        [any(n in GEOMETRY_DEFECTS for n in rejecting(i.defects)) for i in inspections]
    )
    needed = defective & ~by_geometry & np.isfinite(suspicion)
    return {
        "parts": len(parts),
        "defective": int(defective.sum()),
        "defects_accepted": int((defective & ~rejected).sum()),
        "good_not_accepted": int((~defective & rejected).sum()),
        "not_decidable": sum(inspection.result == NOT_DECIDABLE for inspection in inspections),
        **screening_scores(defective, rejected),
        "full_recall_probability": full_recall_threshold(needed, suspicion),
    }
