"""Matches of lookup tables and regexes, as word vectors."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder

from slu_allennlp.data.indexers import stored_feature

# A match is one number among hundreds of others, and at 1 it would take long to be noticed.
_STRENGTH = 4.0


@TokenEmbedder.register("gazetteer")
class GazetteerEmbedder(TokenEmbedder):
    """Reads the `gazetteer` indexer."""

    def __init__(self, vocab: Vocabulary, vocab_namespace: str = "gazetteer") -> None:
        super().__init__()
        self._size = stored_feature(vocab, vocab_namespace).size

    def get_output_dim(self) -> int:
        return self._size

    def forward(self, marks: torch.Tensor) -> torch.Tensor:
        return marks * _STRENGTH
