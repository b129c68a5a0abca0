"""AllenNLP's trainer, made repeatable and quiet, and a trainer for models that are fitted once."""

import inspect
import logging
import os
import time
from functools import wraps
from typing import Any

import torch
from allennlp.data import DataLoader
from allennlp.training import GradientDescentTrainer, Trainer

from slu_allennlp.core.errors import SluError
from slu_allennlp.data.loader import SluLoader
from slu_allennlp.models.base import SluModel
from slu_allennlp.training.checkpointer import WholeCheckpointer
from slu_allennlp.training.device import default_device, repeatable
from slu_allennlp.training.epoch_choice import EpochChooser
from slu_allennlp.training.files import save_whole
from slu_allennlp.training.revisiting import DoubtTracker
from slu_allennlp.training.terminal import print_scores

logger = logging.getLogger(__name__)


@Trainer.register("slu", constructor="from_partial_objects")
class SluTrainer(GradientDescentTrainer):
    """Takes the arguments of `gradient_descent`, and calibrates the model at each validation.

    `tolerance` is `EpochChooser`'s.
    """

    def __init__(self, *args: Any, tolerance: float = 0.0, **kwargs: Any) -> None:
        known = inspect.signature(GradientDescentTrainer).parameters
        if unknown := sorted(set(kwargs) - set(known)):
            raise SluError(f"the trainer has no setting {unknown[0]!r}; see docs/config.md")
        if kwargs["num_epochs"] < 1:
            raise SluError("trainer.num_epochs must be at least 1")
        if not isinstance(tolerance, int | float) or tolerance < 0:
            raise SluError("trainer.tolerance must be a number, 0 or more")
        super().__init__(*args, **kwargs)
        validation = self._validation_data_loader
        rows = len(validation.utterances) if isinstance(validation, SluLoader) else 0
        self._metric_tracker = EpochChooser(
            kwargs["validation_metric"], kwargs["patience"], tolerance, rows
        )
        self._seed = torch.initial_seed()
        _check_validation(self.data_loader, validation)
        if isinstance(self.data_loader, SluLoader) and self.data_loader.revisit_mistakes:
            self._callbacks.append(DoubtTracker(self._serialization_dir, self.data_loader))

    @classmethod
    @wraps(GradientDescentTrainer.from_partial_objects.__func__)  # Configs follow its signature.
    def from_partial_objects(cls, **settings: Any) -> Trainer:
        if settings.get("cuda_device") is None:
            settings["cuda_device"] = default_device()
        return super().from_partial_objects(**settings)

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        is_new = epoch > self._start_after_epochs_completed
        if is_new and isinstance(self._checkpointer, WholeCheckpointer):
            self._checkpointer.save_between_epochs(self)
        # With a seed for each epoch, a recovered run ends as the unbroken one would have.
        torch.manual_seed(hash((self._seed, epoch, self._rank)))
        with repeatable(self.cuda_device):
            return super()._train_epoch(epoch)

    def _validation_loss(self, epoch: int) -> tuple[float, float | None, int]:
        losses = super()._validation_loss(epoch)
        self.model.calibrate()
        return losses

    def _save_model_state(self, path: str) -> None:
        save_whole((self._ddp_wrapped_model or self.model).state_dict(), path)

    def _maybe_restore_checkpoint(self) -> None:
        super()._maybe_restore_checkpoint()
        if self._best_model_filename:  # The run's folder may have moved.
            name = os.path.basename(self._best_model_filename)
            self._best_model_filename: str = os.path.join(self._serialization_dir, name)


@Trainer.register("fit_once")
class FitOnceTrainer(Trainer):
    """For models with a `fit` method, which need no epochs."""

    def __init__(
        self,
        model: SluModel,
        serialization_dir: str,
        data_loader: DataLoader,
        validation_data_loader: DataLoader | None = None,
        cuda_device: int | None = None,
    ) -> None:
        device = default_device() if cuda_device is None else cuda_device
        super().__init__(serialization_dir, device)
        if not hasattr(model, "fit"):
            raise SluError("this model is trained in epochs: use the trainer type 'slu'")
        _check_validation(data_loader, validation_data_loader)
        self.model = model.to(self.cuda_device).eval()
        self._data_loader = data_loader
        self._validation_loader = validation_data_loader

    @torch.no_grad()
    def train(self) -> dict[str, Any]:
        started = time.monotonic()
        self.model.fit(step["batch"] for step in self._data_loader)
        scores = {}
        if self._validation_loader is not None:
            for step in self._validation_loader:
                self.model(**step)
            self.model.calibrate()
            scores = self.model.get_metrics(reset=True)
        save_whole(self.model.state_dict(), os.path.join(self._serialization_dir, "best.th"))
        print_scores("fitted", scores, time.monotonic() - started)
        return {f"best_validation_{name}": value for name, value in scores.items()}


def _check_validation(training: DataLoader, validation: DataLoader | None) -> None:
    """The checkpoint should not be chosen on data that says nothing about it."""
    if not isinstance(training, SluLoader) or not isinstance(validation, SluLoader):
        return

    def labels(loader: SluLoader) -> set[str | None]:
        slots = {slot.label for u in loader.utterances for slot in u.slots or ()}
        return ({u.intent for u in loader.utterances} | slots) - {None}

    checked = labels(validation)
    if not checked:
        raise SluError("the validation data has no labels: change validation_data_path, or null it")
    if unseen := sorted(map(str, checked - labels(training))):
        logger.warning(
            "%d of the validation data's %d labels, such as %r, are not in the training data and "
            "will count as errors.",
            *(len(unseen), len(checked), unseen[0]),
        )
