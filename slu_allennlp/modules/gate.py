"""The slot gate: how much of its context each word uses, given the sentence's intent."""

import torch
from allennlp.common import Registrable


class Gate(torch.nn.Module, Registrable):
    def forward(self, contexts: torch.Tensor, intent: torch.Tensor) -> torch.Tensor:
        """(batch, words, dim) and (batch, intent dim) to (batch, words, 1 or dim)."""
        raise NotImplementedError


@Gate.register("scalar")
class ScalarGate(Gate):
    """`g_i = v . tanh(c_i + W u + b)`

    At a high learning rate `W u` outgrows `c_i` and saturates the tanh, giving every word the same
    value. `normalise` prevents that by scaling both terms to unit variance.
    """

    def __init__(self, context_dim: int, intent_dim: int, normalise: bool = False) -> None:
        super().__init__()
        self._intent = torch.nn.Linear(intent_dim, context_dim)
        self._scale: torch.nn.Module = torch.nn.Identity()
        if normalise:
            self._scale = torch.nn.LayerNorm(context_dim, elementwise_affine=False)
        self._v = torch.nn.Linear(context_dim, 1, bias=False)

    def forward(self, contexts: torch.Tensor, intent: torch.Tensor) -> torch.Tensor:
        projected = self._scale(self._intent(intent)).unsqueeze(1)
        return self._v(torch.tanh(self._scale(contexts) + projected))
