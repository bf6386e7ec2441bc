"""weld console"""

import argparse
import getpass
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from weld_monitor.app.graph import CONSOLE_HOST, CONSOLE_PORT, CONSOLE_SHIFTS
from weld_monitor.cli.output import print_rows
from weld_monitor.console import accounts
from weld_monitor.console.address import Address
from weld_monitor.core.errors import InputError
from weld_monitor.records.settings import RecordSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="a folder of records (default: that of live runs)")
    add("--port", default=CONSOLE_PORT, metavar="N", help="0 takes any that is free")
    add("--host", default=CONSOLE_HOST, help="any but loopback needs accounts and TLS")
    add("--shifts", default=CONSOLE_SHIFTS, help="the local times at which shifts begin")
    add("--recipe", default="", help="the recipe that teaching starts from and is compared with")
    change = parser.add_mutually_exclusive_group().add_argument
    change("--users", action="store_true", help="list the accounts")
    change("--add-user", metavar="NAME", help="add or change an account; asks for its password")
    change("--remove-user", metavar="NAME")
    add("--role", choices=accounts.ROLES, help="default: the one it has, or viewer")


def run(args: argparse.Namespace) -> None:
    if args.add_user is not None:
        known = accounts.read_accounts().get(args.add_user)
        role = args.role or (known.role if known else "viewer")
        accounts.set_account(args.add_user, role, _password())
    elif args.remove_user is not None:
        accounts.remove_account(args.remove_user)
    elif not args.users:
        _serve(args)
        return
    listed = accounts.read_accounts().items()
    print_rows(({"name": name, "role": account.role} for name, account in listed), args.json)


def _password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass("Password: ")
    if getpass.getpass("Again: ") != password:
        raise InputError("the two passwords differ: try again")
    return password


def _serve(args: argparse.Namespace) -> None:
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.console.server import Console

    if args.folder and not args.folder.is_dir():
        raise InputError(f"'{args.folder}' is no folder: give one that holds weld records")
    folder = args.folder or RecordSettings().root()
    RecipeBook.load(args.recipe)
    with Console(folder, Address.parse(args.host, args.port), args.shifts, args.recipe) as console:
        row = {"address": console.address.url, "records": folder}
        wait_for_signal(lambda: print_rows([row], args.json))


def wait_for_signal(announce: Callable[[], None]) -> None:
    """It announces itself only once a signal would end it cleanly."""
    signalled = []  # not an Event, whose lock a second signal would wait on for ever
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: signalled.append(True))
    announce()
    sys.stdout.flush()
    while not signalled:
        time.sleep(0.1)
