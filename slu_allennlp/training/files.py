"""Writing files so that a run killed at any moment leaves none half-written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a scratch path, which becomes `path` if the block succeeds."""
    target = Path(path)
    scratch = target.with_name(f".{target.name}.partial")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def save_whole(state: Any, path: str | os.PathLike[str]) -> None:
    with replacing(path) as scratch:
        torch.save(state, scratch)
