"""The slot gate: how much of its context each word uses, given the sentence's intent."""

import torch
from allennlp.common import Registrable


class Gate(torch.nn.Module, Registrable):
    def forward(self, contexts: torch.Tensor, intent: torch.Tensor) -> torch.Tensor:
        """(batch, words, context dim) and (batch, intent dim) to (batch, words, 1 or context dim)."""
        raise NotImplementedError


@Gate.register("scalar")
class ScalarGate(Gate):
    """`g_i = v . tanh(c_i + W u + b)`"""

    def __init__(self, context_dim: int, intent_dim: int) -> None:
        super().__init__()
        self._intent = torch.nn.Linear(intent_dim, context_dim)
        self._v = torch.nn.Linear(context_dim, 1, bias=False)

    def forward(self, contexts: torch.Tensor, intent: torch.Tensor) -> torch.Tensor:
        return self._v(torch.tanh(contexts + self._intent(intent).unsqueeze(1)))
