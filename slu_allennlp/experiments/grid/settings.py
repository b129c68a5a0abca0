"""The experiment file: what it may hold, and the mistakes that can be seen in it alone."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from slu_allennlp.core.errors import DataError
from slu_allennlp.experiments.grid.configs import evaluate_jsonnet
from slu_allennlp.experiments.statistics import METRICS

TITLES = {
    "intent_accuracy": "Intent accuracy",
    "slot_precision": "Slot precision",
    "slot_recall": "Slot recall",
    "slot_f1": "Slot F1",
    "token_accuracy": "Token accuracy",
    "frame_accuracy": "Frame accuracy",
    "calibration_error": "Calibration error",
    "in_scope_accuracy": "In-scope accuracy",
    "out_of_scope_recall": "Out-of-scope recall",
    "out_of_scope_auroc": "Out-of-scope AUROC",
}

_Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1)]
_Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]
_Folds = Annotated[int, Field(ge=3, le=1000)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class DataSet(_Settings):
    name: str
    path: str | None = None
    train: Any = None
    validation: Any = None
    test: Any = None
    folds: _Folds | None = None
    overrides: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _named(cls, entry: Any) -> Any:
        return _with_name(entry, "path")


class Config(_Settings):
    """Where `seeds`, `grid` or `baseline` is left out, `Experiment` fills in its own."""

    name: str
    config: str | dict[str, Any]
    overrides: dict[str, Any] = {}
    data: list[str] = []
    seeds: _Seeds = []
    grid: _Grid = {}
    baseline: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _named(cls, entry: Any) -> Any:
        return _with_name(entry, "config")


class Published(_Settings):
    name: str
    data: str
    source: str = "published"
    scores: dict[str, Annotated[float, Field(ge=0, le=1)]]


class Experiment(_Settings):
    configs: Annotated[list[Config], Field(min_length=1)]
    data: Annotated[list[DataSet], Field(min_length=1)]
    seeds: _Seeds = [1, 2, 3]
    grid: _Grid = {}
    select: Literal["intent_accuracy", "slot_f1", "frame_accuracy"] | None = None
    folds: _Folds | None = None
    baseline: str | None = None
    metrics: Annotated[list[str], Field(min_length=1)] = list(METRICS)
    published: list[Published] = []
    output: str = "runs/experiments"

    @model_validator(mode="after")
    def _complete(self) -> Experiment:
        data_names = [data.name for data in self.data]
        _refuse_repeats("the data set", data_names)
        for config in self.configs:
            for key in {"seeds", "grid", "baseline"} - config.model_fields_set:
                setattr(config, key, getattr(self, key))
            config.data = config.data or data_names
            _refuse_repeats("the seed", config.seeds)
            require_known("data set", config.data, data_names)
        for name in data_names:
            _refuse_repeats("the config", [c.name for c in self.configs if name in c.data])
        baselines = [config.baseline for config in self.configs if config.baseline]
        require_known("config", baselines, [config.name for config in self.configs])
        require_known("data set", [figures.data for figures in self.published], data_names)
        published = [metric for figures in self.published for metric in figures.scores]
        require_known("metric", self.metrics + published, list(TITLES))
        return self


def read_experiment(path: Path) -> Experiment:
    try:
        return Experiment.model_validate(evaluate_jsonnet(path))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        problem = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            problem = "there is no such setting; see docs/experiments.md"
        key = ".".join(map(str, error["loc"]))
        raise DataError(str(path), f"{key}: {problem}" if key else problem) from None


def require_known(kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            choices = ", ".join(dict.fromkeys(known))
            raise DataError("", f"there is no {kind} {name!r}; choose from {choices}")


def _refuse_repeats(kind: str, items: list[Any]) -> None:
    for item, count in Counter(items).items():
        if count > 1:
            raise ValueError(f"{kind} {item!r} is listed twice; make each one distinct")


def _with_name(entry: Any, key: str) -> Any:
    """A string is short for `{key: string}`, and the name defaults to that path's last part."""
    entry = {key: entry} if isinstance(entry, str) else entry
    if isinstance(entry, dict) and isinstance(entry.get(key), str):
        return {"name": Path(entry[key]).stem, **entry}
    return entry
