"""Every run that an experiment needs, arranged by the table row that it serves."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from slu_allennlp.core.errors import SluError
from slu_allennlp.experiments.grid.checksums import data_checksums
from slu_allennlp.experiments.grid.configs import load_config, with_overrides
from slu_allennlp.experiments.grid.partitions import Partition, partitions
from slu_allennlp.experiments.grid.runs import Run
from slu_allennlp.experiments.grid.settings import Config, DataSet, Experiment

MAX_RUNS = 50_000


@dataclass
class Cell:
    """One config on one data set."""

    config: Config
    data: str
    folds: list[dict[str, list[Run]]]  # For each fold and each point of the grid, a run a seed.

    @property
    def runs(self) -> list[Run]:
        return [run for fold in self.folds for runs in fold.values() for run in runs]


def check_size(experiment: Experiment) -> None:
    folds = {data.name: data.folds or experiment.folds or 1 for data in experiment.data}
    runs = sum(
        len(config.seeds) * math.prod(map(len, config.grid.values())) * folds[name]
        for config in experiment.configs
        for name in config.data
    )
    if runs > MAX_RUNS:
        raise SluError(f"the experiment has {runs:,} runs and the limit is {MAX_RUNS:,}")


def plan(experiment: Experiment, data: DataSet) -> list[Cell]:
    """Reads the data and the configs, so that their faults show before anything is trained."""
    with _blaming(f"data set {data.name!r}"):
        parts = partitions(data, experiment.folds)
        folds = list(zip(parts, data_checksums(parts), strict=True))
        if any(checksums["test"] == checksums["train"] for _, checksums in folds):
            raise SluError("its test data is its training data")
    cells = []
    for config in experiment.configs:
        if data.name in config.data:
            with _blaming(f"config {config.name!r} on {data.name!r}"):
                cells.append(_cell(config, data, folds, Path(experiment.output).expanduser()))
    return cells


def _cell(
    config: Config, data: DataSet, folds: list[tuple[Partition, dict[str, str]]], output: Path
) -> Cell:
    base = load_config(config.config)
    variants = {}
    for values in product(*config.grid.values()):
        point = dict(zip(config.grid, values, strict=True))
        variants[_describe(point)] = with_overrides(base, data.overrides, config.overrides, point)
    if any(variant.get("distributed") for variant in variants.values()):
        raise SluError("a run has one process and at most one GPU, so leave out `distributed`")

    cell = Cell(config, data.name, [])
    for number, (partition, checksums) in enumerate(folds, start=1):
        if len(variants) > 1 and checksums.get("validation") in (None, checksums["test"]):
            raise SluError("choosing from a grid needs validation data other than the test data")
        cell.folds.append({})
        for settings, variant in variants.items():
            fold = f"fold {number}" if len(folds) > 1 else ""
            label = ", ".join(filter(None, [f"{config.name} on {data.name}", settings, fold]))
            cell.folds[-1][settings] = [
                Run(f"{label}, seed {seed}", variant, seed, partition, checksums, output)
                for seed in config.seeds
            ]
    return cell


def _describe(point: dict[str, Any]) -> str:
    return " ".join(f"{key}={json.dumps(value)}" for key, value in point.items())


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except SluError as error:
        raise SluError(f"{part}: {error}") from None
