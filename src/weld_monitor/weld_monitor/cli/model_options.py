"""The options that the `weld train` commands share: the model's folder and its card."""

import argparse
from pathlib import Path
from typing import Any

from weld_monitor.cli.destinations import add_force_option
from weld_monitor.core.errors import InputError
from weld_monitor.inference.model import CARD_FILE, GRAPH_FILE, Card


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model's folder")
    add_force_option(parser, "a model")
    add = parser.add_argument_group("card").add_argument
    add("--simulated", action="store_true", help="the data is simulated")
    add("--about", default="", help="what the data is")
    add("--credit", default="", help="who recorded and labelled it")
    add("--licence", default="", help="the model's licence")


def check_model_folder(args: argparse.Namespace) -> None:
    folder: Path = args.output
    if folder.is_file():
        raise InputError(f"'{folder}' is a file: give a folder for the model")
    if any((folder / name).exists() for name in (CARD_FILE, GRAPH_FILE)) and not args.force:
        raise InputError(f"'{folder}' holds a model: choose another folder, or add --force")


def card_from(args: argparse.Namespace, task: str, amount: str = "", **fields: Any) -> Card:
    """`amount` says how much data there was."""
    return Card(
        name=args.output.resolve().name,
        task=task,
        simulated=args.simulated,
        data=f"{args.about} ({amount})" if args.about and amount else args.about or amount,
        credit=args.credit,
        licence=args.licence,
        **fields,
    )
