"""Scores of replies against labelled utterances. Every command that reports one comes here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slu_allennlp.core.decoder import Reply, slots_of
from slu_allennlp.core.tags import tags_from_slots
from slu_allennlp.core.utterance import Utterance, intent_label, intent_set, locate_words

type LabelledSpan = tuple[str, int, int]
type Table = dict[str, dict[str, float]]
CALIBRATION_BINS = 15


class Outcome(NamedTuple):
    """One reply beside its labels. A gold field is `None` where the data has no such label."""

    gold_intent: str | None
    intent: str
    confidence: float
    gold_slots: frozenset[LabelledSpan] | None
    slots: frozenset[LabelledSpan]
    tags_right: int
    tags: int

    @classmethod
    def of(cls, utterance: Utterance, reply: Reply) -> Outcome:
        gold_slots, tags_right, tags = None, 0, 0
        if utterance.slots is not None:
            gold_slots = frozenset((s.label, s.start, s.end) for s in utterance.slots)
            words = utterance.words or locate_words(utterance.text, reply["tokens"])
            gold_tags = tags_from_slots(words, utterance.slots)
            tags_right = sum(a == b for a, b in zip(gold_tags, reply["tags"], strict=True))
            tags = len(gold_tags)
        return cls(
            utterance.intent and intent_label(intent_set(utterance.intent)),
            intent_label(intent_set(reply["intent"]["name"])),
            reply["intent"]["confidence"],
            gold_slots,
            frozenset((s.label, s.start, s.end) for s in slots_of(reply)),
            tags_right,
            tags,
        )

    @property
    def labelled(self) -> bool:
        return self.gold_intent is not None or self.gold_slots is not None

    @property
    def intent_right(self) -> bool:
        return self.gold_intent == self.intent

    @property
    def frame_right(self) -> bool:
        """Whether every label that the row has was predicted."""
        return self.gold_intent in (None, self.intent) and self.gold_slots in (None, self.slots)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _mean(values: Sequence[bool]) -> float:
    return _share(sum(values), len(values))


def precision_recall_f1(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": _share(right, predicted),
        "recall": _share(right, gold),
        "f1": _share(2 * right, predicted + gold),
    }


def _table(pairs: Iterable[tuple[frozenset, frozenset]]) -> Table:
    """Scores by label, from (gold, predicted) sets of tuples that start with their label."""
    right, predicted, gold = Counter[str](), Counter[str](), Counter[str]()
    for expected, found in pairs:
        for counter, items in ((right, expected & found), (predicted, found), (gold, expected)):
            counter.update(item[0] for item in items)
    return {
        label: precision_recall_f1(right[label], predicted[label], gold[label])
        | {"support": gold[label]}
        for label in sorted(gold | predicted)
    }


@dataclass
class Scores:
    """Scores from 0 to 1. One that the data has no labels for is 0."""

    outcomes: Sequence[Outcome]

    @classmethod
    def of(cls, utterances: Iterable[Utterance], replies: Iterable[Reply]) -> Scores:
        return cls([Outcome.of(*pair) for pair in zip(utterances, replies, strict=True)])

    def metrics(self) -> dict[str, float]:
        outcomes, slots = self.outcomes, self._slot_pairs()
        slot_scores = precision_recall_f1(
            sum(len(gold & found) for gold, found in slots),
            sum(len(found) for _, found in slots),
            sum(len(gold) for gold, _ in slots),
        )
        return {
            "intent_accuracy": _mean([o.intent_right for o in self._with_intent()]),
            **{f"slot_{name}": value for name, value in slot_scores.items()},
            "token_accuracy": _share(
                sum(o.tags_right for o in outcomes), sum(o.tags for o in outcomes)
            ),
            "frame_accuracy": _mean([o.frame_right for o in outcomes if o.labelled]),
        }

    def per_slot(self) -> Table:
        return _table(self._slot_pairs())

    def per_intent(self) -> Table:
        return _table(
            (frozenset({(o.gold_intent,)}), frozenset({(o.intent,)} if o.intent else ()))
            for o in self._with_intent()
        )

    def reliability(self) -> list[tuple[int, float, float]]:
        """Rows, mean confidence and intent accuracy of each confidence bin that has rows."""
        bins: list[list[Outcome]] = [[] for _ in range(CALIBRATION_BINS)]
        for o in self._with_intent():
            bins[min(int(o.confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append(o)
        return [
            (len(b), sum(o.confidence for o in b) / len(b), _mean([o.intent_right for o in b]))
            for b in bins
            if b
        ]

    def calibration_error(self) -> float:
        """The expected gap between confidence and accuracy."""
        bins = self.reliability()
        gaps = sum(rows * abs(confidence - accuracy) for rows, confidence, accuracy in bins)
        return _share(gaps, sum(rows for rows, _, _ in bins))

    def out_of_scope(self, fallback_intent: str) -> dict[str, float]:
        """Scores for rows labelled `fallback_intent`; empty unless there are rows of both kinds.

        The area under the ROC curve ranks rows by confidence, with every fallback answer last.
        """
        outside = [o for o in self._with_intent() if o.gold_intent == fallback_intent]
        inside = [o for o in self._with_intent() if o.gold_intent != fallback_intent]
        if not outside or not inside:
            return {}
        low, high = (
            np.sort([o.confidence if o.intent != fallback_intent else 0.0 for o in rows])
            for rows in (outside, inside)
        )
        beaten = (low.searchsorted(high, "left") + low.searchsorted(high, "right")) / 2
        return {
            "in_scope_accuracy": _mean([o.intent_right for o in inside]),
            "out_of_scope_recall": _mean([o.intent_right for o in outside]),
            "out_of_scope_auroc": float(beaten.mean() / len(low)),
        }

    def _with_intent(self) -> list[Outcome]:
        return [o for o in self.outcomes if o.gold_intent is not None]

    def _slot_pairs(self) -> list[tuple[frozenset, frozenset]]:
        return [(o.gold_slots, o.slots) for o in self.outcomes if o.gold_slots is not None]
