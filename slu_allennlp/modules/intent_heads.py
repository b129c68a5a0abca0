"""From a sentence's features to a score for each intent."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.utterance import intent_label, intent_set
from slu_allennlp.data.assets import entries
from slu_allennlp.data.vocabulary import INTENTS
from slu_allennlp.modules.layers import feed_forward


class IntentLabels:
    """What the intent scores stand for.

    Ordinarily `a#b` is a class of its own. With `sets`, and if training has such a label, `a`
    and `b` are scored independently, which allows combinations that training never had.
    """

    def __init__(self, vocab: Vocabulary, sets: bool = False) -> None:
        self.names = entries(vocab, INTENTS)
        members = [intent_set(name) for name in self.names]
        self.largest_set = max(map(len, members), default=1) if sets else 1
        self.sets = self.largest_set > 1
        if self.sets:
            self.names = sorted(frozenset().union(*members))
        self._ids = {name: index for index, name in enumerate(self.names)}

    def targets(self, labels: Sequence[str | None]) -> torch.Tensor:
        """Shape: (batch, intents). A row is all zero where its label is absent or unknown."""
        rows, columns = [], []
        for row, label in enumerate(labels):
            intents = intent_set(label)
            for name in intents if self.sets else [intent_label(intents)]:
                if name in self._ids:
                    rows.append(row)
                    columns.append(self._ids[name])
        targets = torch.zeros(len(labels), len(self.names))
        targets[rows, columns] = 1
        return targets

    def probabilities(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.sigmoid() if self.sets else scores.softmax(-1)

    def cross_entropy(
        self, scores: torch.Tensor, targets: torch.Tensor, smoothing: float = 0.0
    ) -> torch.Tensor:
        """Shape: (batch,); zero for rows without a target."""
        known = targets.amax(-1)
        targets = targets * (1 - smoothing) + smoothing / targets.size(-1)
        if self.sets:
            binary = torch.nn.functional.binary_cross_entropy_with_logits
            return known * binary(scores, targets, reduction="none").sum(-1)
        return -known * (targets * scores.log_softmax(-1)).sum(-1)


class IntentHead(torch.nn.Module, Registrable):
    default_implementation = "linear"
    labels: IntentLabels

    def forward(self, features: Any) -> dict[str, torch.Tensor]:
        """Gives `intent_scores`, of shape (batch, intents), and whatever else `loss` needs."""
        raise NotImplementedError

    def loss(self, outputs: dict[str, torch.Tensor], targets: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


@IntentHead.register("linear")
class LinearIntentHead(IntentHead):
    """For sets of intents, it also predicts how many there are."""

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        hidden_dim: int = 0,
        dropout: float = 0.0,
        sets: bool = False,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__()
        self.labels = IntentLabels(vocab, sets)
        self._layers = feed_forward(input_dim, hidden_dim, len(self.labels.names), dropout)
        self._smoothing = label_smoothing
        if self.labels.sets:
            self._counter = feed_forward(input_dim, hidden_dim, self.labels.largest_set, dropout)

    def forward(self, features: torch.Tensor) -> dict[str, torch.Tensor]:
        outputs = {"intent_scores": self._layers(features)}
        if self.labels.sets:
            outputs["set_size_scores"] = self._counter(features).log_softmax(-1)
        return outputs

    def loss(self, outputs: dict[str, torch.Tensor], targets: torch.Tensor) -> torch.Tensor:
        losses = self.labels.cross_entropy(outputs["intent_scores"], targets, self._smoothing)
        if self.labels.sets:
            sizes = targets.sum(-1).long().clamp(max=self.labels.largest_set)
            losses = losses + torch.nn.functional.nll_loss(
                outputs["set_size_scores"], sizes - 1, ignore_index=-1, reduction="none"
            )
        return losses.mean()


def required_intents(vocab: Vocabulary) -> IntentLabels:
    """The labels of a model that predicts nothing but intents."""
    labels = IntentLabels(vocab)
    if not labels.names:
        raise SluError("this model needs intents, and the data has only slots: use the preset fast")
    return labels
