"""Distillation: a teacher model labels more text for the student to train on."""

import logging
import random
from collections.abc import Iterator
from typing import Any

from allennlp.data import DatasetReader

import slu_allennlp
from slu_allennlp.core.decoder import slots_of
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.data.augmentation import SlotSwapper
from slu_allennlp.data.reader import SluReader

logger = logging.getLogger(__name__)


@DatasetReader.register("slu_distilling")
class DistillingReader(SluReader):
    """Yields the labelled rows, then `unlabelled` text and `copies` altered copies of each row,
    as the `teacher` (an archive or an export) labels them.
    """

    def __init__(
        self, teacher: str, unlabelled: Any = None, copies: int = 1, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._teacher = teacher
        self._unlabelled = unlabelled
        self._copies = copies

    def utterances(self, data_path: Any) -> Iterator[Utterance]:
        rows = list(super().utterances(data_path))
        texts = (
            [row.text for row in super().utterances(self._unlabelled)] if self._unlabelled else []
        )
        swap, generator = SlotSwapper(rows, self.resources(data_path)), random.Random(0)
        texts += [
            _drop_word(swap(row, 0.5, generator).text, generator) for row in rows * self._copies
        ]
        known = {row.text for row in rows}
        texts = [text for text in dict.fromkeys(texts) if text not in known]

        logger.info("The teacher is labelling %d sentences.", len(texts))
        teacher = slu_allennlp.load(self._teacher, threshold=0.0, threads=0)
        yield from rows
        for reply in teacher.parse_batch(texts):
            slots = slots_of(reply) if teacher.decoder.tags else None
            text, intent = reply["text"], reply["intent"]["name"]
            yield Utterance(text, intent, slots, where=self._teacher, from_teacher=True)


def _drop_word(text: str, generator: random.Random) -> str:
    """Half the time. No rule could label the result, which is what a teacher is for."""
    words = text.split()
    if len(words) > 3 and generator.random() < 0.5:
        del words[generator.randrange(len(words))]
    return " ".join(words)
