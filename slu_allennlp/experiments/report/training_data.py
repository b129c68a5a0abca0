"""What a model saw in training, to tell remembering from generalising and to check labels."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from slu_allennlp.core.decoder import synonym_key
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import LabelledSpan
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.formats.data_paths import DataPath


class TrainingData:
    """Text is looked up without regard to letter case and spacing."""

    def __init__(self, utterances: Iterable[Utterance]) -> None:
        self.size = 0
        self._sentences: set[str] = set()
        self._uses: Counter[tuple[str, str]] = Counter()
        for utterance in utterances:
            self.size += 1
            self._sentences.add(synonym_key(utterance.text))
            for slot in utterance.slots or ():
                self._uses[slot.label, synonym_key(utterance.text[slot.start : slot.end])] += 1
        self._values = {value for _, value in self._uses}

    @classmethod
    def of_model(cls, card: dict[str, Any]) -> TrainingData:
        """From the path in the model's card, which may have moved since."""
        path = card.get("data", {}).get("train")
        if path is None:
            raise SluError("the model's card names none")
        format = card.get("config", {}).get("dataset_reader", {}).get("format")
        return cls(DataPath.of(path, format).utterances())

    def has_sentence(self, text: str) -> bool:
        return synonym_key(text) in self._sentences

    def has_value(self, text: str, slot: LabelledSpan) -> bool:
        """Whether the slot's words were the value of any slot."""
        _, start, end = slot
        return synonym_key(text[start:end]) in self._values

    def uses(self, text: str, slot: LabelledSpan | None) -> int:
        """How often the slot's words had the slot's label."""
        if slot is None:
            return 0
        label, start, end = slot
        return self._uses[label, synonym_key(text[start:end])]
