"""`slu export ARCHIVE FOLDER`"""

import argparse
from pathlib import Path

from slu_allennlp.core.garbage import import_for_good


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="ARCHIVE", type=Path, help="a model.tar.gz")
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--int8", action="store_true", help="smaller and faster; reports the cost")
    parser.add_argument("--data", help="sentences to check on (default: the validation data)")
    parser.add_argument("--force", action="store_true", help="replace an export that exists")
    parser.add_argument(
        "--include-package", action="append", default=[], help="your own components"
    )


def run(args: argparse.Namespace) -> None:
    import_for_good("slu_allennlp.experiments.export")
    from allennlp.common.util import import_module_and_submodules

    from slu_allennlp.experiments.export import export

    for package in args.include_package:
        import_module_and_submodules(package)
    summary = export(args.archive, args.folder, args.data, args.int8, args.force)
    print(f"The graph answers {summary['checked_sentences']:,} sentences as the archive does.")
    for name, score in summary.get("int8_scores", {}).items():
        print(f"int8 {name:<16} {score:.4f} ({score - summary['scores'][name]:+.4f})")
    megabytes = sum(file.stat().st_size for file in args.folder.iterdir()) / 1e6
    print(f"saved {args.folder} ({megabytes:.1f} MB)")
