"""Progress bars, on standard error and only where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
# Takes the name of a step, how many of its items are done, and how many it has.
OnProgress = Callable[[str, int, int], object]


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(items, escape(description), total, console=Console(stderr=True), transient=True)


def unreported(step: str, done: int, total: int) -> None:
    """For a caller that shows no progress."""


def reported(items: Iterable[T], step: str, total: int, on_progress: OnProgress) -> Iterator[T]:
    on_progress(step, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        on_progress(step, done, total)


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield unreported
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("")
        yield lambda step, done, total: bars.update(
            bar, description=escape(step), completed=done, total=total
        )
