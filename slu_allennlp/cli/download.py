"""`slu download`: fetch a public data set."""

import argparse
from pathlib import Path

from slu_allennlp.formats.downloading import credit, download
from slu_allennlp.formats.public_sets import BASE_URL, PUBLIC_SETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=PUBLIC_SETS)
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, help="default: data/NAME")
    parser.add_argument(
        "--base-url",
        metavar="URL",
        default=BASE_URL,
        help="a mirror, which serves URL/NAME/train/seq.in and so on",
    )
    parser.add_argument("--force", action="store_true", help="replace files that differ")


def run(arguments: argparse.Namespace) -> None:
    folder = arguments.folder or Path("data", arguments.name)
    fetched = download(arguments.name, folder, arguments.base_url, arguments.force)
    print(f"wrote {fetched} files to {folder}" if fetched else f"{folder} is already complete")
    print(credit(arguments.name), end="")
