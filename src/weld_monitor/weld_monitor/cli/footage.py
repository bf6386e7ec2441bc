"""Judges the frames of files with the stages that judge live ones."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from weld_monitor.app.chain import Chain
from weld_monitor.app.layout import Layout
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense, stream_choice
from weld_monitor.core.evidence import UNKNOWN
from weld_monitor.inference.image_model import Judgement
from weld_monitor.recordings.reading import footage
from weld_monitor.samples import Moment, Region
from weld_monitor.senses.vision.panel import Panel
from weld_monitor.senses.vision.settings import DEFAULT_MODEL


@dataclass(frozen=True)
class JudgedRegion:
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
    parser.add_argument("sources", nargs="+", metavar="IMAGE_OR_RECORDING")
    parser.add_argument("--model", help=f"a shipped name or a folder (default {DEFAULT_MODEL})")
    parser.add_argument("--recipe", help="judge this recipe's regions, with its models")
    add_sense_option(parser, "vision")


def judge_footage(args: argparse.Namespace) -> Iterator[JudgedRegion]:
    recipe = recipe_with_sense(args, "vision")
    if args.model is not None:
        recipe = recipe.changed("vision", model=args.model, models={}, looks={})
    files = [(source, footage(Path(source), stream_choice(args))) for source in args.sources]
    panel, moment = Panel(recipe.vision, recipe.inference), Moment(0.0)
    steps = Layout.of(recipe).senses["vision"].steps[:-1]
    for source, own in files:
        chain = Chain(recipe, steps)
        for file, frames in own.items():
            panel.restart()
            for index, frame in enumerate(frames):
                (regions,) = chain.process(frame, moment)
                fault = panel.check_view(regions).fault
                for region, judgement in panel.judge(regions):
                    yield JudgedRegion(source, str(file), index, region, judgement, fault)
