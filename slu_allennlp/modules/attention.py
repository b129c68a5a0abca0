"""The intent context of a sentence, and the slot context of each word."""

import torch
from allennlp.common import Registrable
from torch.nn import Linear

from slu_allennlp.modules.masking import Mask, max_over_words, softmax_over_words

type Attended = tuple[torch.Tensor, torch.Tensor]  # A context, and the weights that made it.


class _AdditiveScores(torch.nn.Module):
    """`v . tanh(W h_j + U q_i + b)`, of shape (batch, queries, words)."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self._keys = Linear(dim, dim, bias=False)
        self._queries = Linear(dim, dim)
        self._v = Linear(dim, 1, bias=False)

    def forward(self, queries: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        # Shape: (batch, queries, words, dim)
        pairs = self._queries(queries).unsqueeze(2) + self._keys(states).unsqueeze(1)
        return self._v(pairs.tanh_()).squeeze(-1)


class IntentAttention(torch.nn.Module, Registrable):
    """Pools states (batch, words, dim) into (batch, dim), given the final state (batch, dim)."""

    def scores(self, states: torch.Tensor, final: torch.Tensor) -> torch.Tensor:
        """Shape: (batch, 1, words)."""
        raise NotImplementedError

    def forward(self, states: torch.Tensor, final: torch.Tensor, mask: Mask) -> Attended:
        weights = softmax_over_words(self.scores(states, final), mask)
        return (weights @ states).squeeze(1), weights.squeeze(1)


@IntentAttention.register("additive")
class AdditiveIntentAttention(IntentAttention):
    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self._scores = _AdditiveScores(input_dim)

    def scores(self, states: torch.Tensor, final: torch.Tensor) -> torch.Tensor:
        return self._scores(final.unsqueeze(1), states)


@IntentAttention.register("tanh")
class TanhIntentAttention(IntentAttention):
    """Weighs word i by `tanh(w . h_i + b)`."""

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self._score = Linear(input_dim, 1)

    def scores(self, states: torch.Tensor, final: torch.Tensor) -> torch.Tensor:
        return self._score(states).tanh().transpose(1, 2)


@IntentAttention.register("max")
class MaxIntentAttention(IntentAttention):
    """Each channel takes its strongest word, so a second intent does not dilute the first.

    A word's weight is the share of the channels that it won.
    """

    def forward(self, states: torch.Tensor, final: torch.Tensor, mask: Mask) -> Attended:
        pooled = max_over_words(states, mask)
        return pooled, (states == pooled.unsqueeze(1)).float().mean(-1)


class SlotAttention(torch.nn.Module, Registrable):
    """Gives each word a context: states (batch, words, dim) to (batch, words, output dim)."""

    output_dim: int

    def forward(self, states: torch.Tensor, mask: Mask) -> Attended:
        raise NotImplementedError


@SlotAttention.register("additive")
class AdditiveSlotAttention(SlotAttention):
    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.output_dim = input_dim
        self._scores = _AdditiveScores(input_dim)

    def forward(self, states: torch.Tensor, mask: Mask) -> Attended:
        weights = softmax_over_words(self._scores(states, states), mask)
        return weights @ states, weights


@SlotAttention.register("dot_product")
class DotProductSlotAttention(SlotAttention):
    """A ReLU layer of `hidden_dim` (by default the input's width), then self-attention."""

    def __init__(self, input_dim: int, hidden_dim: int = 0) -> None:
        super().__init__()
        self.output_dim = hidden_dim or input_dim
        self._layer = Linear(input_dim, self.output_dim)

    def forward(self, states: torch.Tensor, mask: Mask) -> Attended:
        hidden = self._layer(states).relu()
        scores = hidden @ hidden.transpose(1, 2) / self.output_dim**0.5
        weights = softmax_over_words(scores, mask)
        return weights @ hidden, weights
