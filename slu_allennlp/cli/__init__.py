"""The `slu` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from slu_allennlp import __version__
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.garbage import collect_rarely

COMMANDS = {
    "init": "print a training config for your data",
    "download": "fetch a public data set",
    "check": "find faults in data before training on it",
    "convert": "write data in another format",
    "export": "turn an archive into a folder that runs without torch",
    "parse": "parse a sentence, or lines on standard input",
    "serve": "answer requests over HTTP",
    "report": "write a page that shows where a model goes wrong",
    "experiment": "run and compare configs over data sets and seeds",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Data may not fit the terminal's codec.
    parser = argparse.ArgumentParser(prog="slu", description="Intent detection and slot filling.")
    parser.add_argument("--version", action="version", version=f"slu {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if name in argv[:1]:  # Importing only the chosen command keeps start-up short.
                command = importlib.import_module(f"{__name__}.{name}")
                command.add_arguments(subparser)
        arguments = parser.parse_args(argv)
        return command.run(arguments) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Silences the last flush.
        return 141
    except (SluError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"error: this needs '{error.name}', which the full install has", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
