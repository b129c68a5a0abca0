"""Reductions over words that leave padding out. A mask of `None` means that there is none."""

import torch

type Mask = torch.Tensor | None  # Shape: (batch, words), boolean.


def softmax_over_words(scores: torch.Tensor, mask: Mask) -> torch.Tensor:
    """`scores` has shape (batch, queries, words)."""
    if mask is not None:
        scores = scores.masked_fill(~mask.unsqueeze(1), -torch.inf)
    return scores.softmax(-1)


def max_over_words(vectors: torch.Tensor, mask: Mask) -> torch.Tensor:
    """Shape: (batch, words, dim) to (batch, dim)."""
    if mask is not None:
        vectors = vectors.masked_fill(~mask.unsqueeze(-1), -torch.inf)
    # `max` also finds the indices, which is slower but makes the gradient cheap.
    return vectors.max(1).values if vectors.requires_grad else vectors.amax(1)


def mean_over_words(vectors: torch.Tensor, mask: Mask) -> torch.Tensor:
    """Shape: (batch, words, dim) to (batch, dim)."""
    if mask is None:
        return vectors.mean(1)
    return (vectors * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)


def full_mask(vectors: torch.Tensor, mask: Mask) -> torch.Tensor:
    return torch.ones_like(vectors[..., 0], dtype=torch.bool) if mask is None else mask
