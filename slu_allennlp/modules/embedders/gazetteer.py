"""Matches of lookup tables and regexes, as word vectors."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder

from slu_allennlp.data.indexers import stored_feature


@TokenEmbedder.register("gazetteer")
class GazetteerEmbedder(TokenEmbedder):
    """Reads the `gazetteer` indexer: the sum of a learned vector for each of a word's marks.

    In training, each table is hidden from a sentence with the chance `dropout`, so that the model
    does not come to depend on lists that new values are missing from.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int = 32,
        dropout: float = 0.0,
        vocab_namespace: str = "gazetteer",
    ) -> None:
        super().__init__()
        self._dropout = dropout
        marks = stored_feature(vocab, vocab_namespace).size
        self.weight = torch.nn.Parameter(0.5 * torch.randn(marks, embedding_dim))

    def get_output_dim(self) -> int:
        return self.weight.size(1)

    def forward(self, marks: torch.Tensor) -> torch.Tensor:
        marks = marks.floor() if self.training else marks.ceil()  # Held-back phrases mark 0.5.
        if self.training and self._dropout:
            # Shape: (batch, 1, marks). A table's two marks, start and inside, go together.
            kept = torch.rand_like(marks[:, :1, ::2]).ge_(self._dropout).repeat_interleave(2, -1)
            marks = marks * kept[..., : marks.size(-1)]
        return marks @ self.weight
