"""New training sentences, made by giving slots other values."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from slu_allennlp.core.tokenizer import MAX_TOKENS, token_spans
from slu_allennlp.core.utterance import Resources, Slot, Span, Utterance, has_several_intents


def _kind(utterance: Utterance, slot: Slot) -> tuple:
    """Rows with several intents share their values, as each combination has few of its own."""
    return None if has_several_intents(utterance.intent) else utterance.intent, slot.name


class SlotSwapper:
    """Draws from the slot's values under the same intent, or from its lookup table.

    Values keep their frequencies, so that a stray label stays rare. With `invent`, slots whose
    values seldom repeat, such as titles, also get made-up ones, which only the context gives away.
    With `borrow`, they also get those of a slot that has most of theirs, as `to` has of `from`.
    """

    def __init__(
        self,
        utterances: Sequence[Utterance],
        resources: Resources,
        invent: float = 0.0,
        borrow: float = 0.0,
    ) -> None:
        self._utterances = utterances
        self._lookups = resources.lookups
        self._values: dict[tuple, list[str]] = defaultdict(list)
        for utterance in utterances:
            for slot in utterance.slots or ():
                self._values[_kind(utterance, slot)].append(utterance.text[slot.start : slot.end])
        self._seen_once = {
            kind: [value for value, count in Counter(values).items() if count == 1]
            for kind, values in self._values.items()
        }
        # The share seen once is Good and Turing's estimate of the chance that a value is new.
        self._novelty = {k: len(once) / len(self._values[k]) for k, once in self._seen_once.items()}
        self._invent, self._borrow = invent, borrow
        self._may_lend = cache(self._has_most_values_of)

    @cached_property
    def _distinct(self) -> dict[tuple, set[str]]:
        return {kind: set(values) for kind, values in self._values.items()}

    @cached_property
    def _holders(self) -> dict[str, list[tuple]]:
        """For each value, the kind of slot of each of its uses."""
        holders = defaultdict(list)
        for kind, values in self._values.items():
            for value in values:
                holders[value].append(kind)
        return holders

    def __call__(self, utterance: Utterance, rate: float, generator: random.Random) -> Utterance:
        """Each slot changes with probability `rate`. If none does, `utterance` itself returns."""
        text, slots, copied = "", [], 0
        for slot in utterance.slots or ():
            value = utterance.text[slot.start : slot.end]
            if generator.random() < rate:
                value = self._another_value(utterance, slot, generator)
            text += utterance.text[copied : slot.start]
            slots.append(slot._replace(start=len(text), end=len(text) + len(value), value=None))
            text += value
            copied = slot.end
        text += utterance.text[copied:]
        # A text has no more tokens than characters, so this keeps it within the limits.
        if text == utterance.text or len(text) > MAX_TOKENS:
            return utterance
        return Utterance(text, utterance.intent, tuple(slots), where=utterance.where)

    def _another_value(self, utterance: Utterance, slot: Slot, generator: random.Random) -> str:
        if self._lookups.get(slot.name) and generator.random() < 0.5:
            return generator.choice(self._lookups[slot.name])
        kind = _kind(utterance, slot)
        if self._borrow and generator.random() < self._borrow * self._novelty[kind] ** 0.5:
            lender = generator.choice(self._holders[generator.choice(self._values[kind])])
            kind = lender if self._may_lend(lender, kind) else kind
        invention_rate = self._invent * self._novelty[kind] ** 2
        splice, alter = (generator.random() < invention_rate for _ in range(2))
        value = generator.choice((self._seen_once if splice or alter else self._values)[kind])
        if alter:
            source = generator.choice(self._utterances).text
            start, end = generator.choice(_spans(value))
            return value[:start] + source[slice(*generator.choice(_spans(source)))] + value[end:]
        if splice:
            other = generator.choice(self._seen_once[kind])
            return value[: _cut(value, generator)] + other[_cut(other, generator) :]
        return value

    def _has_most_values_of(self, lender: tuple, kind: tuple) -> bool:
        """A value or two in common is no sign of one type: `on` alone may mean "turn on"."""
        shared = len(self._distinct[kind] & self._distinct[lender])
        return shared > max(2, len(self._distinct[kind]) / 2)


def _spans(text: str) -> list[Span]:
    return token_spans(Utterance(text)) or [(0, len(text))]


def _cut(value: str, generator: random.Random) -> int:
    """The end of one of the value's words, and not of the last if there are several."""
    spans = _spans(value)
    return generator.choice(spans[:-1] or spans)[1]
