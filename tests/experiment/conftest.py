import csv
import json
import shutil
from pathlib import Path

import pytest

from slu_allennlp.cli import main
from slu_allennlp.experiments.grid.plan import plan
from slu_allennlp.experiments.grid.settings import read_experiment

TINY = Path(__file__).parents[2] / "fixtures" / "tiny"


class Lab:
    """An experiment file in a scratch folder that holds a copy of the tiny data."""

    def __init__(self, folder):
        self.file = folder / "trial.jsonnet"
        self.output = folder / "runs" / "experiments"

    def write(self, **settings):
        defaults = {"data": ["tiny"], "configs": ["svc"], "seeds": [1]}
        self.file.write_text(json.dumps(defaults | settings))
        return self

    def cells(self):
        experiment = read_experiment(self.file)
        return [cell for data in experiment.data for cell in plan(experiment, data)]

    def runs(self):
        return [run for cell in self.cells() for run in cell.runs]

    def run(self, *options):
        return main(["experiment", str(self.file), *options])

    def table(self, suffix):
        return (self.output / "tables" / f"trial.{suffix}").read_text(encoding="utf-8")

    def figures(self, metric="intent_accuracy"):
        lines = csv.DictReader(self.table("csv").splitlines(keepends=True))
        return {(x["data"], x["config"]): x for x in lines if x["metric"] == metric}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    shutil.copytree(TINY, tmp_path / "tiny")
    monkeypatch.chdir(tmp_path)
    for name in ("OMP_NUM_THREADS", "RAYON_NUM_THREADS", "PYTORCH_NVML_BASED_CUDA_CHECK"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return Lab(tmp_path)
