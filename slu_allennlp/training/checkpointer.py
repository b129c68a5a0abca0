"""Checkpoints that survive a kill, and that cost a small share of the run."""

import time

from allennlp.training import Checkpointer, Trainer

from slu_allennlp.training.files import save_whole

# A checkpoint is skipped until training has run this many times as long as the last one took.
_WORK_PER_SAVE = 50


@Checkpointer.register("slu")
class WholeCheckpointer(Checkpointer):
    """Saves between epochs, when `SluTrainer` asks.

    AllenNLP's own moment comes before `best.th` is written, so that a kill between the two would
    leave a checkpoint that vouches for weights which were never saved.
    """

    def __init__(self, serialization_dir: str) -> None:
        super().__init__(serialization_dir)
        self._next_save = 0.0

    def maybe_save_checkpoint(self, trainer: Trainer, epochs: int, batches: int) -> bool:
        return False

    def save_between_epochs(self, trainer: Trainer) -> None:
        started = time.monotonic()
        if started < self._next_save or not (state := trainer.get_checkpoint_state()):
            return
        point = state.trainer_state["epochs_completed"], 0
        # A checkpoint is found by its model state, so that goes last.
        save_whole(state.trainer_state, self._training_state_path(*point))
        save_whole(state.model_state, self._model_state_path(*point))
        for older in self._find_all_checkpoints() - {point}:
            self._remove_checkpoint(*older)
        self._next_save = started + _WORK_PER_SAVE * (time.monotonic() - started)
