"""Finds in a bag the sensors that a recipe uses."""

from collections.abc import Mapping
from contextlib import suppress

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import Samples, find_topic, read_samples
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import sensor_topics
from weld_monitor.samples import CellState, Frame, Profile, Sound

SENSOR_KINDS: dict[str, type] = {
    "camera": Frame,
    "profiler": Profile,
    "microphone": Sound,
    "cell": CellState,
}
_USERS: dict[type, tuple[str, ...]] = {
    Frame: ("vision", "ring"),
    Profile: ("bead",),
    Sound: ("sound",),
}


def read_sensors(bag: Bag, book: RecipeBook, mapped: Mapping[str, str] | None = None) -> Samples:
    """Takes each from the topic in `mapped`, else the recipe's, else the only one of its type."""
    recipes = book.by_job.values() or [book.base]
    kinds: list[type] = [
        kind
        for kind, senses in _USERS.items()
        if any(getattr(recipe, sense).enabled for recipe in recipes for sense in senses)
    ]
    names = {}
    for kind, topic in sensor_topics(book.base).items():
        with suppress(InputError):
            names[kind] = find_topic(bag, kind, topic.name) or ""
    names |= {SENSOR_KINDS[sensor]: name for sensor, name in (mapped or {}).items()}
    samples = read_samples(bag, [*kinds, CellState], names)
    if not samples.topics:
        raise InputError(
            f"{bag.path} has no camera, profiler, microphone or cell topic that the recipe uses: "
            "see what it holds with 'weld inspect'"
        )
    return samples
