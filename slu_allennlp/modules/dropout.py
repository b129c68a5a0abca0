"""Dropout that costs a tenth of torch's on a CPU, where drawing random numbers is slow."""

from typing import Optional

import torch

_LEVELS = 1 << 16


class Dropout(torch.nn.Module):
    """Cells along the axis `together` share their fate: in (batch, words, channels), 1 drops a
    channel from a whole sentence, and 2 drops a whole word."""

    def __init__(self, rate: float, together: Optional[int] = None) -> None:
        super().__init__()
        self._rate = rate
        self._together = together

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        if not self.training or not self._rate:
            return vectors
        shape = (vectors if self._together is None else vectors.narrow(self._together, 0, 1)).shape
        # One 64-bit draw serves four cells.
        draws = vectors.new_empty(-(-shape.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        noise = draws.view(torch.int16)[: shape.numel()].view(shape).float()
        kept = noise.ge_((self._rate - 0.5) * _LEVELS).to(vectors.dtype)
        return vectors * kept.div_(1 - self._rate)
