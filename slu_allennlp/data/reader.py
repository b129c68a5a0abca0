"""The dataset reader, and the one field of its instances."""

from collections.abc import Iterable, Iterator
from typing import Any

from allennlp.data import DatasetReader, Field, Instance, TokenIndexer, Vocabulary

from slu_allennlp.core.tokenizer import check_length, token_spans
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.data.featurizer import Batch, Featurizer
from slu_allennlp.data.indexers import WordIndexer
from slu_allennlp.formats.data_paths import DataPath


class UtteranceField(Field):
    """Holds an utterance until its batch is known: indexing a batch at once is much faster.

    The first field that a reader yields also carries the data's `resources`.
    """

    __slots__ = ["utterance", "resources", "reader", "featurizer"]

    def __init__(self, utterance: Utterance, resources: Resources | None = None) -> None:
        self.utterance = utterance
        self.resources = resources

    def index(self, vocab: Vocabulary) -> None:
        self.featurizer = self.reader.featurizer(vocab)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Utterance:
        return self.utterance

    def batch_tensors(self, utterances: list[Utterance]) -> Batch:
        return self.featurizer([self.featurizer.tokenizer(u) for u in utterances])

    def human_readable_repr(self) -> str:
        return self.utterance.text

    __str__ = human_readable_repr

    def __len__(self) -> int:
        return len(token_spans(self.utterance))


@DatasetReader.register("slu")
class SluReader(DatasetReader):
    """Reads any format in `slu_allennlp.formats`; `format` names one instead of recognising it."""

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer] | None = None,
        format: str | None = None,
        lowercase: bool = True,
        max_instances: int | None = None,
    ) -> None:
        super().__init__(
            max_instances, manual_distributed_sharding=True, manual_multiprocess_sharding=True
        )
        self.token_indexers = token_indexers or {"tokens": WordIndexer()}
        self.format = format
        self.lowercase = lowercase
        self._featurizer: Featurizer | None = None

    def utterances(self, data_path: Any) -> Iterator[Utterance]:
        """Every row, unsharded."""
        for utterance in DataPath.of(data_path, self.format).utterances():
            check_length(utterance)  # Now, rather than part-way through training.
            yield utterance

    def resources(self, data_path: Any) -> Resources:
        return DataPath.of(data_path, self.format).resources()

    def instances(
        self, utterances: Iterable[Utterance], resources: Resources
    ) -> Iterator[Instance]:
        for row, utterance in enumerate(utterances):
            yield Instance({"batch": UtteranceField(utterance, None if row else resources)})

    def _read(self, file_path: Any) -> Iterator[Instance]:
        shard = self.shard_iterable(self.utterances(file_path))
        return self.instances(shard, self.resources(file_path))

    def text_to_instance(self, request: Any) -> Instance:
        """From a string, `{"text": ...}` or `{"tokens": [...]}`."""
        return Instance({"batch": UtteranceField(Utterance.from_request(request))})

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["batch"].reader = self

    def featurizer(self, vocab: Vocabulary) -> Featurizer:
        if self._featurizer is None or self._featurizer.vocab is not vocab:
            self._featurizer = Featurizer(self.token_indexers, vocab)
        return self._featurizer

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_featurizer": None}  # Its caches cannot be sent to a worker.
