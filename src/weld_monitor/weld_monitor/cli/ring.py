"""weld ring: inspects pictures of round parts, and teaches, evaluates or simulates them."""

import argparse
import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cv2

from weld_monitor.app.one_sense import supervise
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.cli.destinations import check_empty_folder
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.pictures import write_picture
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.progress import progress
from weld_monitor.recordings.images import frame_files, read_frames
from weld_monitor.recordings.tables import write_csv
from weld_monitor.samples import Frame, Moment
from weld_monitor.senses.ring.results import RingInspection
from weld_monitor.senses.ring.sense import OK, RingInspector, look_at
from weld_monitor.senses.ring.tiles import unwrap_seam
from weld_monitor.sensors.camera.stage import Camera
from weld_monitor.sim.ring import DEFECTS, FULL_SIZE, SIZE, simulate_part
from weld_monitor.training import ring_parts

MAX_SIMULATED = 100_000
_NOW = Moment(0.0)
_COLUMNS = ("source", "found", "offset_px", "width_px", "continuity", "result", "reason")
_FROM_BAYER = {
    "rggb": cv2.COLOR_BayerRGGB2BGR,
    "bggr": cv2.COLOR_BayerBGGR2BGR,
    "gbrg": cv2.COLOR_BayerGBRG2BGR,
    "grbg": cv2.COLOR_BayerGRBG2BGR,
}
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="*", metavar="IMAGE", help="images or folders of them, one part in each")
    add("--recipe", default="", help="part types, limits and models; without it, only measures")
    add_sense_option(parser, "ring")
    add("--bayer", choices=tuple(_FROM_BAYER), help="see stains in a raw mosaic")
    add = parser.add_mutually_exclusive_group().add_argument
    add("-o", "--pictures", type=Path, metavar="DIR", help="write annotated pictures")
    add("--teach", type=Path, metavar="DIR", help="learn a recipe from IMAGEs of good parts")
    add("--tiles", type=Path, metavar="DIR", help="cut labelled parts for 'weld train vision'")
    add("--evaluate", type=Path, metavar="PAGE", help="score the recipe on labelled parts")
    add("--simulate", type=Path, metavar="DIR", help="write simulated parts and their parts.csv")
    parser.epilog = "For --tiles and --evaluate, IMAGE is a parts.csv or a folder with one."
    add = parser.add_argument_group("with --simulate").add_argument
    add("--count", type=int, default=20, help="how many parts (default %(default)s)")
    add("--seed", type=int, default=0, help="of the first part; the others count on from it")
    add("--labels", nargs="+", choices=(GOOD, *DEFECTS), metavar="LABEL",
        help=f"taken in turn, from {GOOD}, {', '.join(DEFECTS)}; default: half good")  # fmt: skip
    add("--setup", type=int, help="one part type and finish for all; default: each its own")
    add("--no-stains", action="store_true", help="leave out the gold and violet stains")
    add("--full-size", action="store_true", help="2 MP, where the recipe 'ring' expects 640x512")


def run(args: argparse.Namespace) -> None:
    if bool(args.images) == bool(args.simulate):
        raise InputError("give either images or --simulate; see 'weld ring --help'")
    if args.simulate:
        print_rows([_simulate(args)], args.json)
        return
    recipe = recipe_with_sense(args, "ring")
    if args.teach:
        print_rows(_teach(args, recipe), args.json)
    elif args.tiles:
        print_rows(_write_tiles(args, recipe), args.json)
    elif args.evaluate:
        row = _evaluate(args, recipe)
        rows = [row] if args.json else [{"figure": k, "value": v} for k, v in row.items()]
        print_rows(rows, args.json)
    else:
        print_rows(_inspect(args, recipe), args.json, _COLUMNS)


def _frames(paths: Iterable[Any], recipe: Recipe, bayer: str | None) -> Iterator[tuple[str, Frame]]:
    """Each 8-bit frame with its source: as given, or its file in a folder."""
    files = [f if Path(path).is_dir() else path for path in paths for f in frame_files(path)]
    for file in progress(files, "Reading parts") if len(files) > 1 else files:
        camera = Camera(recipe.camera)
        for frame in read_frames(file):
            (frame,) = camera.process(frame, _NOW)
            if bayer:
                if frame.pixels.ndim != 2:
                    raise InputError(f"'{file}' is in colour already: leave --bayer out")
                frame = Frame(frame.header, cv2.cvtColor(frame.pixels, _FROM_BAYER[bayer]))
            yield str(file), frame


def _inspector(recipe: Recipe) -> RingInspector:
    inspector = RingInspector(recipe.ring, recipe.context)
    if inspector.simulated_model:
        _log.warning("the recipe's model learnt from simulated parts: do not trust it on real ones")
    return inspector


def _judge(inspector: RingInspector, frame: Frame, recipe: Recipe) -> RingInspection:
    """The part's measures, with the supervisor's result."""
    inspection: RingInspection
    inspection, evidence = inspector.process(frame, _NOW)
    ((_, summary),) = supervise(recipe, "ring", [(0.0, evidence)])
    causes = [f.cause for f in summary.findings if f.reaction != "record" and not f.sensor_fault]
    return replace(inspection, result=summary.result, reason=", ".join(causes) or summary.reason)


def _inspect(args: argparse.Namespace, recipe: Recipe) -> Iterator[dict[str, Any]]:
    inspector = _inspector(recipe)
    if args.pictures:
        check_empty_folder(args.pictures)
    for number, (source, frame) in enumerate(_frames(args.images, recipe, args.bayer), 1):
        row = {"source": source, **asdict(_judge(inspector, frame, recipe))}
        del row["header"]
        row["widths_px"] = row["widths_px"].astype(float).round(2)
        if args.pictures:
            row["picture"] = args.pictures / f"{number:04d}_{Path(source).stem[:100]}.png"
            write_picture(row["picture"], inspector.picture())
        yield row


def _teach(args: argparse.Namespace, recipe: Recipe) -> list[dict[str, Any]]:
    from weld_monitor.app.teaching.recipe_writer import recipe_text
    from weld_monitor.senses.ring.teacher import RingTeacher

    check_empty_folder(args.teach)
    teacher, sources = RingTeacher(recipe.ring, recipe.context), []
    for number, (source, frame) in enumerate(_frames(args.images, recipe, args.bayer)):
        teacher.study(number, frame, _NOW)
        sources.append(source)
    taught = teacher.conclude(args.teach)
    name = args.sense or "ring"
    content = load_recipe(args.recipe).model_dump(mode="json", exclude_unset=True)
    content["name"] = args.teach.resolve().name
    content[name] = {**content.get(name, {}), **taught.settings}
    for sense in ("vision", "bead", "sound", "electrical"):
        content.setdefault(sense, {"enabled": False})
    text = recipe_text(content, {name: taught.notes})
    write_atomically(args.teach / "recipe.yaml", text.encode())
    _log.warning("wrote %s. %s", args.teach / "recipe.yaml", " ".join(taught.notes))
    return [
        {"source": source, "used": oddness <= 1, "oddness": oddness}
        for source, oddness in zip(sources, taught.oddness, strict=True)
    ]


def _labelled_frames(
    args: argparse.Namespace, recipe: Recipe
) -> Iterator[tuple[ring_parts.Labelled, Frame]]:
    parts = {str(p.image): p for path in args.images for p in ring_parts.read_labelled(Path(path))}
    return ((parts[source], frame) for source, frame in _frames(parts, recipe, args.bayer))


def _write_tiles(args: argparse.Namespace, recipe: Recipe) -> list[dict[str, Any]]:
    check_empty_folder(args.tiles)
    counts: dict[str, int] = {}
    for number, (part, frame) in enumerate(_labelled_frames(args, recipe)):
        view = look_at(frame.pixels, recipe.ring)
        if view.seam is None:
            _log.warning("left out '%s', which shows no seam", part.image)
            continue
        strip = unwrap_seam(view.image, view.seam, recipe.ring.stain_fill)
        for index, (label, tile) in enumerate(ring_parts.training_tiles(strip, part)):
            # A part is one run, so that training never tests on tiles of a part that it learnt.
            write_picture(args.tiles / label / f"part{number:06d}" / f"{index}.png", tile)
            counts[label] = counts.get(label, 0) + 1
    if len(counts) < 2:
        raise InputError("the parts give under two classes: give surface defects an angle_deg")
    return [{"label": label, "tiles": count} for label, count in counts.items()]


def _evaluate(args: argparse.Namespace, recipe: Recipe) -> dict[str, float]:
    from weld_monitor.training.evaluation.page import write_page

    if args.evaluate.exists():
        raise InputError(f"'{args.evaluate}' exists: name a new page")
    inspector, parts, inspections = _inspector(recipe), [], []
    for part, frame in _labelled_frames(args, recipe):
        parts.append(part)
        inspections.append(_judge(inspector, frame, recipe))
    summary = ring_parts.summary(parts, inspections)
    errors = [
        {"image": str(part.image), "label": part.label, "result": i.result, "reason": i.reason}
        for part, i in zip(parts, inspections, strict=True)
        if (part.label == GOOD) != (i.result == OK)
    ]
    notes = ["Each part is a run. Unknown stands for not decidable, which is never accepted."]
    if inspector.simulated_model:
        notes.append("The model learnt from simulated parts.")
    figures = dict(summary)
    if math.isfinite(highest := figures.pop("full_recall_probability")):
        notes.append(f"Set ring.reject_probability below {highest:.4f} for full recall here.")
    tables: dict[str, Any] = {
        "Accept against reject": [{"figure": k, "value": v} for k, v in figures.items()],
        "Wrong decisions": errors,
    }
    predictions = {recipe.name or "no recipe": ring_parts.predictions(parts, inspections)}
    write_page(args.evaluate, "Round seams", predictions, notes, tables)
    return summary


def _simulate(args: argparse.Namespace) -> dict[str, Any]:
    if not 0 < args.count <= MAX_SIMULATED or min(args.seed, args.setup or 0) < 0:
        raise InputError(f"give a --count of 1 to {MAX_SIMULATED}, and no negative seed or setup")
    check_empty_folder(args.simulate)
    labels = args.labels or [label for defect in DEFECTS for label in (GOOD, defect)]
    size, rows = FULL_SIZE if args.full_size else SIZE, []
    for number in progress(range(args.count), "Simulating parts"):
        seed = args.seed + number
        part = simulate_part(
            seed, labels[number % len(labels)], size, not args.no_stains, args.setup
        )
        truth = {key: value for key, value in vars(part).items() if key != "pixels"}
        name = f"part{seed:06d}.png"
        write_picture(args.simulate / name, part.pixels)
        rows.append({"image": name, **truth})
    write_csv(args.simulate / ring_parts.PARTS_FILE, rows)
    return {"folder": args.simulate, "parts": len(rows)}
