"""Mends to the plateau schedule and to weight averaging."""

from typing import Any

import torch
from allennlp.common import Registrable
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.moving_average import MovingAverage

del Registrable._registry[LearningRateScheduler]["reduce_on_plateau"]


@LearningRateScheduler.register("reduce_on_plateau")
class ReduceOnPlateau(LearningRateScheduler):
    """AllenNLP's passes `verbose`, which torch no longer takes, and fails without validation.

    The trainer always gives a score to maximise, so `mode` is "max" by default.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        mode: Any = "max",
        factor: float = 0.1,
        patience: int = 10,
        threshold_mode: Any = "rel",
        threshold: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0.0,
        eps: float = 1e-8,
    ) -> None:
        self._schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(
            optimizer, mode, factor, patience, threshold, threshold_mode, cooldown, min_lr, eps
        )

    def step(self, metric: float | None = None) -> None:
        if metric is not None:
            self._schedule.step(metric)

    def state_dict(self) -> dict[str, Any]:
        return self._schedule.state_dict()

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._schedule.load_state_dict(state_dict)


def _restore_average(self: MovingAverage, state_dict: dict[str, Any]) -> None:
    """AllenNLP's also swaps the live weights for saved copies, which then never change."""
    for name, shadow in state_dict["shadows"].items():
        self._shadows[name].copy_(shadow)


MovingAverage.load_state_dict = _restore_average
