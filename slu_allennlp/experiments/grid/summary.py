"""From finished runs to figures: choose on validation, then report test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from slu_allennlp.core.scores import Outcome, Scores
from slu_allennlp.experiments.grid.plan import Cell
from slu_allennlp.experiments.grid.runs import Run
from slu_allennlp.experiments.grid.settings import Experiment
from slu_allennlp.experiments.statistics import Comparison, paired_test, system_intervals

COSTS = ("wall_seconds", "cpu_seconds", "peak_memory_bytes", "archive_bytes")


class Estimate(NamedTuple):
    mean: float
    deviation: float | None = None  # The sample standard deviation over seeds.
    low: float | None = None
    high: float | None = None


@dataclass
class Row:
    """One config on one data set or, with a `source`, figures published elsewhere."""

    data: str
    name: str
    source: str = ""
    scores: dict[str, Estimate] = field(default_factory=dict)
    seeds: int = 0
    sentences: int = 0
    unfinished: int = 0
    chosen: str = ""
    costs: dict[str, float] = field(default_factory=dict)
    baseline: str = ""
    comparisons: dict[str, Comparison] = field(default_factory=dict)


def summarise(experiment: Experiment, cells: Sequence[Cell]) -> list[Row]:
    """The rows for the cells of one data set."""
    rows, systems = {}, {}
    for cell in cells:
        rows[cell.config.name], systems[cell.config.name] = _row(cell, experiment.select)
    for cell in cells:
        name, baseline = cell.config.name, cell.config.baseline
        if baseline and baseline != name and systems[name] and systems.get(baseline):
            shared = rows[name].scores.keys() & rows[baseline].scores.keys()
            tests = paired_test(systems[name], systems[baseline])
            rows[name].comparisons = {metric: tests[metric] for metric in shared & tests.keys()}
            rows[name].baseline = baseline

    published = [
        Row(p.data, p.name, p.source, {key: Estimate(value) for key, value in p.scores.items()})
        for p in experiment.published
        if any(p.data == cell.data for cell in cells)
    ]
    # A published row follows the config of its name; those without one come last.
    places = {name: place for place, name in enumerate(rows)}
    return sorted([*rows.values(), *published], key=lambda row: places.get(row.name, len(places)))


def _row(cell: Cell, select: str | None) -> tuple[Row, list[list[Outcome]]]:
    """Also gives, for each seed, the outcomes of all folds together."""
    row = Row(cell.data, cell.config.name, unfinished=sum(not run.finished for run in cell.runs))
    # Each fold chooses alone, because one fold's validation rows are another's test rows.
    chosen = [_winner(fold, select) for fold in cell.folds]
    winners = [fold[settings] for fold, settings in zip(cell.folds, chosen, strict=True)]
    by_seed = [runs for runs in zip(*winners, strict=True) if all(run.finished for run in runs)]
    if not by_seed:
        return row, []

    system, scores = zip(*map(_pooled, by_seed), strict=True)
    intervals = system_intervals(system)
    for metric in set(scores[0]).intersection(*scores):
        values = [seed[metric] for seed in scores]
        deviation = stdev(values) if len(values) > 1 else None
        row.scores[metric] = Estimate(fmean(values), deviation, *intervals.get(metric, ()))

    records = [run.record() for runs in by_seed for run in runs]
    unbroken = [record for record in records if not record["resumed"]]
    for cost in COSTS:
        if known := unbroken if cost.endswith("seconds") else records:
            row.costs[cost] = fmean(record[cost] for record in known)
    row.seeds, row.sentences = len(by_seed), len(system[0])
    row.chosen = "; ".join(dict.fromkeys(chosen))
    return row, list(system)


def _winner(grid: dict[str, list[Run]], select: str | None) -> str:
    """The best on validation of the points with the most finished runs; a tie goes to the first."""
    finished = {settings: [run for run in runs if run.finished] for settings, runs in grid.items()}
    sample = next((runs[0] for runs in finished.values() if runs), None)
    if len(grid) == 1 or sample is None:
        return next(iter(grid))
    has_frames = "frame_accuracy" in sample.test_results()[0]  # Only the scores' names are used.
    metric = select or ("frame_accuracy" if has_frames else "intent_accuracy")

    def standing(settings: str) -> tuple[int, float]:
        runs = finished[settings]
        return len(runs), sum(run.record()["validation"].get(metric, 0) for run in runs)

    return max(grid, key=standing)


def _pooled(folds: Sequence[Run]) -> tuple[list[Outcome], dict[str, float]]:
    """Scores of all the folds' rows as one test set; out-of-scope scores are means over folds."""
    by_fold, parts = zip(*(run.test_results() for run in folds), strict=True)
    outcomes = [outcome for part in parts for outcome in part]
    whole = Scores(outcomes)
    pooled = whole.metrics() | {"calibration_error": whole.calibration_error()}
    return outcomes, {
        metric: pooled.get(metric, fmean(fold[metric] for fold in by_fold if metric in fold))
        for metric in set().union(*by_fold)
    }
