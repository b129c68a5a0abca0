"""Word vectors that do not depend on the sentence, computed once for each word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from slu_allennlp.core.features import Arrays, Feature
from slu_allennlp.core.features.base import CACHED_WORDS
from slu_allennlp.core.features.words import Words
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.utterance import Utterance

_COMMON_WORDS = 6_000  # Computed at start-up, and never forgotten.
_WORDS_PER_RUN = 256


class WordCache:
    """A feature. `embed` turns words into `vectors`, and `features` may list the common ones."""

    def __init__(self, embed: Feature, features: Mapping[str, Feature]) -> None:
        self._embed = embed
        vocabulary = next((f.vocabulary for f in features.values() if isinstance(f, Words)), [])
        self._common = self._compute(vocabulary[:_COMMON_WORDS])
        self._vectors = dict(self._common)

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        """Shape: (batch, words, dim). Some sentence must have a word."""
        lengths = [len(sentence.words) for sentence in sentences]
        joined = bytearray().join(self.look_up(sentences))  # Torch wants a writable buffer.
        # Shape: (all words, dim)
        vectors = np.frombuffer(joined, np.float32).reshape(sum(lengths), -1)
        if min(lengths) == (longest := max(lengths)):
            return {"vectors": vectors.reshape(len(lengths), longest, -1)}
        padded = np.zeros((len(lengths), longest, vectors.shape[1]), np.float32)
        padded[np.arange(longest) < np.array(lengths)[:, None]] = vectors
        return {"vectors": padded}

    def look_up(self, sentences: Sequence[Sentence]) -> Iterator[bytes]:
        """Each word's vector. Those that are missing are computed at once, together."""
        if len(self._vectors) > CACHED_WORDS:
            self._vectors = dict(self._common)
        vectors = self._vectors
        words = [word for sentence in sentences for word in sentence.words]
        if new := [word for word in words if word not in vectors]:
            vectors.update(self._compute(new))
        return map(vectors.__getitem__, words)

    def _compute(self, words: Iterable[str]) -> dict[str, bytes]:
        distinct = sorted(dict.fromkeys(words), key=len)
        vectors: dict[str, bytes] = {}
        for start in range(0, len(distinct), _WORDS_PER_RUN):
            run = distinct[start : start + _WORDS_PER_RUN]
            (rows,) = self._embed([Sentence(Utterance(""), [], run)])["vectors"]
            vectors.update(zip(run, map(np.ndarray.tobytes, rows), strict=True))
        return vectors
