"""What weld replay prints: a row for each weld or part, or the scores."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import Outcome
from weld_monitor.cli.output import print_rows
from weld_monitor.core.text import printable
from weld_monitor.recordings.labels import Span

WELD_COLUMNS = (
    "bag",
    "weld",
    "result",
    "stop_s",
    "stop_mm",
    "length_mm",
    "length_assumed",
    "reason",
)
PART_COLUMNS = ("bag", "part", "result", "welds", "reason")
_log = logging.getLogger(__name__)


def warn_of_parts(bag: Path, outcome: Outcome) -> None:
    """The table of welds has no row for a seam that is missing, and shows a repeated one as ok."""
    for part in outcome.parts:
        if part.missing or part.repeated:
            name = f"part {part.part}" if part.part else "a part"
            _log.warning("%s", printable(f"{bag}: {name} is {part.result}: {part.reason}"))


def weld_rows(bag: Path, recipe: str, outcome: Outcome) -> Iterator[dict[str, Any]]:
    common = {
        "bag": bag,
        "recipe": recipe,
        "dropped": outcome.dropped,
        "error": outcome.error or None,
    }
    parts = {weld.weld: part for part in outcome.parts for weld in part.welds}
    for weld in outcome.welds:
        summary, part = weld.summary, parts.get(weld.summary.weld)
        yield common | {
            "weld": summary.weld,
            "part": summary.part,
            "seam": summary.seam,
            "job": summary.job,
            "result": summary.result,
            "start_s": weld.start_s,
            "end_s": weld.end_s,
            "stop_s": weld.stop_s,
            "stop_mm": summary.stop_mm,
            "length_mm": summary.length_mm,
            "length_assumed": summary.length_assumed,
            "reason": summary.reason,
            "findings": [finding.cause for finding in summary.findings],
            "repairs": summary.repairs or None,
            "scanned_mm": min((scan.bead_mm for scan in summary.scans), default=None),
            "layer_height_mm": summary.measures.get("layer_height_mm"),
            "fill_percent": summary.measures.get("fill_percent"),
            "part_result": part.result if part else None,
            "part_reason": part.reason if part else None,
        }
    if not outcome.welds:
        reason = outcome.error or f"no weld was found. {outcome.obstacle}".strip()
        yield common | {
            "weld": None,
            "result": "not_decidable",
            "stop_s": math.nan,
            "reason": reason,
        }


def part_rows(bag: Path, recipe: str, outcome: Outcome) -> Iterator[dict[str, Any]]:
    common = {"bag": bag, "recipe": recipe, "error": outcome.error or None}
    for part in outcome.parts:
        yield common | {
            "part": part.part,
            "job": part.job,
            "result": part.result,
            "reason": part.reason,
            "welds": [weld.weld for weld in part.welds],
            "missing": part.missing,
            "repeated": part.repeated,
        }
    if not outcome.parts:
        reason = outcome.error or "no weld names its part, and the recipe lists no seams"
        yield common | {"part": None, "result": "not_decidable", "reason": reason}


def print_scores(
    outcomes: Iterator[tuple[Path, str, Outcome]],
    books: dict[str, RecipeBook],
    spans: dict[Path, list[Span]],
    as_json: bool,
) -> None:
    from weld_monitor.app.replay.scoring import Score

    scores = {name: Score(book) for name, book in books.items()}
    for bag, recipe, outcome in outcomes:
        if not outcome.error:
            scores[recipe].add(outcome.welds, spans.get(bag.resolve(), ()))
    rows = {name: score.row() for name, score in scores.items()}
    if as_json:
        print_rows(({"recipe": name, **row} for name, row in rows.items()), as_json)
    else:
        figures = next(iter(rows.values()))
        print_rows(
            ({"": f, **{name: row[f] for name, row in rows.items()}} for f in figures), False
        )
