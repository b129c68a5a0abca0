"""`slu convert`: write data in another format."""

import argparse
import sys
from pathlib import Path

from slu_allennlp.core.errors import SluError
from slu_allennlp.formats import FORMATS
from slu_allennlp.formats.converting import TARGETS, convert
from slu_allennlp.formats.detection import SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help="a file, a folder, or splits")
    parser.add_argument("out", metavar="OUT", type=Path, help="a file; a folder for seq or splits")
    parser.add_argument("--to", choices=TARGETS, help="default: from the ending of OUT")
    parser.add_argument("--format", choices=FORMATS, help="of IN; default: recognised from it")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def run(arguments: argparse.Namespace) -> None:
    named = SUFFIXES.get(arguments.out.suffix.lower())
    to = arguments.to or named
    if to not in TARGETS:
        raise SluError(f"say which format to write: --to {'|'.join(TARGETS)}")
    if named not in (None, to):
        raise SluError(f"{arguments.out} would be read back as {named}, not {to}; rename it")
    for written in convert(arguments.source, arguments.out, to, arguments.format, arguments.force):
        print(f"wrote {written.sentences:,} sentences to {written.path}", flush=True)
        for loss in written.losses:
            print(f"warning: {to} cannot hold {loss}", file=sys.stderr)
