"""Dividing a data set into what to train, validate and test on."""

from collections.abc import Iterable
from typing import Any

from slu_allennlp import formats
from slu_allennlp.core.errors import SluError
from slu_allennlp.experiments.grid.settings import DataSet
from slu_allennlp.formats.data_paths import DataPath
from slu_allennlp.formats.split_names import SPLITS

type Partition = dict[str, Any]  # A data path for `train`, for `test` and usually for `validation`.

_HELD_OUT_FOLDS = 10


def partitions(data: DataSet, default_folds: int | None) -> list[Partition]:
    """One partition, or in cross-validation one for each fold."""
    paths: Partition = {}
    if data.path:
        found = formats.find_splits(data.path)
        paths = {split: str(path) for split, path in found.items()} or {"train": data.path}
    given = {split: getattr(data, split) for split in SPLITS if split in data.model_fields_set}
    paths |= given
    train = paths.get("train")
    if train is None:
        raise SluError("it has no training data; give `train`, or a `path` that holds it")
    DataPath.of(train)

    if folds := data.folds or (None if paths.get("test") else default_folds):
        if given.get("validation") or given.get("test"):
            raise SluError("`folds` makes the validation and test data, so leave those two out")
        validates = "validation" not in given
        return [_fold(train, folds, fold, validates) for fold in range(folds)]
    if not paths.get("test"):
        next(iter(DataPath.of(train).utterances()))  # A mistyped path is the likelier cause.
        raise SluError("it has no test split; give `test`, or `folds` to cross-validate")
    if "validation" not in paths:
        paths["train"] = _take(train, _HELD_OUT_FOLDS, range(1, _HELD_OUT_FOLDS))
        paths["validation"] = _take(train, _HELD_OUT_FOLDS, [0])
    return [{split: path for split, path in paths.items() if path is not None}]


def _fold(data_path: Any, folds: int, fold: int, validates: bool) -> Partition:
    held = {"test": fold} | ({"validation": (fold + 1) % folds} if validates else {})
    rest = (number for number in range(folds) if number not in held.values())
    partition = {split: _take(data_path, folds, [number]) for split, number in held.items()}
    return {"train": _take(data_path, folds, rest), **partition}


def _take(data_path: Any, folds: int, take: Iterable[int]) -> dict[str, Any]:
    if DataPath.of(data_path).folds > 1:
        raise SluError("`train` is already in folds, so give `validation` and `test` too")
    settings = data_path if isinstance(data_path, dict) else {"path": data_path}
    return settings | {"folds": folds, "take": list(take)}
