"""Rasa's embedding intent classifier: a StarSpace head over a bag of n-grams."""

from collections.abc import Sequence

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model

from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.featurizer import Tensors, TextTensors
from slu_allennlp.data.indexers import stored_feature
from slu_allennlp.models.base import Fallback, SluModel
from slu_allennlp.modules.masking import Mask
from slu_allennlp.modules.starspace import StarSpaceHead


@Model.register("starspace")
class StarSpace(SluModel):
    """Reads the reader's indexer called `ngrams`."""

    def __init__(
        self,
        vocab: Vocabulary,
        head: Lazy[StarSpaceHead] = Lazy(StarSpaceHead),  # noqa: B008
        fallback: Fallback | None = None,
    ) -> None:
        super().__init__(vocab, fallback)
        ngrams = stored_feature(vocab, "ngrams")
        self.head = head.construct(vocab=vocab, input_dim=ngrams.size, ngrams=ngrams)
        self.labels = self.head.labels

    def scores(self, tokens: TextTensors, mask: Mask) -> Tensors:
        return self.head(tokens["ngrams"])

    def loss(self, outputs: Tensors, sentences: Sequence[Sentence]) -> torch.Tensor:
        return self.head.loss(outputs, self.intent_targets(sentences))
