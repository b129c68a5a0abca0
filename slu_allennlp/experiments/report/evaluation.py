"""Running the models over the data, and keeping what the page needs of each reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.scores import Outcome, Scores
from slu_allennlp.core.utterance import Utterance, intent_set
from slu_allennlp.experiments.report.training_data import TrainingData
from slu_allennlp.experiments.statistics import Comparison, bootstrap_intervals, paired_test

_REPLIES_HELD = 4096  # A whole reply is several times the size of its Answer.
_HARMLESS_REPEATS = 0.01  # The share of rows that training may have had too, without a warning.


class Answer(NamedTuple):
    outcome: Outcome
    gold_confidence: float  # Given to the labelled intent; 0 if that is not in the ranking.
    slot_confidences: dict[int, float]  # By the slot's start.

    @classmethod
    def of(cls, utterance: Utterance, reply: Reply) -> Answer:
        ranking = {intent["name"]: intent["confidence"] for intent in reply["intent_ranking"]}
        return cls(
            Outcome.of(utterance, reply),
            ranking.get(utterance.intent, 0.0),
            {entity["start"]: entity["confidence_entity"] for entity in reply["entities"]},
        )


@dataclass
class Model:
    name: str
    parser: Parser
    answers: list[Answer]

    @cached_property
    def scores(self) -> Scores:
        return Scores([answer.outcome for answer in self.answers])

    @cached_property
    def metrics(self) -> dict[str, float]:
        return self.scores.metrics()

    def knows_labels(self, outcome: Outcome) -> bool:
        """Whether the model could have given every label of the row."""
        intents, tags = self._labels
        return intent_set(outcome.gold_intent) <= intents and all(
            f"B-{label}" in tags for label, _, _ in outcome.gold_slots or ()
        )

    @cached_property
    def _labels(self) -> tuple[set[str], set[str]]:
        decoder = self.parser.decoder
        intents = set().union(*map(intent_set, [*decoder.intents, decoder.fallback_intent]))
        return intents, set(decoder.tags)


class Score(NamedTuple):
    metric: str
    value: float
    low: float
    high: float
    change: Comparison | None  # Over the baseline.


@dataclass
class Evaluation:
    """`models` holds the model that is reported on, then its baseline if it has one."""

    data: str
    utterances: list[Utterance]
    models: list[Model]
    training: TrainingData | None
    notes: list[str]

    @cached_property
    def headline(self) -> list[Score]:
        ours, *theirs = (model.scores.outcomes for model in self.models)
        changes = paired_test([ours], theirs) if theirs else {}
        intervals = bootstrap_intervals(ours)
        if "slot_f1" not in intervals:
            del intervals["frame_accuracy"]  # It would repeat the intent accuracy.
        metrics = self.models[0].metrics
        return [
            Score(m, metrics[m], *interval, changes.get(m)) for m, interval in intervals.items()
        ]


def evaluate(
    parsers: Sequence[tuple[Path, Parser]],
    data: str,
    utterances: list[Utterance],
    training: list[Utterance] | None = None,
) -> Evaluation:
    """Without `training`, the first model's card says where its training data is."""
    notes = []
    # Otherwise an intent classifier would be wrong on every sentence that has a slot.
    if any(u.slots for u in utterances) and not all(p.decoder.tags for _, p in parsers):
        utterances = [replace(u, slots=None) for u in utterances]
        notes.append("The data's slots are left out, because a model predicts none.")
    if any(u.intent for u in utterances) and not all(p.decoder.intents for _, p in parsers):
        utterances = [replace(u, intent=None) for u in utterances]
        notes.append("The data's intents are left out, because a model predicts none.")
    if all(u.intent is None and not u.slots for u in utterances):
        raise DataError(data, "it has no kind of label, intents or slots, that the model predicts")

    names = _names([path for path, _ in parsers])
    models = [
        Model(name, parser, list(_answers(name, parser, utterances)))
        for name, (_, parser) in zip(names, parsers, strict=True)
    ]
    card, seen = models[0].parser.card, None
    try:
        seen = TrainingData.of_model(card) if training is None else TrainingData(training)
    except (SluError, OSError) as error:
        notes.append(
            f"The training data could not be read ({error}), so nothing is checked against it. "
            "Give it with --train."
        )
    notes += _cautions(models[0], utterances, seen)
    return Evaluation(data, utterances, models, seen, notes)


def _names(paths: Sequence[Path]) -> list[str]:
    """The name of each model's run, if that tells them apart."""
    runs = [p.absolute().parent.name if p.name == "model.tar.gz" else p.name for p in paths]
    return runs if all(runs) and len(set(runs)) == len(runs) else list(map(str, paths))


def _answers(name: str, parser: Parser, utterances: list[Utterance]) -> Iterator[Answer]:
    total = len(utterances)
    with tqdm(desc=name, total=total, unit=" rows", delay=2, disable=None, leave=False) as progress:
        for chunk in batched(utterances, _REPLIES_HELD, strict=False):
            yield from map(Answer.of, chunk, parser.parse_utterances(chunk), strict=True)
            progress.update(len(chunk))


def _cautions(
    model: Model, utterances: list[Utterance], training: TrainingData | None
) -> Iterator[str]:
    """Reasons why the scores may not mean what they seem to."""
    if unknown := sum(not model.knows_labels(outcome) for outcome in model.scores.outcomes):
        yield f"Sentences with a label that the model never learned: {unknown:,}"
    if training is None:
        return
    trained_on = model.parser.card.get("data", {}).get("training_sentences", training.size)
    if trained_on != training.size:
        yield (
            f"The training data has {training.size:,} sentences, but the model was trained on "
            f"{trained_on:,}. Give the right data with --train."
        )
    repeats = sum(training.has_sentence(u.text) for u in utterances)
    if repeats > _HARMLESS_REPEATS * len(utterances):
        yield f"Sentences also in the training data, which flatters the scores: {repeats:,}"
