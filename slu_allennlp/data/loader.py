"""A data loader that batches, augments and indexes far faster than AllenNLP's general one."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import torch
import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, Instance, Vocabulary

from slu_allennlp.core.batching import batches
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data import pretrained
from slu_allennlp.data.augmentation import SlotSwapper
from slu_allennlp.data.featurizer import Batch, TextTensors
from slu_allennlp.data.indexers import WordPieceIndexer
from slu_allennlp.data.reader import SluReader
from slu_allennlp.data.sampling import EpochSize, epoch_rows, spread_evenly, weighted_rows
from slu_allennlp.data.similar_words import WordReplacer
from slu_allennlp.data.word_dropout import WordDropper

_ORDERS = ("length", "random", "balanced")
# Data that repeats this often in an epoch is soon all learned, and revisiting only narrows it.
_MOST_PASSES_TO_REVISIT = 5


@DataLoader.register("slu")
class SluLoader(DataLoader):
    """Without `shuffle` it gives every row once, unchanged, as validation needs.

    In a distributed run every worker makes the same batches and takes its share of each, so all
    have equally many: AllenNLP ends an epoch, and drops rows, when the first worker runs out.
    """

    def __init__(
        self,
        reader: SluReader,
        data_path: Any,
        batch_size: int = 64,
        shuffle: bool = False,
        order: str = "length",
        epoch_size: EpochSize | None = None,
        batch_growth: int = 0,
        max_batch_size: int = 256,
        swap_slots: float = 0.0,
        invent_values: float = 0.0,
        borrow_values: float = 0.0,
        word_dropout: float = 0.0,
        blank_words: float = 0.0,
        similar_words: float = 0.0,
        revisit_mistakes: float = 0.0,
    ) -> None:
        if order not in _ORDERS or batch_size < 1:
            raise SluError(f"the loader needs a positive batch_size and an order among {_ORDERS}")
        if revisit_mistakes < 0:
            raise SluError("the loader's revisit_mistakes must be 0 or more")
        self.utterances = list(islice(reader.utterances(data_path), reader.max_instances))
        self._resources = reader.resources(data_path)
        self._reader = reader
        self._batch_size = batch_size
        self._shuffle = shuffle
        self._order = order if shuffle else "length"
        self._epoch_size = (epoch_size if shuffle and epoch_size else EpochSize())(
            len(self.utterances)
        )
        self._batch_growth = batch_growth
        self._max_batch_size = max(max_batch_size, batch_size)
        self._swap_rate = swap_slots if shuffle else 0.0
        self._invent_values = invent_values
        self._borrow_values = borrow_values
        self._word_dropout = word_dropout if shuffle else 0.0
        self._blank_words = blank_words
        self._similar_words = similar_words if shuffle else 0.0
        is_small = self._epoch_size > _MOST_PASSES_TO_REVISIT * len(self.utterances)
        self.revisit_mistakes = revisit_mistakes if shuffle and not is_small else 0.0
        self.doubts: torch.Tensor | None = None  # For each row; the trainer keeps them.
        self._seed = random.getrandbits(32)
        self._epoch = 0
        self._rank, self._workers = 0, 1
        if is_distributed():
            self._rank = torch.distributed.get_rank()
            self._workers = torch.distributed.get_world_size()
        if len(self.utterances) < self._workers:
            raise SluError(
                f"{data_path} gives {len(self.utterances)} sentences, and at least "
                f"{self._workers} are needed: add data, or do without this split"
            )

    def iter_instances(self) -> Iterator[Instance]:
        for instance in self._reader.instances(self.utterances, self._resources):
            self._reader.apply_token_indexers(instance)
            yield instance

    def index_with(self, vocab: Vocabulary) -> None:
        self._featurizer = self._reader.featurizer(vocab)
        tokenize = self._featurizer.tokenizer
        self._sentences = [tokenize(u, training=self._shuffle) for u in self.utterances]
        if self._swap_rate:
            self._swap = SlotSwapper(
                self.utterances, self._resources, self._invent_values, self._borrow_values
            )
        features, sentences = self._featurizer.features, self._sentences
        self._noises: list[Callable[[TextTensors], None]] = []
        if self._word_dropout:
            self._noises.append(
                WordDropper(features, sentences, self._word_dropout, self._blank_words)
            )
        for name, indexer in self._reader.token_indexers.items():
            if self._similar_words and isinstance(indexer, WordPieceIndexer):
                table = pretrained.input_table(indexer.pretrained_model)
                self._noises.append(
                    WordReplacer(features, name, table, sentences, self._similar_words)
                )

    def set_target_device(self, device: torch.device) -> None:
        """The model moves a batch to its own device."""

    def __len__(self) -> int:
        return math.ceil(self._epoch_size / self._rows_per_step())

    def __iter__(self) -> Iterator[dict[str, Batch]]:
        generator = random.Random(f"{self._seed} epoch {self._epoch}")
        rows = self._rows(generator)
        sentences = [self._augment(self._sentences[row], generator) for row in rows]
        steps = self._steps(sentences, generator)
        if self._shuffle:
            generator.shuffle(steps)
        for step in steps:
            share = step[self._rank :: self._workers]
            batch = self._featurizer([sentences[place] for place in share])
            batch.rows = [rows[place] for place in share]
            for add_noise in self._noises:
                add_noise(batch.tokens)
            yield {"batch": batch}
        self._epoch += 1

    def _rows(self, generator: random.Random) -> Sequence[int]:
        if not self._shuffle:
            return range(len(self._sentences))
        # Until the first pass over the data is complete, some rows have no doubt yet.
        if self.doubts is None or self.doubts.isnan().any():
            return epoch_rows(len(self._sentences), self._epoch_size, self._epoch, self._seed)
        return weighted_rows(1 + self.revisit_mistakes * self.doubts, self._epoch_size, generator)

    def _rows_per_step(self) -> int:
        grown = self._batch_size + self._batch_growth * self._epoch
        return min(grown, self._max_batch_size) * self._workers

    def _augment(self, sentence: Sentence, generator: random.Random) -> Sentence:
        if self._swap_rate:
            swapped = self._swap(sentence.utterance, self._swap_rate, generator)
            if swapped is not sentence.utterance:
                return self._featurizer.tokenizer(swapped, training=True)
        return sentence

    def _steps(self, sentences: Sequence[Sentence], generator: random.Random) -> list[list[int]]:
        lengths = [self._featurizer.length(sentence) for sentence in sentences]
        order = list(range(len(sentences)))
        if self._order == "length":
            order.sort(key=lengths.__getitem__)
        elif self._order == "balanced":
            order = spread_evenly([s.utterance.intent for s in sentences], generator)
        steps: list[list[int]] = []
        for rows in batches(order, lengths, self._rows_per_step()):
            if steps and min(len(rows), len(steps[-1])) < self._workers:
                steps[-1] += rows  # Every worker needs a row in every step.
            else:
                steps.append(rows)
        return steps
