"""New training sentences, made by giving slots other values."""

import random
from collections import defaultdict
from collections.abc import Iterable

from slu_allennlp.core.tokenizer import MAX_CHARACTERS, MAX_TOKENS
from slu_allennlp.core.utterance import Resources, Utterance


class SlotSwapper:
    """Draws from the slot's distinct values under the same intent, or from its lookup table."""

    def __init__(self, utterances: Iterable[Utterance], resources: Resources) -> None:
        values: dict[tuple, list[str]] = defaultdict(list)
        for utterance in utterances:
            for slot in utterance.slots or ():
                values[utterance.intent, slot.name].append(utterance.text[slot.start : slot.end])
        self._values = {key: list(dict.fromkeys(seen)) for key, seen in values.items()}
        self._lookups = resources.lookups

    def __call__(self, utterance: Utterance, rate: float, generator: random.Random) -> Utterance:
        """Each slot changes with probability `rate`. If none does, `utterance` itself returns."""
        text, slots, copied = "", [], 0
        for slot in utterance.slots or ():
            value = utterance.text[slot.start : slot.end]
            if generator.random() < rate:
                pool = self._values[utterance.intent, slot.name]
                if self._lookups.get(slot.name) and generator.random() < 0.5:
                    pool = self._lookups[slot.name]
                value = generator.choice(pool)
            text += utterance.text[copied : slot.start]
            slots.append(slot._replace(start=len(text), end=len(text) + len(value), value=None))
            text += value
            copied = slot.end
        text += utterance.text[copied:]
        # A text has no more tokens than characters, so this keeps it within both limits.
        if text == utterance.text or len(text) > min(MAX_TOKENS, MAX_CHARACTERS):
            return utterance
        return Utterance(text, utterance.intent, tuple(slots), where=utterance.where)
