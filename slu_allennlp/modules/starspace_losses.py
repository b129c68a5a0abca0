"""StarSpace's losses (Wu et al., 2017), as Rasa defines them.

`a` is the text's vector and `b` its label's; `a-` and `b-` are sampled texts and labels.
"""

from typing import NamedTuple

import torch
from allennlp.common import Registrable


class Similarities(NamedTuple):
    """`positive` has shape (batch,) and the rest (batch, negatives), -inf where masked."""

    positive: torch.Tensor  # a . b
    text_label: torch.Tensor  # a . b-
    label_label: torch.Tensor  # b . b-
    text_text: torch.Tensor  # a . a-
    label_text: torch.Tensor  # b . a-


def sample_similarities(
    texts: torch.Tensor, labels: torch.Tensor, gold: torch.Tensor, negatives: int
) -> Similarities:
    """From texts (batch, dim), all labels (intents, dim) and each text's label id (batch,).

    Negatives are drawn with replacement, and those that have the true label are masked.
    """
    shape = len(texts), negatives
    other_labels = torch.randint(len(labels), shape, device=gold.device)
    other_texts = torch.randint(len(texts), shape, device=gold.device)
    own = torch.nn.functional.embedding(gold, labels)

    def against(
        anchors: torch.Tensor, pool: torch.Tensor, drawn: torch.Tensor, ids: torch.Tensor
    ) -> torch.Tensor:
        return (anchors @ pool.T).gather(1, drawn).masked_fill(ids == gold.unsqueeze(1), -torch.inf)

    return Similarities(
        (texts * own).sum(-1),
        against(texts, labels, other_labels, other_labels),
        against(own, labels, other_labels, other_labels),
        against(texts, texts, other_texts, gold[other_texts]),
        against(own, texts, other_texts, gold[other_texts]),
    )


class SimilarityLoss(Registrable):
    default_implementation = "softmax"
    cosine: bool

    def __call__(self, similarities: Similarities) -> torch.Tensor:
        """Shape: (batch,)."""
        raise NotImplementedError


@SimilarityLoss.register("softmax")
class SoftmaxLoss(SimilarityLoss):
    """Cross-entropy over inner products. With `scale`, rows already learned count for less."""

    cosine = False

    def __init__(self, scale: bool = True) -> None:
        self._scale = scale

    def __call__(self, similarities: Similarities) -> torch.Tensor:
        logits = torch.cat([similarities.positive.unsqueeze(1), *similarities[1:]], 1)
        losses = -logits.log_softmax(1)[:, 0]
        if not self._scale:
            return losses
        doubt = 1 - (-losses.detach()).exp()
        return losses * (doubt.clamp(max=0.5) / 0.5) ** 4


@SimilarityLoss.register("margin")
class MarginLoss(SimilarityLoss):
    """Hinges on cosines. With `sum_negatives`, every wrong label counts, not just the nearest."""

    cosine = True

    def __init__(
        self,
        positive_margin: float = 0.8,
        negative_margin: float = -0.4,
        spread_weight: float = 0.8,
        sum_negatives: bool = False,
    ) -> None:
        self._positive_margin = positive_margin
        self._negative_margin = negative_margin
        self._spread_weight = spread_weight
        self._sum_negatives = sum_negatives

    def __call__(self, similarities: Similarities) -> torch.Tensor:
        pull = (self._positive_margin - similarities.positive).relu()
        hinges = (self._negative_margin + similarities.text_label).relu()
        push = hinges.sum(1) if self._sum_negatives else hinges.amax(1)
        spread = torch.stack(similarities[2:]).relu().amax(2).sum(0)
        return pull + push + self._spread_weight * spread
