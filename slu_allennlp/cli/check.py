"""`slu check`: find faults in data before training on it."""

import argparse
from pathlib import Path

from slu_allennlp.formats import FORMATS
from slu_allennlp.formats.checking import load_sets, report

_CASES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", nargs="+", type=Path, help="a file, a folder, or a folder of splits"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: recognised from the data")
    parser.add_argument("--all", action="store_true", help="list every case of each warning")


def run(arguments: argparse.Namespace) -> int:
    sets = load_sets(arguments.data, arguments.format)
    print("\n".join(report(sets, None if arguments.all else _CASES_SHOWN)))
    return 1 if any(data.errors for data in sets) else 0
