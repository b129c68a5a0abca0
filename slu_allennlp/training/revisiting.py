"""Drawing rows more often while the model gets them wrong: most are learned in the first passes."""

from typing import Any

import torch
import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training import GradientDescentTrainer, TrainerCallback

from slu_allennlp.data.loader import SluLoader


class DoubtTracker(TrainerCallback):
    """Tells the loader, for each row, the chance that the model does not give its labels.

    The training steps supply the figures, so they cost nothing, and allow for augmentation.
    """

    def __init__(self, serialization_dir: str, loader: SluLoader) -> None:
        super().__init__(serialization_dir)
        self._loader = loader
        # Shape: (2, rows): the sum of this epoch's doubts, and their number.
        self._tally = torch.zeros(2, len(loader.utterances))

    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        batch_inputs: list[dict[str, Any]],
        batch_outputs: list[dict[str, Any]],
        *_: Any,
        **__: Any,
    ) -> None:
        for inputs, outputs in zip(batch_inputs, batch_outputs, strict=True):
            if (doubts := outputs.get("doubt")) is not None:
                seen = torch.stack([doubts, torch.ones_like(doubts)]).cpu()
                self._tally.index_add_(1, torch.tensor(inputs["batch"].rows), seen)

    def on_epoch(self, trainer: GradientDescentTrainer, *_: Any, **__: Any) -> None:
        tally = self._tally.to(trainer.cuda_device)
        if is_distributed():  # Every worker must draw the same rows.
            torch.distributed.all_reduce(tally)
        total, visits = tally.cpu()
        latest, earlier = total / visits, self._loader.doubts
        # One epoch's figure is noisy, so it is averaged with the row's past. NaN is "not seen".
        known = [latest] if earlier is None else [latest, earlier]
        self._loader.doubts = torch.stack(known).nanmean(0)
        self._tally.zero_()

    def state_dict(self) -> dict[str, Any]:
        return {"tally": self._tally, "doubts": self._loader.doubts}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._tally, self._loader.doubts = state_dict["tally"], state_dict["doubts"]
