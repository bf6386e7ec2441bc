"""Teaches as `weld teach` does, and then scores as `weld replay --score` does."""

import os
import sys
from dataclasses import asdict
from typing import Any

from weld_monitor.console.lesson import Lesson, Order
from weld_monitor.console.rejudging import rejudge, result_of
from weld_monitor.core.errors import InputError
from weld_monitor.core.libraries import limit_libraries
from weld_monitor.core.plain import plain
from weld_monitor.core.progress import OnProgress, reported

_NICENESS = 14


def _compare(lesson: Lesson, order: Order, on_progress: OnProgress) -> dict[str, Any]:
    """By recipe: its score, and its result for each reviewed weld."""
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.replay.scoring import Score
    from weld_monitor.recordings.labels import spans_of

    spans, compared = spans_of(weld.bag for weld in order.reviewed), {}
    for name, path in ("current", lesson.current), ("new", lesson.recipe):
        if not path.exists():
            continue
        book, step = RecipeBook.load(path), f"trying the {name} recipe on the reviewed welds"
        score, results = Score(book), []
        for weld in reported(order.reviewed, step, len(order.reviewed), on_progress):
            outcome = rejudge(weld, book)
            if weld.bag not in order.good and not outcome.error:
                score.add(outcome.welds, spans.get(weld.bag.resolve(), []))
            results.append(result_of(outcome).model_dump())
        compared[name] = {"score": score.row(), "welds": results}
    return compared


def run(lesson: Lesson) -> None:
    from weld_monitor.app.teaching.teach import Request, teach

    def on_progress(step: str, done: int, total: int) -> None:
        if lesson.cancel_mark.exists():
            raise KeyboardInterrupt  # which no step takes for the fault of one recording
        lesson.note({"step": step, "done": done, "total": total})

    order = lesson.order()
    try:
        request = Request(
            order.good, lesson.recipe, lesson.start, keep_all=order.keep_all, workers=1
        )
        account = teach(request, on_progress)
        compared = _compare(lesson, order, on_progress)
    except (InputError, OSError) as error:
        lesson.note({"error": str(error)})
    except KeyboardInterrupt:
        lesson.note({"error": "It was cancelled."})
    else:
        lesson.note(plain({"account": asdict(account), "compared": compared}))


if __name__ == "__main__":
    os.nice(_NICENESS)
    limit_libraries()
    run(Lesson(sys.argv[1]))
