"""The small network that heads and embedders end in."""

import torch

from slu_allennlp.modules.dropout import Dropout


def feed_forward(
    input_dim: int, hidden_dim: int, output_dim: int, dropout: float
) -> torch.nn.Sequential:
    """Dropout, a ReLU layer if `hidden_dim` is not 0, and a linear layer."""
    hidden = [torch.nn.Linear(input_dim, hidden_dim), torch.nn.ReLU()] if hidden_dim else []
    output = torch.nn.Linear(hidden_dim or input_dim, output_dim)
    return torch.nn.Sequential(Dropout(dropout), *hidden, output)
