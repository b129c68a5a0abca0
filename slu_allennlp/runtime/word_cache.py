"""Word vectors that do not depend on the sentence, computed once for each word."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from slu_allennlp.core.features import Arrays, Feature
from slu_allennlp.core.features.base import CACHED_WORDS
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.utterance import Utterance

_COMMON_WORDS = 6_000  # Computed at start-up, and never forgotten.
_WORDS_PER_RUN = 256


class WordCache:
    """A feature. `embed` is the graph from words to `vectors`; `vocabulary` is commonest first."""

    def __init__(self, embed: Feature, vocabulary: list[str]) -> None:
        self._embed = embed
        self._common = self._compute(vocabulary[:_COMMON_WORDS])
        self._vectors = dict(self._common)

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        joined = np.frombuffer(b"".join(self.look_up(sentences)), np.float32)
        return {"vectors": joined.reshape(len(sentences), len(sentences[0].words), -1)}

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
