"""Finds labelled sound: class folders of files, bags with label files, or a label file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from weld_monitor.bags.reader import is_bag
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.recordings.labels import LABEL_FILE, Span, read_spans, snake_case
from weld_monitor.recordings.sound import SUFFIXES


def find_spans(paths: Iterable[Path], good: str = GOOD) -> dict[Path, list[Span]]:
    """Each weld's spans. Sound with no label counts as good, but only where none has one."""
    spans = [span for path in paths for span in _spans_at(path)]
    unlabelled = [span.bag for span in spans if not span.label]
    if unlabelled and len(unlabelled) < len(spans):
        raise InputError(
            f"'{unlabelled[0]}' has no label, though other sound has: "
            f"move it into a folder named for its class, or list it in a {LABEL_FILE}"
        )
    welds = defaultdict(list)
    for span in spans:
        label = GOOD if span.label in ("", snake_case(good)) else span.label
        welds[span.bag.resolve()].append(Span(span.bag, label, span.start_s, span.end_s))
    return dict(welds)


def _spans_at(path: Path) -> list[Span]:
    if not path.exists():
        raise InputError(f"nothing at '{path}': give sound files, folders of them, or bags")
    if path.suffix.lower() == ".csv":
        return read_spans(path)
    spans = list(_walk(path, "", 0))
    if not spans:
        raise InputError(f"no sound in '{path}': give WAV, FLAC, MP3 or M4A files, or bags")
    return spans


def _walk(path: Path, label: str, depth: int) -> Iterator[Span]:
    if (path / LABEL_FILE).is_file():
        yield from read_spans(path)
    elif (path.is_file() and path.suffix.lower() in SUFFIXES) or is_bag(path):
        yield Span(path, label)
    elif path.is_dir() and depth < 8:
        label = snake_case(path.name) if depth == 1 else label
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _walk(child, label, depth + 1)
