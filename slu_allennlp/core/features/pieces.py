"""Ids from a pretrained encoder's own tokenizer, given as the text of its `tokenizer.json`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import orjson
from tokenizers import Tokenizer

from slu_allennlp.core.features.base import CACHED_WORDS, Arrays, Feature, IdsPerWord, pad
from slu_allennlp.core.tokenizer import Sentence


def _splitter(definition: str) -> Callable[[str], list[int]]:
    settings = orjson.loads(definition) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(orjson.dumps(settings).decode())
    # A serving install has tokenizers 1.0, which compiles; transformers holds the others at 0.23.
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
    # Byte-level tokenizers, such as RoBERTa's, know a word's start by the space before it.
    prefix = " " if (settings["pre_tokenizer"] or {}).get("type") == "ByteLevel" else ""
    return lambda word: tokenizer.encode(prefix + word, add_special_tokens=False).ids


@dataclass
class WordPieces:
    """Each word's own pieces, numbered from 1 so that 0 can pad."""

    definition: str

    def __post_init__(self) -> None:
        split = _splitter(self.definition)
        self._pieces = IdsPerWord(lambda word: [piece + 1 for piece in split(word)])

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        return {"pieces": self._pieces(sentences)}


@dataclass
class PiecesInContext:
    """The sentence as the encoder reads it: in overlapping windows, if it needs more than one.

    Each word points to its first piece, in the window where that has the most context.
    """

    definition: str
    before: list[int]  # The special tokens around a window.
    after: list[int]
    unknown: int
    padding: int
    max_pieces: int

    def __post_init__(self) -> None:
        split = _splitter(self.definition)
        self._split = lru_cache(CACHED_WORDS)(lambda word: split(word) or [self.unknown])

    def length(self, sentence: Sentence) -> int:
        return sum(len(self._split(word)) for word in sentence.words)

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        windows, places = zip(*(self._windows(s.words) for s in sentences), strict=True)
        width = max(len(window) for row in windows for window in row)
        # Shape: (batch, windows, pieces)
        pieces = np.full((len(sentences), max(map(len, windows)), width), self.padding, np.int64)
        piece_mask = np.zeros_like(pieces)
        for row, row_windows in enumerate(windows):
            for index, window in enumerate(row_windows):
                pieces[row, index, : len(window)] = window
                piece_mask[row, index, : len(window)] = 1
        first_pieces = pad([[index * width + at for index, at in row] for row in places])
        return {"pieces": pieces, "piece_mask": piece_mask, "first_pieces": first_pieces}

    def _windows(self, words: list[str]) -> tuple[list[list[int]], list[tuple[int, int]]]:
        """The windows, and each word's window and position in it."""
        pieces: list[int] = []
        starts = []
        for word in words:
            starts.append(len(pieces))
            pieces += self._split(word)
        room = self.max_pieces - len(self.before) - len(self.after)
        stride = room // 2
        count = 1 + max(0, -((room - len(pieces)) // stride))
        windows = [self.before + pieces[i * stride :][:room] + self.after for i in range(count)]
        chosen = [min(max((start - stride // 2) // stride, 0), count - 1) for start in starts]
        offset = len(self.before)
        return windows, [(i, offset + s - i * stride) for i, s in zip(chosen, starts, strict=True)]


def piece_counter(features: Iterable[Feature]) -> Callable[[Sentence], int] | None:
    """What counts a sentence's pieces, if an encoder reads them."""
    return next((f.length for f in features if isinstance(f, PiecesInContext)), None)
