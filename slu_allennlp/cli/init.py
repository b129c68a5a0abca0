"""`slu init DATA > config.jsonnet`"""

import argparse
import sys

from slu_allennlp.formats import FORMATS
from slu_allennlp.formats.presets import config_for, preset_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file, a folder, or a folder of splits")
    presets = ", ".join(preset_paths())
    parser.add_argument("--preset", default="fast", help=f"default: fast. One of {presets}")
    parser.add_argument("--validation", help="default: DATA's own, or a tenth of it held out")
    parser.add_argument("--format", choices=FORMATS, help="default: recognised from the data")


def run(args: argparse.Namespace) -> None:
    config = config_for(args.data, args.preset, args.validation, args.format)
    sys.stdout.buffer.write(config.encode())
