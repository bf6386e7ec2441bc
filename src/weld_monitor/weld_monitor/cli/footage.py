"""Judges the frames of files with the stages that judge live ones."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.evidence import UNKNOWN, Status
from weld_monitor.inference.image_model import Judgement
from weld_monitor.recordings.images import frame_files, read_frames
from weld_monitor.samples import Moment, Region
from weld_monitor.senses.vision.panel import Panel
from weld_monitor.senses.vision.settings import DEFAULT_MODEL
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.sensors.camera.stage import Camera


@dataclass(frozen=True)
class Verdict:
    """One region of one frame. `fault` says why the camera could not see, if it could not."""

    source: str
    file: str
    frame: int
    region: Region
    judgement: Judgement
    fault: str

    @property
    def label(self) -> str:
        return UNKNOWN if self.fault else self.judgement.label


def add_footage_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="IMAGE_VIDEO_OR_FOLDER")
    parser.add_argument("--model", help=f"a shipped name or a folder (default {DEFAULT_MODEL})")
    parser.add_argument("--recipe", help="judge this recipe's regions, with its models")


def judge_footage(args: argparse.Namespace) -> Iterator[Verdict]:
    recipe = load_recipe(args.recipe) if args.recipe else Recipe()
    if args.model is not None:
        vision = recipe.vision.model_copy(update={"model": args.model, "models": {}, "looks": {}})
        recipe = recipe.model_copy(update={"vision": vision})
    files = [(source, frame_files(source)) for source in args.sources]
    panel, splitter, moment = Panel(recipe), RoiSplitter(recipe), Moment(0.0)
    for source, own in files:
        camera = Camera(recipe)
        for file in own:
            panel.restart()
            for index, frame in enumerate(read_frames(file)):
                (regions,) = splitter.process(camera.process(frame, moment)[0], moment)
                status, detail = panel.check_view(regions)
                fault = "" if status == Status.OK else detail
                for region, judgement in panel.judge(regions):
                    yield Verdict(source, str(file), index, region, judgement, fault)
