"""weld report: the HTML reports, index and CSV files of a folder of records."""

import argparse
from pathlib import Path

from weld_monitor.cli.output import print_rows
from weld_monitor.records.report import FINDINGS_FILE, WELDS_FILE, write_reports
from weld_monitor.records.settings import RecordSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, help="a folder of records (default: that of live runs)"
    )


def run(args: argparse.Namespace) -> None:
    index = write_reports(args.folder or RecordSettings().root())
    files = {"welds": index.with_name(WELDS_FILE), "findings": index.with_name(FINDINGS_FILE)}
    print_rows([{"index": index, **files}], args.json, ["index"])
