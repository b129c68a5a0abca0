"""What `train_data_path` and its like may hold: a path, a list of paths, or folds of those."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from slu_allennlp import formats
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.splits import take_folds
from slu_allennlp.core.utterance import Resources, Utterance, marked_synonyms

_USAGE = (
    'a data path is a string, a list of strings, or {"path": ..., "format": ..., "folds": 10, '
    '"take": [0], "seed": 0}'
)


@dataclass
class DataPath:
    paths: list[str]
    format: str | None = None
    folds: int = 1
    take: list[int] = field(default_factory=lambda: [0])
    seed: int = 0

    @classmethod
    def of(cls, data_path: Any, format: str | None = None) -> DataPath:
        settings = dict(data_path) if isinstance(data_path, Mapping) else {"path": data_path}
        path = settings.pop("path", None)
        try:
            paths = [os.fspath(item) for item in (path if isinstance(path, list) else [path])]
            source = cls(paths, **{"format": format, **settings})
            if paths and source.take and set(source.take) <= set(range(source.folds)):
                return source
        except TypeError:
            pass
        raise SluError(f"{_USAGE}; got {data_path!r}")

    def utterances(self) -> Iterable[Utterance]:
        rows = chain.from_iterable(formats.read(path, self.format) for path in self.paths)
        return rows if self.folds == 1 else take_folds(list(rows), self.folds, self.take, self.seed)

    def resources(self) -> Resources:
        resources = Resources()
        if self.folds > 1:  # A synonym is not lost because its one example was held out.
            for path in self.paths:
                resources.synonyms |= marked_synonyms(formats.read(path, self.format))
        for path in self.paths:
            resources.update(formats.read_resources(path, self.format))
        return resources
