"""What the `allennlp` commands show: progress, scores and mistakes. The rest goes to the log."""

import logging
import sys
import time
import traceback
import warnings
from pathlib import Path
from types import TracebackType
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback

from slu_allennlp.core.errors import SluError

# AllenNLP warns of these in every normal run.
_ROUTINE_WARNINGS = (
    "patience was set to None",
    "completed its entire epoch",
    "Parameter local_rank for class",
    "vocabulary serialization directory",
    "does not match any parameter name",
)
_SHOWN_SCORES = {"intent_accuracy": "intent", "slot_f1": "slot F1", "frame_accuracy": "frame"}


def print_scores(title: str, scores: dict[str, float], seconds: float) -> None:
    shown = [
        f"{short} {scores[name]:6.1%}" for name, short in _SHOWN_SCORES.items() if name in scores
    ]
    print("  ".join([title, *shown, f"{seconds:4.0f} s"]), flush=True)


@TrainerCallback.register("score_line")
class ScoreLine(TrainerCallback):
    """One line an epoch: the training loss, the validation scores and the time so far."""

    def on_start(self, trainer: GradientDescentTrainer, is_primary: bool = True, **_: Any) -> None:
        self._started = time.monotonic()

    def on_epoch(
        self, trainer: GradientDescentTrainer, metrics: dict, epoch: int, is_primary: bool, **_: Any
    ) -> None:
        if is_primary:
            title = (
                f"epoch {epoch + 1:3}/{trainer._num_epochs}  loss {metrics['training_loss']:7.3f}"
            )
            self._print(title, metrics, "validation_")

    def on_end(
        self, trainer: GradientDescentTrainer, metrics: dict | None, is_primary: bool, **_: Any
    ) -> None:
        if is_primary and metrics and "validation_loss" in metrics:
            self._print(
                f"kept epoch {metrics['best_epoch'] + 1}".ljust(26), metrics, "best_validation_"
            )

    def _print(self, title: str, metrics: dict, prefix: str) -> None:
        scores = {name.removeprefix(prefix): value for name, value in metrics.items()}
        print_scores(title, scores, time.monotonic() - self._started)


def _worth_showing(record: logging.LogRecord) -> bool:
    if record.levelno < logging.WARNING:
        return record.name.startswith("slu_allennlp")
    return not any(text in record.getMessage() for text in _ROUTINE_WARNINGS)


def _is_not_about_unused_heads(record: logging.LogRecord) -> bool:
    """A checkpoint's pretraining heads are always left over; weights that it lacks matter."""
    message = record.getMessage()
    return "LOAD REPORT" not in message or any(s in message for s in ("MISSING", "MISMATCH"))


def tidy_terminal() -> None:
    """Filter the terminal's log handlers, and end a user's mistake in a message."""
    for handler in logging.getLogger().handlers:
        if type(handler) is logging.StreamHandler:
            handler.addFilter(_worth_showing)
            handler.setFormatter(logging.Formatter("%(message)s"))
    logging.getLogger("transformers.modeling_utils").addFilter(_is_not_about_unused_heads)
    warnings.filterwarnings("ignore", category=FutureWarning, module="allennlp")
    sys.excepthook = _report


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.FileHandler):
            handler.handle(logging.makeLogRecord({"msg": details, "levelname": "ERROR"}))
    frames = traceback.extract_tb(trace)
    in_config = bool(frames) and Path(frames[-1].filename).name in ("params.py", "from_params.py")
    if isinstance(error, KeyboardInterrupt):
        print("interrupted", file=sys.stderr)
    elif isinstance(error, ConfigurationError) or in_config and not isinstance(error, OSError):
        print(f"error in the config: {error}", file=sys.stderr)
    elif isinstance(error, SluError | OSError):
        print(f"error: {error}", file=sys.stderr)
    else:
        print(details, end="", file=sys.stderr)
