"""Pretrained word vectors, with vectors built from characters for the words that they lack."""

import logging
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.modules import Embedding, TokenEmbedder

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.data.assets import entries
from slu_allennlp.data.indexers import extension_namespaces
from slu_allennlp.modules.embedders.vector_files import read_vectors

logger = logging.getLogger(__name__)


@TokenEmbedder.register("glove_embedding")
class GloveEmbedding(Embedding):
    """Takes the arguments of `embedding`. docs/models.md has the rules.

    `combine` says how characters make a word: their "sum" or their "mean". The file's first
    `extra_words` words outside the vocabulary are archived too, frozen and at half precision.
    With the `words` indexer, a word first met in prediction gets its vector from those or from
    its characters.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int,
        pretrained_file: str | None = None,
        vocab_namespace: str = "tokens",
        combine: str = "sum",
        extra_words: int = 100_000,
        **kwargs: Any,
    ) -> None:
        if combine not in ("sum", "mean"):
            raise SluError(f"combine must be 'sum' or 'mean', not {combine!r}")
        super().__init__(embedding_dim, vocab=vocab, vocab_namespace=vocab_namespace, **kwargs)
        self._mean = combine == "mean"
        self.counts = {"found": 0, "built": 0, "random": 0}
        if pretrained_file:
            extra, letters = self._fill(vocab, vocab_namespace, pretrained_file, extra_words)
        else:  # From an archive, whose weights follow.
            sizes = [len(entries(vocab, name)) for name in extension_namespaces(vocab_namespace)]
            extra, letters = (np.zeros((size, embedding_dim), np.float16) for size in sizes)
        # Row 0 of both is zero, for the words that they do not apply to.
        self.extra_vectors = _frozen(extra, torch.float16)
        self.character_vectors = _frozen(letters, torch.float32)

    @torch.no_grad()
    def _fill(
        self, vocab: Vocabulary, namespace: str, uri: str, extra_words: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Set the vocabulary's vectors; return those of the extra words and of the characters."""
        ids = dict(vocab.get_token_to_index_vocabulary(namespace))
        for special in (vocab._padding_token, vocab._oov_token):
            ids.pop(special, None)
        words, vectors = read_vectors(uri, self.weight.size(1), ids, extra_words)
        found = {word: vector for word, vector in zip(words, vectors, strict=True) if word in ids}
        if not found:
            raise DataError(uri, "the file has none of the training words; check its letter case")

        occurrences = defaultdict(list)
        for word, vector in found.items():
            for character in word:
                occurrences[character].append(vector)
        letters = {character: np.mean(seen, 0) for character, seen in occurrences.items()}
        combine: Any = np.mean if self._mean else np.sum
        built = {
            word: combine([letters[character] for character in word], 0)
            for word in ids
            if word and word not in found and letters.keys() >= set(word)
        }
        known = np.stack(list(found.values()))
        self.weight.normal_(float(known.mean()), float(known.std()))
        for word, vector in (found | built).items():
            self.weight[ids[word]] = torch.from_numpy(vector)
        if self.padding_index is not None:
            self.weight[self.padding_index] = 0

        self.counts = {"found": len(found), "built": len(built)}
        self.counts["random"] = len(ids) - len(found) - len(built)
        logger.info(
            "Word vectors: %(found)d found, %(built)d built from characters, %(random)d random.",
            self.counts,
        )
        extra_namespace, alphabet_namespace = extension_namespaces(namespace)
        vocab.add_tokens_to_namespace([w for w in words if w not in ids], extra_namespace)
        vocab.add_tokens_to_namespace(list(letters), alphabet_namespace)
        return vectors[[word not in ids for word in words]], np.stack(list(letters.values()))

    def forward(self, tokens: torch.Tensor, spelling: torch.Tensor | None = None) -> torch.Tensor:
        """`tokens` has shape (batch, words), and `spelling` (batch, words, characters)."""
        if spelling is None:
            return super().forward(tokens)
        embed = torch.nn.functional.embedding
        letters = (spelling > 0).float().sum(-1, keepdim=True)
        spelled = embed(spelling, self.character_vectors).sum(2)
        spelled = spelled / letters.clamp(min=1) if self._mean else spelled
        extra_ids = (tokens - self.num_embeddings + 1).clamp(min=0)
        unmet = spelled + embed(extra_ids, self.extra_vectors).float()
        unmet = self._projection(unmet) if self._projection else unmet
        is_extra = extra_ids > 0
        trained = super().forward(tokens.masked_fill(is_extra, 0))
        return torch.where(is_extra.unsqueeze(-1) | (letters > 0), unmet, trained)


def _frozen(rows: np.ndarray, dtype: torch.dtype) -> torch.nn.Parameter:
    padded = torch.nn.functional.pad(torch.from_numpy(rows).to(dtype), (0, 0, 1, 0))
    return torch.nn.Parameter(padded, requires_grad=False)
