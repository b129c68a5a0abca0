"""From a network's scores to the reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import exp
from typing import Any

import numpy as np

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.phrasing import Phrasing
from slu_allennlp.core.tags import OUTSIDE, chunks, slots_from_tags, tags_from_slots
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.utterance import Slot, Span, has_several_intents, intent_label
from slu_allennlp.core.viterbi import Viterbi

type Reply = dict[str, Any]
RANKING_LENGTH = 10


def synonym_key(value: str) -> str:
    return " ".join(value.lower().split())


@dataclass
class Decoder:
    """Its fields are plain data, and are what an export stores.

    It reads those of these outputs that the network has:
    `intent_probabilities`, of shape (batch, intents);
    `set_size_scores`, log-probabilities of 1, 2, ... intents holding, where several may;
    `tag_scores`, log-probabilities of shape (batch, words, tags).
    """

    intents: list[str]
    tags: list[str]
    constrained: bool = False
    transitions: list[list[float]] | None = None
    synonyms: dict[str, str] = field(default_factory=dict)
    threshold: float = 0.0
    fallback_intent: str = "nlu_fallback"
    phrasing: dict[str, Any] | None = None  # The fields of a `Phrasing`.
    phrasing_weight: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise SluError(f"the fallback threshold must be from 0 to 1, not {self.threshold}")
        self._phrasing = Phrasing(**self.phrasing) if self.phrasing else None
        self._viterbi = None
        if self.constrained and self.tags:
            learned = None if self.transitions is None else np.array(self.transitions)
            self._viterbi = Viterbi(self.tags, learned)
        self._slot_of = {tag[2:]: Slot.from_label(tag[2:], 0, 0) for tag in self.tags}

    def __call__(
        self, sentences: Sequence[Sentence], outputs: Mapping[str, np.ndarray]
    ) -> list[Reply]:
        replies = [_blank_reply(sentence) for sentence in sentences]
        if "intent_probabilities" in outputs:
            self._add_intents(replies, sentences, outputs)
        if (scores := outputs.get("tag_scores")) is not None:
            self._add_entities(replies, sentences, scores, self._paths(replies, sentences, scores))
        if self.threshold:
            for reply in replies:
                self._fall_back(reply)
        return replies

    def _add_intents(
        self, replies: list[Reply], sentences: Sequence[Sentence], outputs: Mapping[str, np.ndarray]
    ) -> None:
        names, probabilities = self.intents, outputs["intent_probabilities"]
        orders = (-probabilities).argsort(kind="stable")
        sizes = outputs.get("set_size_scores")
        sets = None if sizes is None else _best_sets(probabilities, orders, sizes)
        rows = zip(orders[:, :RANKING_LENGTH].tolist(), probabilities.tolist(), strict=True)
        for index, (order, row) in enumerate(rows):
            reply = replies[index]
            ranking = [{"name": names[i], "confidence": row[i]} for i in order]
            name, confidence = names[order[0]], row[order[0]]
            if not sentences[index].words or not confidence:
                continue
            if sets:
                size, confidence = sets[index]
                name = intent_label(names[i] for i in orders[index, :size])
            reply["intent"] = {"name": name, "confidence": confidence}
            reply["intent_ranking"] = ranking

    def _fall_back(self, reply: Reply) -> None:
        """As in Rasa: the fallback heads the ranking, with the threshold as its confidence."""
        if reply["intent_ranking"] and reply["intent"]["confidence"] < self.threshold:
            reply["intent"] = {"name": self.fallback_intent, "confidence": self.threshold}
            reply["intent_ranking"].insert(0, dict(reply["intent"]))

    def _paths(
        self, replies: list[Reply], sentences: Sequence[Sentence], scores: np.ndarray
    ) -> list[list[int]]:
        lengths = [len(sentence.words) for sentence in sentences]
        if not self._viterbi:
            return [row[:n] for row, n in zip(scores.argmax(-1).tolist(), lengths, strict=True)]
        paths = self._viterbi(scores, lengths)
        if self._phrasing:
            intents = [reply["intent"]["name"] for reply in replies]
            modelled = {r: p for r, p in enumerate(paths) if not has_several_intents(intents[r])}
            for row, rivals in self._viterbi.rivals(scores, modelled):
                readings = [chunks([self.tags[tag] for tag in path]) for _, path in rivals]
                opinions = self._phrasing.compare(intents[row], sentences[row].words, readings)
                _, paths[row] = max(
                    (score + self.phrasing_weight * opinion, path)
                    for (score, path), opinion in zip(rivals, opinions, strict=True)
                )
        return paths

    def _add_entities(
        self,
        replies: list[Reply],
        sentences: Sequence[Sentence],
        scores: np.ndarray,
        paths: list[list[int]],
    ) -> None:
        names, score_of = self.tags, scores.item
        for row, (reply, sentence, path) in enumerate(zip(replies, sentences, paths, strict=True)):
            text, spans, tags = reply["text"], sentence.spans, [names[tag] for tag in path]
            for label, first, last in chunks(tags):
                weakest = score_of(row, first, path[first])
                for position in range(first + 1, last):
                    weakest = min(weakest, score_of(row, position, path[position]))
                span = spans[first][0], spans[last - 1][1]
                reply["entities"].append(self._entity(text, label, span, exp(weakest)))
                tags[first] = "B-" + label  # An unconstrained path may open with `I-`.
            words = sentence.utterance.words
            if words is None or words == spans:
                reply["tags"][: len(tags)] = tags
            else:
                self._fit_to_words(reply, words)

    def _fit_to_words(self, reply: Reply, words: Sequence[Span]) -> None:
        """The caller split the words, so each slot grows to whole words of theirs."""
        found = reply["entities"]
        reply["tags"] = tags_from_slots(words, slots_of(reply))
        reply["entities"] = []
        for slot in slots_from_tags(words, reply["tags"]):
            inside = [e for e in found if e["start"] < slot.end and e["end"] > slot.start]
            confidence = min(entity["confidence_entity"] for entity in inside)
            span = slot.start, slot.end
            reply["entities"].append(self._entity(reply["text"], slot.label, span, confidence))

    def _entity(self, text: str, label: str, span: Span, confidence: float) -> dict[str, Any]:
        slot, (start, end) = self._slot_of[label], span
        value = text[start:end]
        entity = {
            "entity": slot.name,
            "value": self.synonyms.get(synonym_key(value), value) if self.synonyms else value,
            "start": start,
            "end": end,
            "confidence_entity": confidence,
        }
        if slot.role:
            entity["role"] = slot.role
        if slot.group:
            entity["group"] = slot.group
        return entity


def _best_sets(
    probabilities: np.ndarray, orders: np.ndarray, size_scores: np.ndarray
) -> list[tuple[int, float]]:
    """For each row, how many of its likeliest intents to take, and the chance of just that set."""
    ranked = np.take_along_axis(probabilities, orders, 1).astype(float).clip(1e-6, 1 - 1e-6)
    absent = np.log1p(-ranked)
    # Shape: (batch, sizes): the log-probability that exactly the first 1, 2, ... hold.
    exact = (absent.sum(1, keepdims=True) + (np.log(ranked) - absent).cumsum(1))[
        :, : size_scores.shape[1]
    ]
    best = (exact + size_scores).argmax(1).tolist()
    return [(index + 1, exp(exact[row, index])) for row, index in enumerate(best)]


def slots_of(reply: Reply) -> tuple[Slot, ...]:
    """A reply's entities as slots."""
    return tuple(
        Slot(e["entity"], e["start"], e["end"], None, e.get("role"), e.get("group"))
        for e in reply["entities"]
    )


def _blank_reply(sentence: Sentence) -> Reply:
    text, words = sentence.utterance.text, sentence.utterance.words
    spans = sentence.spans if words is None else words
    return {
        "text": text,
        "tokens": [text[start:end] for start, end in spans],
        "tags": [OUTSIDE] * len(spans),
        "intent": {"name": None, "confidence": 0.0},
        "intent_ranking": [],
        "entities": [],
    }
