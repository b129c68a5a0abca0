"""Rasa's keyword classifier: each training example is a keyword for its intent."""

from collections.abc import Iterable

from allennlp.data import Vocabulary
from allennlp.models import Model

from slu_allennlp.data.featurizer import Batch, Tensors, TextTensors
from slu_allennlp.models.base import Fallback, SluModel
from slu_allennlp.modules.intent_heads import required_intents
from slu_allennlp.modules.masking import Mask


@Model.register("keyword")
class KeywordClassifier(SluModel):
    """Reads the reader's indexer called `keywords`. A match has confidence 1."""

    def __init__(self, vocab: Vocabulary, fallback: Fallback | None = None) -> None:
        super().__init__(vocab, fallback)
        self.labels = required_intents(vocab)

    def fit(self, batches: Iterable[Batch]) -> None:
        """The keywords were collected with the vocabulary, and there is nothing more to learn."""

    def scores(self, tokens: TextTensors, mask: Mask) -> Tensors:
        return {"intent_probabilities": tokens["keywords"]["matches"]}
