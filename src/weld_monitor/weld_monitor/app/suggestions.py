"""Suggests `cell.signals` for a recording that the monitor cannot read, or reads only in part."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from weld_monitor.bags.reader import Bag
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.logs import LOG_COLUMNS
from weld_monitor.recordings.tables import read_titles, table_kind
from weld_monitor.sensors.cell.quantities import READINGS
from weld_monitor.sensors.cell.suggest import (
    Suggestions,
    may_hold_signals,
    suggest_columns,
    suggest_topics,
)

_TRANSFORMS_READ = 200


def suggest_for_bag(bag: Bag) -> Suggestions:
    return suggest_topics(_examples(bag))


def _examples(bag: Bag) -> Iterator[tuple[str, Any]]:
    for topic, type_name in sorted(bag.topics.items()):
        if may_hold_signals(type_name):
            count = _TRANSFORMS_READ if type_name.endswith("/TFMessage") else 1
            with suppress(InputError):  # a type that the bag does not define has nothing to offer
                for message in islice(bag.messages([topic]), count):
                    yield topic, bag.deserialise(message)


def suggest_for_table(path: Path) -> Suggestions:
    """Leaves out the columns that are read under their usual titles."""
    try:
        suggestions = suggest_columns(read_titles(path, LOG_COLUMNS))
    except InputError:
        return {}
    usual = {one.name for one in LOG_COLUMNS if table_kind(path, {one.name: [one]})}
    return {
        name: keys for name, keys in suggestions.items() if READINGS.get(name, name) not in usual
    }
