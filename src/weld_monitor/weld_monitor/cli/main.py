"""The entry point. Only the chosen subcommand's module is imported, so that help is instant."""

import argparse
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from weld_monitor.core.errors import InputError
from weld_monitor.core.libraries import explain_import_error, limit_libraries

# "train vision" lives in cli/train_vision.py, with add_arguments(parser) and run(args).
COMMANDS = {
    "run": "start the live nodes, where ros2 launch is not installed",
    "demo": "watch three simulated welds: good, trimmed and stopped",
    "status": "say whether the cell may weld, and why not",
    "acknowledge": "clear a latched stop",
    "console": "serve the web console over records, and manage its accounts",
    "doctor": "check the machine and each sensor",
    "simulate": "write a bag of a simulated weld",
    "inspect": "say what a recording holds",
    "teach": "learn a recipe from recordings of good welds",
    "seams": "list a recipe's seams, and plot their limits",
    "replay": "run recordings through a recipe, offline",
    "report": "write the HTML reports and CSV of weld records",
    "preview": "draw a recipe's regions on a frame",
    "classify": "name the defects in images or video",
    "explain": "show where in a frame the classifier looked",
    "measure": "measure beads or grooves in laser profiles",
    "gauge": "check the profiler against a gauge block",
    "laser calibrate": "make a profiler of a camera and a line laser",
    "listen": "find the arc and its defects in sound",
    "electrical": "check a log of current and voltage",
    "ring": "inspect round seams",
    "train vision": "train a classifier of frames",
    "train audio": "train a classifier of arc sound",
    "train geometry": "fit a model of the weld's hidden section",
    "evaluate": "cross-validate a classifier of frames, by weld run",
    "engine calibrate": "make the FP16 and INT8 variants of an image model",
    "engine build": "build the TensorRT engines of models",
    "engine check": "compare engines with the models' reference outputs",
    "engine bench": "time engines beside ONNX Runtime",
}
GROUPS = {
    "laser": "use a line laser",
    "train": "train a model",
    "engine": "manage TensorRT engines",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see '{self.prog} --help'")


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="weld", description="Monitor robotic arc welds.")
    groups = {"": parser.add_subparsers(required=True, metavar="COMMAND")}
    for command, purpose in COMMANDS.items():
        group, _, name = command.rpartition(" ")
        if group not in groups:
            parent = groups[""].add_parser(group, help=GROUPS[group])
            groups[group] = parent.add_subparsers(required=True, metavar="COMMAND")
        subparser = groups[group].add_parser(name, help=purpose, description=purpose)
        if command.split() == list(words[: len(command.split())]):
            module = importlib.import_module(f"weld_monitor.cli.{command.replace(' ', '_')}")
            module.add_arguments(subparser)
            subparser.add_argument("--json", action="store_true", help="one JSON object a line")
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    limit_libraries()
    logging.basicConfig(format="weld: %(message)s")
    try:
        args = _parser(words).parse_args(words)
        return args.run(args) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except InputError as error:
        print("weld:", " ".join(str(error).split()), file=sys.stderr)
    except OSError as error:
        print(f"weld: {error}; check the path, its permissions and the disk", file=sys.stderr)
    except ImportError as error:
        print("weld:", explain_import_error(error), file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
