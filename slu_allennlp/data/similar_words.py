"""Showing a model, in training, pretrained vectors near those of its own few words."""

from collections.abc import Mapping, Sequence

import torch

from slu_allennlp.core.features import Feature
from slu_allennlp.core.features.base import PADDING, UNKNOWN
from slu_allennlp.core.features.phrases import Gazetteer
from slu_allennlp.core.features.words import Characters, Words
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.data.featurizer import TextTensors

_NEIGHBOURS = 10
_SIMILARITIES_AT_ONCE = 2**23


class WordReplacer:
    """Gives the share `rate` of one-piece words a nearby piece of `table`, and hides the rest of
    them, as if a similar word that training lacks had been said.

    `name` is the key of the `word_pieces` feature whose pieces are the table's rows.
    """

    def __init__(
        self,
        features: Mapping[str, Feature],
        name: str,
        table: torch.Tensor,
        sentences: Sequence[Sentence],
        rate: float,
    ) -> None:
        self._name, self._rate = name, rate
        words = list({word for sentence in sentences for word in sentence.words})
        # Shape: (words, pieces)
        (pieces,) = torch.from_numpy(features[name]([Sentence(Utterance(""), [], words)])["pieces"])
        whole = pieces[_has_one_piece(pieces), 0].unique()
        # Shape: (1 + pieces, neighbours). Ids are rows plus 1, and 0 stands for none.
        self._neighbours = torch.zeros(1 + len(table), _NEIGHBOURS, dtype=torch.long)
        table = torch.nn.functional.normalize(table)
        for ids in whole.split(_SIMILARITIES_AT_ONCE // len(table)):
            nearest = (table[ids - 1] @ table.T).topk(1 + _NEIGHBOURS).indices
            self._neighbours[ids] = 1 + nearest[:, 1:]
        self._hidden = {
            other: UNKNOWN if isinstance(feature, Words) else PADDING
            for other, feature in features.items()
            if isinstance(feature, Words | Characters | Gazetteer)
        }

    def __call__(self, tokens: TextTensors) -> None:
        pieces = tokens[self._name]["pieces"]
        # Shape: (batch, words)
        similar = self._neighbours[pieces[..., 0], torch.randint(_NEIGHBOURS, pieces.shape[:2])]
        chosen = (torch.rand(similar.shape) < self._rate) & _has_one_piece(pieces) & (similar > 0)
        pieces[..., 0][chosen] = similar[chosen]
        for name, value in self._hidden.items():
            for parts in tokens[name].values():
                parts[chosen] = value


def _has_one_piece(pieces: torch.Tensor) -> torch.Tensor:
    return (pieces != PADDING).sum(-1) == 1
