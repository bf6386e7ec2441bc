"""Tells whether a replay has been made before."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.recordings.file_kinds import is_paperwork
from weld_monitor.recordings.opening import versions_of

_PACKAGE = Path(__file__).parents[2]


@dataclass(frozen=True)
class Identity:
    """Replays with one `name` are of the same weld by the same recipe, and count as one.

    An earlier outcome still stands if its `version` is the same too: then no file was touched.
    """

    name: str
    version: str


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def book_digest(book: RecipeBook) -> str:
    """It changes with any value or model of any job."""
    from weld_monitor.records.provenance import provenance

    recipes = book.base, *book.by_job.values()
    return digest([list(book.by_job), *(provenance("", one).recipe.sha256 for one in recipes)])


def identify(path: Path, book: str, topics: Mapping[str, str], output: Path | None) -> Identity:
    """`book` is a `book_digest`. Labels and notes, and the records in `output`, do not count."""
    every_file = versions_of(path)
    if output and output.is_relative_to(path.resolve()):
        every_file = [each for each in every_file if not each[0].is_relative_to(output)]
    # New data under an old name are another weld. A folder's files show that by their sizes.
    sizes = [(file, size) for file, size, _ in every_file if not is_paperwork(file)]
    name = digest((path.resolve(), every_file if path.is_file() else sizes, book, topics))
    return Identity(name, digest((name, every_file, _code_changed_ns())))


@cache
def _code_changed_ns() -> int:
    return max(file.stat().st_mtime_ns for file in _PACKAGE.rglob("*.py"))
