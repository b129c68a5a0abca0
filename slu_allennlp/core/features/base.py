"""What every feature provides, and the padding that they share."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from slu_allennlp.core.tokenizer import Sentence

type Arrays = dict[str, np.ndarray]
PADDING, UNKNOWN = 0, 1
# Bounded, so that a server's memory stays flat however many new words it meets.
CACHED_WORDS = 20_000


class Feature(Protocol):
    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        """Arrays whose first axis is the batch, named as the embedder's arguments are."""


def pad(rows: Sequence[list], dtype: type = np.int64) -> np.ndarray:
    """Shape: (rows, longest row), at least one wide."""
    width = max(map(len, rows)) or 1
    return np.array([row + [PADDING] * (width - len(row)) for row in rows], dtype)


class IdsPerWord:
    """Turns each word into several ids, kept as bytes: joining those beats nested lists."""

    def __init__(self, ids_of: Callable[[str], Iterable[int]]) -> None:
        self._packed = lru_cache(CACHED_WORDS)(lambda word: array("q", ids_of(word)).tobytes())

    def __call__(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """Shape: (batch, words, ids)."""
        length = max([len(sentence.words) for sentence in sentences]) or 1
        cells: list[bytes] = []
        for sentence in sentences:
            cells += map(self._packed, sentence.words)
            cells += [b""] * (length - len(sentence.words))
        width = max(map(len, cells)) or 8
        joined = bytearray().join([cell.ljust(width, b"\0") for cell in cells])
        return np.ndarray((len(sentences), length, width // 8), np.int64, joined)
