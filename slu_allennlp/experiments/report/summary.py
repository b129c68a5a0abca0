"""The figures behind the page's tables and charts."""

from collections import Counter
from math import isfinite
from typing import Any

from slu_allennlp.core.scores import Scores, Table
from slu_allennlp.experiments.report.evaluation import Evaluation, Model


def scores_by_familiarity(evaluation: Evaluation) -> dict[str, Scores]:
    """Slot scores on `seen` and `unseen` values. Gold and predicted slots go by their own words."""
    training = evaluation.training
    if training is None:
        return {}
    seen, unseen = [], []
    for utterance, answer in zip(evaluation.utterances, evaluation.models[0].answers, strict=True):
        gold, found = answer.outcome.gold_slots, answer.outcome.slots
        if gold is not None:
            known = {slot for slot in gold | found if training.has_value(utterance.text, slot)}
            seen.append(answer.outcome._replace(gold_slots=gold & known, slots=found & known))
            unseen.append(answer.outcome._replace(gold_slots=gold - known, slots=found - known))
    return {"seen": Scores(seen), "unseen": Scores(unseen)}


def with_changes(table: Table, *baseline: Table) -> Table:
    """The weakest labels first, each with its `change` in F1 over the baseline if there is one."""
    for before in baseline:
        for label, row in table.items():
            row["change"] = row["f1"] - before.get(label, {}).get("f1", 0.0)
    return dict(sorted(table.items(), key=lambda item: (item[1]["f1"], -item[1]["support"])))


def confusions(model: Model) -> list[tuple[str, str, int]]:
    """The gold intent, the predicted one and the count of each pair, the commonest first."""
    pairs = Counter((o.gold_intent, o.intent) for o in model.scores.outcomes if o.gold_intent)
    return [(gold, predicted, count) for (gold, predicted), count in pairs.most_common()]


def learning_curves(model: Model) -> dict[str, list[tuple[int, Any]]]:
    """For each recorded figure, its value at each epoch. Epochs count from 1, as in the log."""
    curves: dict[str, list[tuple[int, Any]]] = {}
    for epoch, record in enumerate(model.parser.card.get("history", []), 1):
        for name, value in record.items():
            if isinstance(value, float) and isfinite(value):
                curves.setdefault(name, []).append((epoch, value))
    # A score that the validation data has no labels for is recorded as 0.
    return {name: points for name, points in curves.items() if any(y for _, y in points)}
