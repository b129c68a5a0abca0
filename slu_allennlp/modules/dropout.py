"""Dropout that draws few random numbers, as those are slow on a CPU."""

import torch

_LEVELS = 1 << 16


class Dropout(torch.nn.Module):
    """With `channels`, a channel of (batch, words, channels) is dropped for the whole sentence."""

    def __init__(self, rate: float, channels: bool = False) -> None:
        super().__init__()
        self._rate = rate
        self._channels = channels

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        if not self.training or not self._rate:
            return vectors
        shape = (vectors[:, :1] if self._channels else vectors).shape
        # One 64-bit draw serves four cells.
        draws = vectors.new_empty(-(-shape.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        noise = draws.view(torch.int16)[: shape.numel()].view(shape).float()
        kept = noise.ge_((self._rate - 0.5) * _LEVELS).to(vectors.dtype)
        return vectors * kept.div_(1 - self._rate)
