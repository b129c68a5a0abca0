"""`allennlp train`, `evaluate` and `predict`: safe defaults, and a terminal that can be read."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import tqdm
import transformers
from allennlp.commands import evaluate, predict, train
from allennlp.common import Params, Tqdm, logging
from allennlp.common.file_utils import open_compressed

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.garbage import collect_rarely
from slu_allennlp.core.tokenizer import check_length
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.predictors.slu import SluPredictor
from slu_allennlp.training.mends.defaults import apply_defaults
from slu_allennlp.training.terminal import tidy_terminal

_PREDICTION_BATCH = 2048

_train_model_from_file = train.train_model_from_file
_train_model = train.train_model
_train_worker = train._train_worker
_evaluate_from_archive = evaluate.evaluate_from_archive
_get_predictor = predict._get_predictor
_prepare_global_logging = logging.prepare_global_logging


def _start_command() -> None:
    tidy_terminal()
    collect_rarely()


def train_model_from_file(*args: Any, **kwargs: Any) -> Any:
    _start_command()
    return _train_model_from_file(*args, **kwargs)


def train_model(
    params: Params, serialization_dir: str, recover: bool = False, **kwargs: Any
) -> Any:
    apply_defaults(params.params)
    if recover and _cannot_resume(Path(serialization_dir), "distributed" in params):
        recover, kwargs["force"] = False, True
    return _train_model(params, serialization_dir, recover, **kwargs)


def _cannot_resume(run: Path, distributed: bool) -> bool:
    """Whether the run was killed before it wrote what `--recover` reads. It holds no work then."""
    written = {path.name for path in run.glob("*") if path.stat().st_size}
    before_workers = {"config.json", "meta.json", "out.log", "vocabulary"}
    return not written or (distributed and "out.log" in written and written <= before_workers)


def train_worker(*args: Any, **kwargs: Any) -> Any:
    """Being ours, it makes a spawned worker import these mends before it sets up its logging."""
    return _train_worker(*args, **kwargs)


def prepare_global_logging(*args: Any, **kwargs: Any) -> None:
    _prepare_global_logging(*args, **kwargs)
    _start_command()


def progress_bar(*args: Any, **kwargs: Any) -> tqdm.tqdm:
    """A bar that clears itself, and only on a terminal."""
    hidden = logging.FILE_FRIENDLY_LOGGING or not sys.stderr.isatty()
    return tqdm.tqdm(*args, **{"leave": False, "disable": hidden, "dynamic_ncols": True, **kwargs})


def evaluate_from_archive(*args: Any, **kwargs: Any) -> dict[str, Any]:
    _start_command()
    return _evaluate_from_archive(*args, **kwargs)


def get_predictor(args: argparse.Namespace) -> Any:
    _start_command()
    # Standard input stays at one line: its writer may be waiting for the answer.
    if args.batch_size == 1 and args.input_file != "-":
        args.batch_size = _PREDICTION_BATCH
    predictor = _get_predictor(args)
    if isinstance(predictor, SluPredictor):
        predictor.cache_words = True
    return predictor


class PredictManager(predict._PredictManager):
    def _get_json_data(self) -> Iterator[Any]:
        ours = isinstance(self._predictor, SluPredictor)
        return self._checked_requests() if ours else super()._get_json_data()

    def _checked_requests(self) -> Iterator[Any]:
        """Names the line of a bad request."""
        name = self._input_file
        opened = nullcontext(sys.stdin.buffer) if name == "-" else open_compressed(name, "rb", None)
        with opened as lines:
            for number, line in enumerate(lines, start=1):
                try:
                    if text := line.decode("utf-8-sig").strip():
                        request = json.loads(text)
                        check_length(Utterance.from_request(request))
                        yield request
                except (ValueError, RecursionError) as error:
                    raise DataError(
                        f"{name}:{number}", f"not a usable JSON request: {error}"
                    ) from None


train.train_model_from_file = train_model_from_file
train.train_model = train_model
train._train_worker = train_worker
logging.prepare_global_logging = prepare_global_logging
Tqdm.tqdm = staticmethod(progress_bar)
transformers.logging.set_tqdm_hook(lambda _, args, kwargs: progress_bar(*args, **kwargs))
evaluate.evaluate_from_archive = evaluate_from_archive
predict._get_predictor = get_predictor
predict._PredictManager = PredictManager
