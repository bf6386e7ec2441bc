"""Checks, made before the work begins, that a command's output overwrites nothing unasked."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from weld_monitor.core.errors import InputError


def add_force_option(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--force", action="store_true", help=f"replace {what} that is there")


def check_file(
    path: Path | None, force: bool, inputs: Iterable[str | Path] = (), suffixes: Sequence[str] = ()
) -> None:
    """Not even `force` replaces one of `inputs`. With no path, there is no such output."""
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write '{path}': end its name in {' or '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"'{path}' is a folder: give the name of a file")
    if path.resolve() in {Path(each).resolve() for each in inputs}:
        raise InputError(f"'{path}' is the input: choose another name")
    if path.exists() and not force:
        raise InputError(f"'{path}' exists: choose another name, or add --force")


def check_empty_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"'{folder}' is in use, not an empty folder: name a new one")
