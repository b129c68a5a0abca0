"""Joint intent detection and slot filling, as an AllenNLP plugin."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slu_allennlp.core.parser import Parser

__version__ = "0.1.0"


def load(
    path: str | os.PathLike[str], *, threshold: float | None = None, threads: int = 1
) -> "Parser":  # noqa: UP037 (unquoted, `inspect.signature` could not resolve it)
    """Open a model archive, a run's folder or an export.

    `threshold` replaces the confidence below which the fallback intent is the answer.
    `threads` is how many cores an export may use for one call.
    """
    from slu_allennlp.runtime.loading import open_model

    return open_model(path, threshold, threads)
