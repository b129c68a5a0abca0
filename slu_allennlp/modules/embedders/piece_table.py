"""Pretrained knowledge at the cost of a look-up: an encoder's input table, without the encoder."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder

from slu_allennlp.data import pretrained
from slu_allennlp.data.assets import read_asset, store_asset
from slu_allennlp.modules.layers import feed_forward

# The table is stored in bytes. This many steps to a standard deviation covers five of them.
_STEPS = 25.0


@TokenEmbedder.register("piece_table")
class PieceTable(TokenEmbedder):
    """Reads the `word_pieces` indexer: the mean of a word's frozen piece vectors.

    With `projection_dim`, dropout, a ReLU layer of `hidden_dim` and a linear layer follow.
    Training inflates their output until it saturates the encoder and drowns the other embedders;
    `output_std` holds each word's vector at that standard deviation.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_model: str | None,
        projection_dim: int = 0,
        hidden_dim: int = 0,
        dropout: float = 0.0,
        output_std: float = 0.0,
        vocab_namespace: str = "pieces",
    ) -> None:
        super().__init__()
        shape_name = f"{vocab_namespace}_shape"
        if pretrained_model:
            table = _byte_table(pretrained_model)
            store_asset(vocab, shape_name, list(table.shape))
        else:
            table = torch.zeros(read_asset(vocab, shape_name), dtype=torch.int8)
        self.table = torch.nn.Parameter(table, requires_grad=False)
        self._output_std = output_std
        self._output_dim = projection_dim or table.size(1)
        self._projection: torch.nn.Module = torch.nn.Identity()
        if projection_dim:
            self._projection = feed_forward(table.size(1), hidden_dim, projection_dim, dropout)

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        if torch.jit.is_tracing():
            return self._embed(pieces)
        # Most of a batch's words are repeats.
        distinct, places = _distinct_rows(pieces.flatten(0, 1))
        return torch.nn.functional.embedding(places.view(pieces.shape[:2]), self._embed(distinct))

    def _embed(self, pieces: torch.Tensor) -> torch.Tensor:
        """Shape: (..., pieces) to (..., dim)."""
        counts = (pieces > 0).float().sum(-1, keepdim=True).clamp(min=1)
        vectors = torch.nn.functional.embedding(pieces, self.table).float().sum(-2)
        vectors = self._projection(vectors / (counts * _STEPS))
        if self._output_std:
            vectors = self._output_std * torch.nn.functional.layer_norm(vectors, [self._output_dim])
        return vectors


def _distinct_rows(ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """As `ids.unique(dim=0, return_inverse=True)`, which is many times slower."""
    places = torch.zeros_like(ids[:, 0])
    for column in ids.unbind(1):
        codes, places = ((places << 32) + column).unique(return_inverse=True)
    return ids.new_empty(len(codes), ids.size(1)).index_copy_(0, places, ids), places


def _byte_table(model_name: str) -> torch.Tensor:
    table = pretrained.input_table(model_name)
    table = table.mul_(_STEPS / table.std()).round_().clamp_(-127, 127).to(torch.int8)
    return torch.nn.functional.pad(table, (0, 0, 1, 0))  # Row 0 is for padding.
