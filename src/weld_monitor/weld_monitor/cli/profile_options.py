"""The options that `weld measure` and `weld gauge` share."""

import argparse
import math
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from weld_monitor.cli.destinations import add_force_option
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense, stream_of_sense
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.settings import Section
from weld_monitor.recordings.images import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_frames
from weld_monitor.recordings.opening import is_plain_bag, open_recording
from weld_monitor.recordings.profile_matrix import check_has_x
from weld_monitor.recordings.profiles import Scan
from weld_monitor.recordings.reading import is_table, read_scans, samples_of
from weld_monitor.samples import CellState, Frame, Moment
from weld_monitor.senses.bead.settings import BeadSettings

_Section = TypeVar("_Section", bound=Section)


class Setup(NamedTuple):
    """The sections that measuring needs. Without --recipe, the others are never loaded."""

    bead: BeadSettings = BeadSettings()
    procedure: Procedure = Procedure()
    inference: InferenceSettings = InferenceSettings()


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < 1e6:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return value


def add_profile_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a recording, a table of x and z in mm, or a matrix with a row for each profile",
    )
    add("--laser", metavar="FILE", help="from 'weld laser calibrate'; then give images or videos")
    add("--z-down", action="store_true", default=None, help="z is distance (default for bags)")
    add("--z-up", action="store_false", dest="z_down", help="z is height (default for tables)")
    add("--unit", type=str.lower, choices=("m", "mm"), help="of a bag's clouds (default: m)")
    add("--pitch", type=positive, metavar="MM", help="between the columns of a matrix of heights")
    add("--window", nargs=2, type=float, metavar=("XMIN", "XMAX"), help="use only this stretch")
    add("--topic", help="the recording's stream of profiles")
    add("--recipe", default="", help="take the bead settings from this recipe")
    add_sense_option(parser, "bead")
    add_force_option(parser, "an output file")


def setup_from(args: argparse.Namespace, thickness_mm: float | None = None, **bead: Any) -> Setup:
    """The recipe's sections, with each option that was given put over them."""
    setup = Setup()
    if args.recipe or args.sense:
        recipe = recipe_with_sense(args, "bead")
        setup = Setup(recipe.bead, recipe.procedure, recipe.inference)
    if args.laser or setup.bead.laser:
        if args.unit or args.pitch or args.z_down is not None:
            raise InputError("a laser's calibration fixes the unit and z: leave those options out")
        bead["z_down"], bead["cloud_unit"] = True, "m"
    elif len(args.files) > 1:
        raise InputError("give one file of profiles at a time, or --laser for a camera's frames")
    else:
        bead["z_down"], bead["cloud_unit"] = _z_down(args), _cloud_unit(args)
    if args.window:
        bead["window_min_mm"], bead["window_max_mm"] = sorted(args.window)
    procedure = _changed("procedure", setup.procedure, {"plate_thickness_mm": thickness_mm})
    return Setup(_changed("bead", setup.bead, bead), procedure, setup.inference)


def _changed(name: str, section: _Section, options: dict[str, Any]) -> _Section:
    given = {key: value for key, value in options.items() if value is not None}
    try:
        return section.model_validate(section.model_dump() | given)
    except ValidationError as error:
        raise InputError(f"{name}: {first_fault(error)}; correct the option") from None


def holds_tables(path: Path) -> bool:
    """Whether its profiles come from a table, and not from the profiler's driver."""
    if is_plain_bag(path):
        return False
    return is_table(path) or any(s.z_is_distance for s in open_recording(path).streams.values())


def _cloud_unit(args: argparse.Namespace) -> str | None:
    stated: str | None = args.unit
    if not holds_tables(args.files[0]):
        return stated
    if stated == "m":
        raise InputError("--unit is for clouds: name a table's unit in its header, as in 'x (m)'")
    return "m"  # which leaves the values as they were read


def _z_down(args: argparse.Namespace) -> bool | None:
    """None leaves it to the recipe."""
    stated: bool | None = args.z_down
    if is_table(args.files[0]):
        return bool(stated)
    if not holds_tables(args.files[0]):
        return stated
    if stated is not None:
        raise InputError(
            f"{args.files[0]} is a weld folder: state z in its recording.yaml, or give its table"
        )
    return True


def scans_from(args: argparse.Namespace, setup: Setup) -> Iterator[Scan]:
    if args.laser or setup.bead.laser:
        return _camera_scans(args, setup)
    if args.files[0].suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES:
        raise InputError(f"{args.files[0]} holds frames: give --laser with a calibration")
    if args.pitch and not is_table(args.files[0]):
        raise InputError("--pitch is for a lone matrix: set pitch_mm in recording.yaml")
    # A groove's corners are of use as columns too.
    if is_table(args.files[0]) and not args.pitch and setup.bead.joint != "groove":
        check_has_x(args.files[0])
    return read_scans(args.files[0], _topic(args, setup), args.pitch)


def _camera_scans(args: argparse.Namespace, setup: Setup) -> Iterator[Scan]:
    from weld_monitor.app.recipe_file import load_recipe
    from weld_monitor.sensors.laser_line.spec import LaserLineSettings
    from weld_monitor.sensors.laser_line.stage import LaserLine

    camera, calibration = recipe_with_sense(args, "bead").camera, args.laser
    if setup.bead.laser:
        named = load_recipe(args.recipe).sections.get(setup.bead.laser)
        if not isinstance(named, LaserLineSettings):
            raise InputError(f"the recipe has no laser_line section '{setup.bead.laser}': add one")
        camera, calibration = named, args.laser or named.calibration
    stage, numbers = LaserLine(camera, calibration), count()
    for path in args.files:
        for time_s, frame, cell in _timed_frames(args, path):
            (profile,) = stage.process(frame, Moment(0.0))
            yield Scan(next(numbers), profile, time_s, cell=cell)


def _timed_frames(args: argparse.Namespace, path: Path) -> Iterator[tuple[float, Frame, CellState]]:
    """Stills have no time."""
    cell = CellState()
    if path.suffix.lower() in IMAGE_SUFFIXES:
        yield from ((math.nan, frame, cell) for frame in read_frames(path))
        return
    recording, found = open_recording(path), False
    topic = args.topic or stream_of_sense(args, path)
    for time_s, sample in samples_of(recording, (Frame, CellState), {Frame: topic}):
        if isinstance(sample, CellState):
            cell = sample
        else:
            found = True
            yield time_s, sample, cell
    if not found:
        raise InputError(f"{path} holds no frames: see what it holds with 'weld inspect'")


def _topic(args: argparse.Namespace, setup: Setup) -> str | None:
    """Unless one is named, the bag's only profile topic will do."""
    if args.sense and not (args.topic or is_table(args.files[0])):
        return stream_of_sense(args, args.files[0])
    return args.topic or (setup.bead.topic if args.recipe else None)
