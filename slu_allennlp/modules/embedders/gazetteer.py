"""Matches of lookup tables and regexes, as word vectors."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder

from slu_allennlp.data.indexers import stored_feature


@TokenEmbedder.register("gazetteer")
class GazetteerEmbedder(TokenEmbedder):
    """Reads the `gazetteer` indexer: the sum of a learned vector for each of a word's marks."""

    def __init__(
        self, vocab: Vocabulary, embedding_dim: int = 32, vocab_namespace: str = "gazetteer"
    ) -> None:
        super().__init__()
        marks = stored_feature(vocab, vocab_namespace).size
        self.weight = torch.nn.Parameter(0.5 * torch.randn(marks, embedding_dim))

    def get_output_dim(self) -> int:
        return self.weight.size(1)

    def forward(self, marks: torch.Tensor) -> torch.Tensor:
        return marks @ self.weight
