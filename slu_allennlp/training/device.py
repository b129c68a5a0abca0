"""Where a model runs when the user has not said, and how it trains repeatably there."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

logger = logging.getLogger(__name__)


def default_device() -> int:
    """The first GPU's number if it can compute, or else -1 for the CPU."""
    if not torch.cuda.device_count():
        return -1
    try:  # Torch also counts a GPU whose driver or chip is too old for it.
        torch.ones(1, device="cuda").item()
    except RuntimeError as error:
        logger.warning("Using the CPU, as the GPU failed: %s", str(error).partition("\n")[0])
        return -1
    return 0


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """A GPU's default kernels add up gradients in any order, so a seed would not fix the model."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    # Warnings, not errors, let a user's part train that has no such kernel. Fused attention would
    # then stay unordered.
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        torch.use_deterministic_algorithms(False)
