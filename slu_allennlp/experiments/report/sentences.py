"""The sentences that the page lists, as plain data for its script."""

from itertools import batched
from typing import Any

import numpy as np

from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import token_spans
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.experiments.report.evaluation import Evaluation, Model
from slu_allennlp.experiments.report.mistakes import in_order, label_doubt, slot_mistakes
from slu_allennlp.experiments.report.training_data import TrainingData

RIGHT_LISTED = 1_000
# Attention has a weight for each pair of words, so it would soon be most of the page.
WRONG_EXPLAINED = 2_000
LONGEST_EXPLAINED = 50

type Row = dict[str, Any]


def listed_sentences(evaluation: Evaluation) -> list[Row]:
    """Every row that a model got wrong, the most doubtful labels first, then some right ones."""
    wrong: list[int] = []
    right: list[int] = []
    for index, answers in enumerate(zip(*(m.answers for m in evaluation.models), strict=True)):
        (right if all(answer.outcome.frame_right for answer in answers) else wrong).append(index)
    step = max(len(right) / RIGHT_LISTED, 1)  # Data is often sorted by intent.
    right = [right[int(n * step)] for n in range(min(len(right), RIGHT_LISTED))]

    rows = {index: _row(evaluation, index) for index in wrong + right}
    wrong.sort(key=lambda index: -rows[index]["doubt"])
    explained = [(evaluation.utterances[i], rows[i]) for i in wrong[:WRONG_EXPLAINED] + right]
    _explain(evaluation.models[0].parser, explained)
    return [rows[index] for index in wrong + right]


def _row(evaluation: Evaluation, index: int) -> Row:
    utterance = evaluation.utterances[index]
    models, training = evaluation.models, evaluation.training
    outcome = models[0].answers[index].outcome
    # A label that a second model agrees with is less likely to be the mistake.
    doubts = [
        label_doubt(utterance.text, model.answers[index], training)
        for model in models
        # A model that never learned the label, or that gave up, has nothing to say against it.
        if model.knows_labels(outcome)
        and model.answers[index].outcome.intent != model.parser.decoder.fallback_intent
    ]
    return {
        "number": index,
        "where": utterance.where,
        "text": utterance.text,
        "intent": outcome.gold_intent,
        "slots": None if outcome.gold_slots is None else in_order(outcome.gold_slots),
        "doubt": round(sum(doubts) / len(models), 4),
        "answers": [_answer(model, index, utterance.text, training) for model in models],
    }


def _answer(model: Model, index: int, text: str, training: TrainingData | None) -> Row:
    outcome = model.answers[index].outcome
    mistakes = [
        {"kind": kind, "gold": gold, "predicted": predicted}
        | (
            {"uses": [training.uses(text, gold), training.uses(text, predicted)]}
            if training
            else {}
        )
        for kind, gold, predicted in slot_mistakes(outcome)
    ]
    if outcome.gold_intent is not None and not outcome.intent_right:
        mistakes.insert(0, {"kind": "intent"})
    return {
        "intent": outcome.intent,
        "confidence": round(outcome.confidence, 4),
        "slots": [] if outcome.gold_slots is None else in_order(outcome.slots),
        "mistakes": mistakes,
    }


def _explain(parser: Parser, rows: list[tuple[Utterance, Row]]) -> None:
    """Parses the rows again: the attention of every row of the data would not fit in memory."""
    short = [pair for pair in rows if 0 < len(token_spans(pair[0])) <= LONGEST_EXPLAINED]
    for chunk in batched(short, 256, strict=False):
        replies = parser.parse_utterances((utterance for utterance, _ in chunk), explain=True)
        for (_, row), reply in zip(chunk, replies, strict=True):
            if "explanation" not in reply:
                return  # This model has none.
            row["explanation"] = {
                name: values if name == "tokens" else np.round(values, 2).tolist()
                for name, values in reply["explanation"].items()
            }
