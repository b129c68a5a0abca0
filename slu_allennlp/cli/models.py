"""Opening a model for a command, which may do more to its process than the library should."""

from pathlib import Path

import slu_allennlp
from slu_allennlp.core.garbage import import_for_good
from slu_allennlp.core.parser import Parser
from slu_allennlp.runtime.loading import is_archive


def load(path: str | Path, threshold: float | None, threads: int = 1) -> Parser:
    if is_archive(Path(path)):
        import_for_good("slu_allennlp.predictors.archive")
    return slu_allennlp.load(path, threshold=threshold, threads=threads)
