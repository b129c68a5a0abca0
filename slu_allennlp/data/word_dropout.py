"""Hiding words in training, so that a model learns what to do with ones that it has never met."""

from collections.abc import Mapping, Sequence

import torch

from slu_allennlp.core.features import Feature
from slu_allennlp.core.features.base import PADDING, UNKNOWN
from slu_allennlp.core.features.pieces import WordPieces
from slu_allennlp.core.features.words import Characters, Words
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.featurizer import TextTensors


class WordDropper:
    """Rare words turn unknown most often, being most like the words that training missed.

    The share `blank` of unknown words lose their characters and pieces too, leaving the context.
    """

    def __init__(
        self,
        features: Mapping[str, Feature],
        sentences: Sequence[Sentence],
        strength: float,
        blank: float,
    ) -> None:
        self._rates = {
            name: strength / (strength + _context_counts(feature, sentences))
            for name, feature in features.items()
            if isinstance(feature, Words)
        }
        self._spellings = [n for n, f in features.items() if isinstance(f, Characters | WordPieces)]
        self._blank = blank

    def __call__(self, tokens: TextTensors) -> None:
        for name, rates in self._rates.items():
            ids = tokens[name]["tokens"]
            ids.masked_fill_((torch.rand(ids.shape) < rates[ids]) & (ids != PADDING), UNKNOWN)
            # Shape: (batch, words, 1)
            blanked = ((ids == UNKNOWN) & (torch.rand(ids.shape) < self._blank)).unsqueeze(-1)
            for spelling in self._spellings:
                for parts in tokens[spelling].values():
                    parts.masked_fill_(blanked, PADDING)


def _context_counts(words: Words, sentences: Sequence[Sentence]) -> torch.Tensor:
    """A word counts once for each pair of neighbours: repeating a sentence makes it no commoner."""
    size, contexts = len(words.vocabulary), []
    for start in range(0, len(sentences), 1024):
        ids = torch.from_numpy(words(sentences[start : start + 1024])["tokens"])
        edged = torch.nn.functional.pad(ids, (1, 1))
        neighbours = (edged[:, :-2] * size + edged[:, 2:]) % (2**62 // size)
        contexts.append((neighbours * size + ids).unique())
    return torch.bincount(torch.cat(contexts).unique() % size, minlength=size)
