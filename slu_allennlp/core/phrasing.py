"""How the training data words its requests: a second opinion where the network is unsure.

The network scores each word's tag alone. This model scores a whole reading of the sentence, by how
likely the intent is to be phrased around such slots, and each slot to have such a value.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log

from slu_allennlp.core.tags import Chunk, chunks
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.trigrams import Context, fit_trigrams, log_probability
from slu_allennlp.core.utterance import has_several_intents

# Trigrams cannot see that a slot is already filled, so that counts separately, and this much more.
_REPEAT_WEIGHT = 1.8


@dataclass
class Phrasing:
    """`templates` models each intent's sentences with slots in place of their words, and `values`
    each slot's words. `repeats` has the log-probability that a slot, once used, is used again.
    """

    templates: Context
    values: Context
    repeats: dict[str, float]

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Phrasing:
        """Rows without slot labels say nothing here, and a repeated row counts once.

        Rows with several intents are left out: no one intent phrases them, and their slots rightly
        repeat.
        """
        rows = dict.fromkeys(
            (row.intent or "", (*sentence.words,), (*chunks(sentence.tags(row.slots)),))
            for sentence in sentences
            if (row := sentence.utterance).slots is not None and not has_several_intents(row.intent)
        )
        # As many words again are taken to be unseen.
        size = 2 * len({word for _, words, _ in rows for word in words}) + 1
        templates = ((group, _template(words, slots)) for group, words, slots in rows)
        values = ((label, words[a:b]) for _, words, slots in rows for label, a, b in slots)
        uses = [use for _, _, slots in rows for use in Counter(slot[0] for slot in slots).items()]
        used = Counter(label for label, _ in uses)
        again = Counter(label for label, count in uses if count > 1)
        repeats = {label: log((again[label] + 0.5) / (used[label] + 1)) for label in used}
        return cls(fit_trigrams(templates, size), fit_trigrams(values, size), repeats)

    def compare(
        self, intent: str | None, words: Sequence[str], readings: Sequence[Sequence[Chunk]]
    ) -> list[float]:
        """A score for each reading of the words. Values that all readings share are left out."""
        group, shared = intent or "", set(readings[0]).intersection(*readings[1:])
        values = {
            (label, first, last): log_probability(self.values, label, words[first:last])
            for label, first, last in set().union(*readings) - shared
        }
        totals = []
        for slots in readings:
            total, filled = log_probability(self.templates, group, _template(words, slots)), set()
            for slot in slots:
                total += values.get(slot, 0.0)
                if slot[0] in filled:
                    total += _REPEAT_WEIGHT * self.repeats.get(slot[0], 0.0)
                filled.add(slot[0])
            totals.append(total)
        return totals


def _template(words: Sequence[str], slots: Sequence[Chunk]) -> list[str]:
    template = [*words]
    for label, first, last in reversed(slots):
        template[first:last] = [f"[{label}]"]  # No word has this form: a bracket is its own token.
    return template
