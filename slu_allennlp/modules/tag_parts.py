"""An output layer in which tags with similar names learn from one another."""

from collections import Counter
from collections.abc import Sequence

import torch

from slu_allennlp.data.corpus import name_words


class TagPartsLinear(torch.nn.Linear):
    """A tag's weights are its own plus those of the parts that it shares with other tags.

    The parts of `B-from.city` are `B`, `from.city`, `from` and `city`.
    """

    def __init__(self, input_dim: int, tags: Sequence[str]) -> None:
        super().__init__(input_dim, len(tags))
        parts = [{tag[0], tag[1:], *name_words(tag[2:])} for tag in tags]
        counts = Counter(part for own in parts for part in own)
        shared = sorted(part for part, count in counts.items() if count > 1)
        # Shape: (tags, shared parts)
        members = torch.tensor([[float(part in own) for part in shared] for own in parts])
        self._members = torch.nn.Parameter(torch.nn.functional.normalize(members), False)
        self.parts = torch.nn.Parameter(torch.zeros(len(shared), input_dim))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        # Halved, so that a step moves a tag's own weights less than the shared ones.
        weight = self.weight / 2 + self._members @ self.parts
        if torch.jit.is_tracing():  # An export stores the sum, which int8 can then quantize.
            weight = torch.tensor(weight.tolist())
        return torch.nn.functional.linear(features, weight, self.bias)
