"""What kind of mistake each difference from the labels is, and whether the label is at fault."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from slu_allennlp.core.scores import LabelledSpan, Outcome
from slu_allennlp.experiments.report.evaluation import Answer
from slu_allennlp.experiments.report.training_data import TrainingData


class SlotMistake(NamedTuple):
    kind: str  # missed, spurious, boundary or type
    gold: LabelledSpan | None
    predicted: LabelledSpan | None


def in_order(slots: frozenset[LabelledSpan] | None) -> list[LabelledSpan]:
    return sorted(slots or (), key=lambda slot: slot[1])


def slot_mistakes(outcome: Outcome) -> list[SlotMistake]:
    """Each gold slot that was not found, beside the prediction that overlaps it, if one does.

    A prediction that this leaves over comes last, beside the gold slot that it overlaps.
    """
    if outcome.gold_slots is None:
        return []
    lost = in_order(outcome.gold_slots - outcome.slots)
    extra = in_order(outcome.slots - outcome.gold_slots)
    pairs: list[tuple[LabelledSpan | None, LabelledSpan | None]]
    pairs = [(gold, _counterpart(gold, extra)) for gold in lost]
    paired = {predicted for _, predicted in pairs}
    pairs += [(_counterpart(found, lost), found) for found in extra if found not in paired]
    return [SlotMistake(_kind(*pair), *pair) for pair in pairs]


def _counterpart(slot: LabelledSpan, others: Sequence[LabelledSpan]) -> LabelledSpan | None:
    """Of the slots that overlap this one: one with its label, or else the largest overlap."""
    label, start, end = slot
    first = bisect_right(others, start, key=lambda other: other[2])
    last = bisect_right(others, end - 1, key=lambda other: other[1])
    return max(
        others[first:last],
        key=lambda other: (other[0] == label, min(end, other[2]) - max(start, other[1])),
        default=None,
    )


def _kind(gold: LabelledSpan | None, predicted: LabelledSpan | None) -> str:
    if gold is None:
        return "spurious"
    if predicted is None:
        return "missed"
    return "boundary" if gold[0] == predicted[0] else "type"


def label_doubt(text: str, answer: Answer, training: TrainingData | None) -> float:
    """From 0 to 1: how strongly the evidence is against the row's labels. It is for ranking.

    For the intent, the evidence is the model's margin over the label. For slots it is the model's
    confidence and how training labelled the same words. The weakest point counts, because a model
    that is lost errs in several ways at once, and a labeller seldom does.
    """
    outcome, doubts = answer.outcome, []
    if outcome.gold_intent is not None and not outcome.intent_right:
        doubts.append(max(outcome.confidence - answer.gold_confidence, 0.0))
    for _, gold, predicted in slot_mistakes(outcome):
        # A reply does not say how sure the model is of a word outside every slot.
        doubt = answer.slot_confidences[predicted[1]] if predicted else 0.5
        if training:
            agree, disagree = training.uses(text, predicted), training.uses(text, gold)
            doubt = (doubt + (agree + 1) / (agree + disagree + 2)) / 2
        doubts.append(doubt)
    return min(doubts, default=0.0)
