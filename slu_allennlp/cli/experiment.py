"""`slu experiment FILE`"""

import argparse
import sys
from pathlib import Path

from slu_allennlp.core.errors import SluError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="an experiment, in jsonnet")
    add("--output", metavar="FOLDER", help="for runs and tables (default: the file's `output`)")
    add("--jobs", metavar="N", type=int, help="runs at once (default: one a GPU, or one a core)")
    add("--config", metavar="NAME", action="append", default=[], help="run only this config")
    add("--data", metavar="NAME", action="append", default=[], help="run only this data set")
    add("--table-only", action="store_true", help="write the tables from what is finished")
    add("--include-package", action="append", default=[], help="your own components")


def run(args: argparse.Namespace) -> int:
    from slu_allennlp.experiments.grid import tables
    from slu_allennlp.experiments.grid.plan import check_size, plan
    from slu_allennlp.experiments.grid.runs import write_whole
    from slu_allennlp.experiments.grid.scheduler import execute
    from slu_allennlp.experiments.grid.settings import read_experiment, require_known
    from slu_allennlp.experiments.grid.summary import summarise

    if args.jobs is not None and args.jobs < 1:
        raise SluError("--jobs must be at least 1")
    experiment = read_experiment(args.file)
    experiment.output = args.output or experiment.output
    check_size(experiment)
    require_known("config", args.config, [config.name for config in experiment.configs])
    require_known("data set", args.data, [data.name for data in experiment.data])

    by_data = []
    for data in experiment.data:
        try:
            by_data.append(plan(experiment, data))
        except SluError as error:
            if not args.data or data.name in args.data:
                raise
            print(f"left out of the tables: {error}", file=sys.stderr)
    cells = [cell for group in by_data for cell in group]

    failed = []
    if not args.table_only:
        runs = [
            run
            for cell in cells
            if cell.data in (args.data or [cell.data])
            and cell.config.name in (args.config or [cell.config.name])
            for run in cell.runs
        ]
        # Seed by seed, so that an early table already has every row.
        failed = execute(sorted(runs, key=lambda run: run.seed), args.jobs, args.include_package)

    rows = [row for group in by_data for row in summarise(experiment, group)]
    texts = {
        "md": tables.as_markdown(rows, experiment.metrics),
        "csv": tables.as_csv(rows, experiment.metrics),
        "tex": tables.as_latex(rows, experiment.metrics),
        "runs.csv": tables.run_index(cells),
    }
    stem = Path(experiment.output).expanduser() / "tables" / args.file.stem
    for suffix, text in texts.items():
        write_whole(Path(f"{stem}.{suffix}"), text)
    print(texts["md"], end="")
    print(f"saved {stem}.{{{','.join(texts)}}}", file=sys.stderr)
    if failed:
        raise SluError(f"these runs failed: {'; '.join(run.label for run in failed)}")
    return 0
