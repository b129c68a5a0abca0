"""A word's vector from its spelling."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder


@TokenEmbedder.register("character_cnn")
class CharacterCnn(TokenEmbedder):
    """Reads the `spelling` indexer: a convolution over three characters, a ReLU and a maximum."""

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int = 16,
        num_filters: int = 64,
        vocab_namespace: str = "characters",
    ) -> None:
        super().__init__()
        size = vocab.get_vocab_size(vocab_namespace)
        self._embedding = torch.nn.Embedding(size, embedding_dim, padding_idx=0)
        self._filters = torch.nn.Linear(3 * embedding_dim, num_filters)

    def get_output_dim(self) -> int:
        return self._filters.out_features

    def forward(self, characters: torch.Tensor) -> torch.Tensor:
        edged = torch.nn.functional.pad(characters, (1, 1))
        # Shape: (batch, words, characters, 3). A linear layer on these beats torch's convolution.
        trigrams = torch.stack([edged[..., :-2], characters, edged[..., 2:]], -1)
        if torch.jit.is_tracing() or characters.is_cuda:  # A bag has no repeatable GPU gradient.
            return self._pool(self._filters(self._embedding(trigrams).flatten(3)), characters)
        # A batch holds few distinct trigrams, and most of its cells are padding.
        size = self._embedding.num_embeddings
        codes = (trigrams[..., 0] * size + trigrams[..., 1]) * size + trigrams[..., 2]
        distinct, places = (codes * (characters > 0)).unique(return_inverse=True)
        ids = torch.stack([distinct // size**2, distinct // size % size, distinct % size], -1)
        table = self._filters(self._embedding(ids).flatten(1)).relu() * (distinct > 0).unsqueeze(1)
        pooled = torch.nn.functional.embedding_bag(places.flatten(0, 1), table, mode="max")
        return pooled.view(*characters.shape[:2], -1)

    @staticmethod
    def _pool(filtered: torch.Tensor, characters: torch.Tensor) -> torch.Tensor:
        return (filtered * (characters > 0).unsqueeze(-1)).amax(2).relu()
