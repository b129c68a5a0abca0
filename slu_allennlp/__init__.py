"""Joint intent detection and slot filling, as an AllenNLP plugin."""

import os
from typing import TYPE_CHECKING, Optional, Union

if TYPE_CHECKING:
    from slu_allennlp.core.parser import Parser

__version__ = "0.1.0"


def load(
    path: Union[str, os.PathLike[str]], *, threshold: Optional[float] = None, threads: int = 1
) -> "Parser":
    """Open a model archive, a run's folder or an export.

    `threshold` replaces the confidence below which the fallback intent is the answer.
    `threads` is how many cores an export may use for one call.
    """
    from slu_allennlp.runtime.loading import open_model

    return open_model(path, threshold, threads)
