"""A sentence as a sparse bag of word and character n-grams."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain

import numpy as np

from slu_allennlp.core.features.base import CACHED_WORDS, Arrays, pad
from slu_allennlp.core.tokenizer import Sentence


@dataclass
class Ngrams:
    """N-grams of up to `max_words` words, and of up to `max_characters` inside a word.

    Ids come from `vocabulary` or, with `buckets`, from a hash. Weights are counts or, with `idf`,
    TF-IDF scaled to unit length.
    """

    max_words: int = 1
    max_characters: int = 4
    buckets: int = 0
    vocabulary: list[str] = field(default_factory=list)
    idf: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._ids = {gram: index for index, gram in enumerate(self.vocabulary)}
        self._idf = np.array(self.idf, np.float32)
        self._inner_ids = lru_cache(CACHED_WORDS)(lambda word: self._lookup(self._inner(word)))

    @property
    def size(self) -> int:
        return self.buckets or len(self.vocabulary)

    def fit(self, texts: Sequence[list[str]], min_count: int, tf_idf: bool) -> Ngrams:
        """A copy with the vocabulary and weights of `texts`. Single words are always kept."""
        fitted = self
        if not self.buckets:
            inner = lru_cache(None)(self._inner)
            counts: Counter[str] = Counter()
            for words in texts:
                counts.update(chain(self._outer(words), *map(inner, words)))
            kept = [g for g, n in counts.items() if n >= min_count or g.rfind(" ") == 0]
            fitted = replace(self, vocabulary=kept)
        if tf_idf:
            documents = np.ones(fitted.size)
            for words in texts:
                documents[list(fitted.count(words))] += 1
            idf = 1 + np.log((1 + len(texts)) / documents)
            fitted = replace(fitted, idf=idf.round(3).tolist())
        return fitted

    def count(self, words: list[str]) -> Counter[int]:
        return Counter(chain(self._lookup(self._outer(words)), *map(self._inner_ids, words)))

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        return self.bags([sentence.words for sentence in sentences])

    def bags(self, texts: Iterable[list[str]]) -> Arrays:
        """Both arrays have shape (batch, n-grams); padding has weight 0."""
        counts = [self.count(words) for words in texts]
        ids = pad([list(row) for row in counts])
        weights = pad([list(row.values()) for row in counts], np.float32)
        if self.idf:
            weights = np.log1p(weights) * self._idf[ids]
            weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(min=1e-9)
        return {"ids": ids, "weights": weights}

    def _outer(self, words: list[str]) -> list[str]:
        # The leading space tells a word from the same letters inside one.
        return [
            " " + " ".join(words[start : start + n])
            for n in range(1, self.max_words + 1)
            for start in range(len(words) - n + 1)
        ]

    def _inner(self, word: str) -> list[str]:
        edged = f"<{word}>"
        return [
            edged[start : start + n]
            for n in range(1, self.max_characters + 1)
            for start in (range(len(edged) - n + 1) if n > 1 else range(1, len(word) + 1))
        ]

    def _lookup(self, grams: list[str]) -> list[int]:
        if self.buckets:
            return [zlib.crc32(gram.encode()) % self.buckets for gram in grams]
        return [self._ids[gram] for gram in grams if gram in self._ids]
