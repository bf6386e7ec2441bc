"""weld preview"""

import argparse
from pathlib import Path

from weld_monitor.app.preview import choose_frames
from weld_monitor.cli.destinations import add_force_option, check_file
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.pictures import write_picture
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense, stream_choice
from weld_monitor.senses.vision.drawing import draw_regions
from weld_monitor.senses.vision.propose import propose_regions
from weld_monitor.senses.vision.regions import cut_regions
from weld_monitor.senses.vision.settings import WHOLE_TABLE
from weld_monitor.sensors.camera.health import ViewCheck


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="an image, or any recording of a camera")
    parser.add_argument(
        "--recipe", default="", metavar="NAME_OR_FILE", help="default: propose regions"
    )
    add_sense_option(parser, "vision")
    parser.add_argument(
        "--frame", type=int, metavar="N", help="counted from 0; default: one with a clear arc"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("preview.png"), help="default: %(default)s"
    )
    add_force_option(parser, "a picture")


def run(args: argparse.Namespace) -> None:
    check_file(args.output, args.force, [args.source], (".png", ".jpg", ".jpeg"))
    recipe = recipe_with_sense(args, "vision")
    frames = choose_frames(args.source, recipe, args.frame, stream_choice(args))
    table = (
        (recipe.vision.regions or WHOLE_TABLE) if args.recipe else propose_regions(frames.values())
    )
    number, frame = frames.popitem()
    picture = draw_regions(frame.pixels, cut_regions(frame.pixels, table))
    write_picture(args.output, picture)
    view = ViewCheck().check(frame.pixels).fault or "clear"
    shown = {"frame": number, "view": view, "picture": args.output}
    rows = ({"region": name, **region.model_dump(), **shown} for name, region in table.items())
    print_rows(rows, args.json)
