"""The option --sense, of the commands that look at one sensor."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.opening import open_recording
from weld_monitor.recordings.reading import StreamChoice

# Recipes and the monitor take a while to import, so each function imports what it needs.
if TYPE_CHECKING:
    from weld_monitor.app.recipe import Recipe


def add_sense_option(parser: argparse.ArgumentParser, kind: str) -> None:
    help = f"the recipe's section to use in place of '{kind}'"
    parser.add_argument("--sense", type=str.lower, metavar="NAME", help=help)


def recipe_with_sense(args: argparse.Namespace, kind: str) -> "Recipe":
    """The recipe, with the section that --sense names as its section `kind`."""
    from weld_monitor.app.recipe_file import load_recipe

    if args.sense and not args.recipe:
        raise InputError("--sense names a section of a recipe: give --recipe too")
    recipe = load_recipe(args.recipe or "")
    if not args.sense:
        return recipe
    from weld_monitor.app.one_sense import in_usual_place

    return in_usual_place(recipe, kind, args.sense)


def stream_choice(args: argparse.Namespace) -> StreamChoice | None:
    return partial(stream_of_sense, args) if args.sense else None


def stream_of_sense(args: argparse.Namespace, path: Path) -> str | None:
    """The stream that replay would give the sense that --sense names, if there is a choice."""
    if not args.sense or len((recording := open_recording(path)).streams) == 1:
        return None
    from weld_monitor.app.layout import Layout
    from weld_monitor.app.recipe_file import load_recipe
    from weld_monitor.app.streams import SensorStreams

    layout = Layout.of(load_recipe(args.recipe).changed(args.sense, enabled=True))
    sensor = layout.senses[args.sense].sensor.name
    if stream := SensorStreams(recording, layout).names.get(sensor):
        return stream
    raise InputError(f"{path} has no stream for {sensor}: see what it holds with 'weld inspect'")
