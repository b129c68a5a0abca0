"""`slu report MODEL DATA --output report.html`"""

import argparse
import sys
from pathlib import Path

from slu_allennlp.cli import models
from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.experiments.report.evaluation import evaluate
from slu_allennlp.experiments.report.page import render
from slu_allennlp.formats import FORMATS, read
from slu_allennlp.formats.staging import staged


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="an archive, a run's folder or an export")
    add("data", metavar="DATA", help="labelled sentences that the model was not trained on")
    add("-o", "--output", type=Path, default=Path("report.html"), help="default: report.html")
    add("--compare", metavar="MODEL2", type=Path, help="a baseline: shows what MODEL fixed, broke")
    add("--train", metavar="DATA", help="MODEL's training data, if it has moved since training")
    add("--format", choices=FORMATS, help="of DATA; default: recognised from it")
    add("--threshold", type=float, metavar="P", help="the fallback threshold, for both models")
    add("--force", action="store_true", help="replace the page if it exists")
    add("--include-package", action="append", default=[], help="your own components")


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    if output.suffix.lower() not in (".html", ".htm"):
        raise SluError(f"the report is a web page; give --output a name like {output.stem}.html")
    with staged(output, [output], arguments.force) as draft:
        # A model takes seconds to open, so a fault in the data is found first.
        utterances = list(read(arguments.data, arguments.format))
        if all(u.intent is None and not u.slots for u in utterances):
            raise DataError(arguments.data, "it has no labels to score against; use `slu parse`")
        training = None if arguments.train is None else list(read(arguments.train))
        for package in arguments.include_package:
            from allennlp.common.util import import_module_and_submodules

            import_module_and_submodules(package)
        parsers = [
            (path, models.load(path, arguments.threshold))
            for path in filter(None, [arguments.model, arguments.compare])
        ]
        evaluation = evaluate(parsers, arguments.data, utterances, training)
        # The name of a file need not be valid UTF-8.
        draft.write_text(render(evaluation), encoding="utf-8", errors="backslashreplace")

    for note in evaluation.notes:
        print(f"warning: {note}", file=sys.stderr)
    for score in evaluation.headline:
        line = f"{score.metric:<16} {score.value:.4f}  (95%: {score.low:.4f} to {score.high:.4f})"
        if change := score.change:
            line += f"  {change.difference:+.4f} over the baseline, p = {change.p_value:.4f}"
        print(line)
    print(f"saved {output} ({output.stat().st_size / 1e6:.1f} MB)")
