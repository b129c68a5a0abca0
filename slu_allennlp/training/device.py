"""Where a model runs when the user has not said."""

import logging

import torch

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
