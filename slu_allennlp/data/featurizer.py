"""From sentences to the tensors that a model reads."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.batch import Batch as InstanceBatch
from allennlp.data.fields import TextField
from allennlp.data.instance import Instance

from slu_allennlp.core.features import Feature
from slu_allennlp.core.features.pieces import piece_counter
from slu_allennlp.core.tokenizer import Sentence, Tokenizer
from slu_allennlp.data.assets import read_asset
from slu_allennlp.data.indexers import FeatureIndexer

type Tensors = dict[str, torch.Tensor]
type TextTensors = dict[str, Tensors]  # By indexer, as AllenNLP's text field embedders expect.


@dataclass
class Batch:
    """`mask` has shape (batch, words), and is `None` when nothing is padded."""

    sentences: Sequence[Sentence]
    tokens: TextTensors
    mask: torch.Tensor | None
    rows: Sequence[int] = ()  # Where a loader's sentences came from in its data.


class Featurizer:
    def __init__(self, indexers: dict[str, TokenIndexer], vocab: Vocabulary) -> None:
        self.vocab = vocab
        self.tokenizer = Tokenizer(**read_asset(vocab, "tokenizer"))
        self.features = {
            name: indexer.feature(vocab)
            for name, indexer in indexers.items()
            if isinstance(indexer, FeatureIndexer)
        }
        self.stock_indexers = {n: i for n, i in indexers.items() if n not in self.features}
        self.count_pieces = piece_counter(self.features.values())

    def with_features(self, features: dict[str, Feature]) -> Featurizer:
        other = copy.copy(self)
        other.features = features
        return other

    def length(self, sentence: Sentence) -> int:
        """What to batch by: pieces where an encoder reads them, as their padding costs most."""
        return self.count_pieces(sentence) if self.count_pieces else len(sentence.words)

    def __call__(self, sentences: Sequence[Sentence]) -> Batch:
        tokens = {
            name: {key: torch.from_numpy(array) for key, array in feature(sentences).items()}
            for name, feature in self.features.items()
        }
        if self.stock_indexers:
            tokens |= self._stock_tensors(sentences)
        # An empty sentence is read as one padding word, and the decoder ignores its scores.
        lengths = [len(sentence.words) or 1 for sentence in sentences]
        mask = None
        if min(lengths) < max(lengths):
            mask = torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)
        return Batch(sentences, tokens, mask)

    def _stock_tensors(self, sentences: Sequence[Sentence]) -> TextTensors:
        texts = [[Token(word) for word in sentence.words or ["."]] for sentence in sentences]
        batch = InstanceBatch(Instance({"text": TextField(t, self.stock_indexers)}) for t in texts)
        batch.index_instances(self.vocab)
        return batch.as_tensor_dict()["text"]
