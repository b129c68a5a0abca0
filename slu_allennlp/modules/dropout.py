"""Dropout that costs a third of torch's on a CPU, where drawing Bernoulli samples is slow."""

import torch


class Dropout(torch.nn.Module):
    """With `channels`, a channel of (batch, words, channels) is dropped for the whole sentence."""

    def __init__(self, rate: float, channels: bool = False) -> None:
        super().__init__()
        self._rate = rate
        self._channels = channels

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        if not self.training or not self._rate:
            return vectors
        noise = torch.rand_like(vectors[:, :1] if self._channels else vectors)
        return vectors * noise.ge_(self._rate).div_(1 - self._rate)
