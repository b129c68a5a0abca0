"""Sparse vectors, as the `ngrams` indexer gives them: `ids` and `weights` of shape (batch, n)."""

import torch

from slu_allennlp.data.featurizer import Tensors


def bag_product(bag: Tensors, matrix: torch.Tensor) -> torch.Tensor:
    """The bag times `matrix` (ids, dim), without ever making the bag dense. Shape: (batch, dim)."""
    ids, weights = bag["ids"], bag["weights"]
    if torch.jit.is_tracing():  # ONNX has no embedding bag, and would run one as a loop.
        return (weights.unsqueeze(1) @ torch.nn.functional.embedding(ids, matrix)).squeeze(1)
    used = weights != 0
    sizes = used.sum(1)
    return torch.nn.functional.embedding_bag(
        ids[used], matrix, sizes.cumsum(0) - sizes, mode="sum", per_sample_weights=weights[used]
    )
