"""The StarSpace intent head: texts and labels embedded in one space."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from allennlp.data import Vocabulary

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.features.ngrams import Ngrams
from slu_allennlp.data.corpus import name_words
from slu_allennlp.data.featurizer import Tensors
from slu_allennlp.modules.bags import bag_product
from slu_allennlp.modules.dropout import Dropout
from slu_allennlp.modules.intent_heads import IntentHead, IntentLabels
from slu_allennlp.modules.starspace_losses import SimilarityLoss, SoftmaxLoss, sample_similarities


class _Tower(torch.nn.Module):
    """ReLU layers and a linear one, over dense vectors or a bag."""

    def __init__(self, dims: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.nn.init.xavier_uniform_(torch.empty(*dims[:2])))
        self.bias = torch.nn.Parameter(torch.zeros(dims[1]))
        self._rest = torch.nn.Sequential()
        for inputs, outputs in pairwise(dims[1:]):
            self._rest.extend([torch.nn.ReLU(), Dropout(dropout), torch.nn.Linear(inputs, outputs)])

    def forward(self, inputs: torch.Tensor | Tensors) -> torch.Tensor:
        first = (
            bag_product(inputs, self.weight) if isinstance(inputs, dict) else inputs @ self.weight
        )
        return self._rest(first + self.bias)


@IntentHead.register("starspace")
class StarSpaceHead(IntentHead):
    """A label is a bag of its name's words or, without `split_names`, one-hot.

    `ngrams` is not a setting: the `starspace` model passes it so that towers can be shared.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        text_layers: list[int] | None = None,
        label_layers: list[int] | None = None,
        embedding_dim: int = 20,
        dropout: float = 0.2,
        input_dropout: float = 0.0,
        split_names: bool = True,
        share_towers: bool = False,
        negatives: int = 20,
        loss: SimilarityLoss | None = None,
        ngrams: Ngrams | None = None,
    ) -> None:
        super().__init__()
        self.labels = IntentLabels(vocab)
        if len(self.labels.names) < 2:
            raise SluError("StarSpace needs at least two intents: add one, or use the preset fast")
        if share_towers and not ngrams:
            raise SluError("share_towers needs the `starspace` model, whose texts are n-grams too")
        self._negatives = negatives
        self._loss = loss or SoftmaxLoss()
        self._input_dropout = Dropout(input_dropout)

        text_layers = [256, 128] if text_layers is None else text_layers
        self.text_tower = _Tower([input_dim, *text_layers, embedding_dim], dropout)
        texts = _label_texts(self.labels.names, split_names or share_towers)
        self.label_tower = None
        if not (share_towers and ngrams):
            ngrams = Ngrams(max_characters=0).fit(texts, min_count=1, tf_idf=False)
            self.label_tower = _Tower([ngrams.size, *(label_layers or []), embedding_dim], dropout)
        for name, array in ngrams.bags(texts).items():
            self.register_buffer(f"_label_{name}", torch.from_numpy(array))

    def forward(self, features: torch.Tensor | Tensors) -> Tensors:
        if isinstance(features, dict):
            features = features | {"weights": self._input_dropout(features["weights"])}
        else:
            features = self._input_dropout(features)
        label_bags = {"ids": self._label_ids, "weights": self._label_weights}
        # Shapes: (batch, dim) and (intents, dim)
        texts, labels = self.text_tower(features), (self.label_tower or self.text_tower)(label_bags)
        if self._loss.cosine:
            texts, labels = (torch.nn.functional.normalize(v, dim=-1) for v in (texts, labels))
        return {"intent_scores": texts @ labels.T, "text_vectors": texts, "label_vectors": labels}

    def loss(self, outputs: Tensors, targets: torch.Tensor) -> torch.Tensor:
        known, gold = targets.max(-1)
        texts, labels = outputs["text_vectors"], outputs["label_vectors"]
        return (
            known * self._loss(sample_similarities(texts, labels, gold, self._negatives))
        ).mean()


def _label_texts(names: list[str], split: bool) -> list[list[str]]:
    """The whole name is a word too, or `on_off` and `off_on` could not be told apart."""
    return [[*(name_words(name) if split else []), name] for name in names]
