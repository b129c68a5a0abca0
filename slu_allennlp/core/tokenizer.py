"""The one tokenizer, used in training and in serving."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import regex

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.tags import tags_from_slots
from slu_allennlp.core.utterance import Slot, Span, Utterance

MAX_CHARACTERS = 20_000
MAX_TOKENS = 1_024

# Scripts written without spaces get one token a character, so a slot can start anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_TOKEN = regex.compile(
    rf"""
      [a-zA-Z]{{2,64}}+(?=[ ]|$)                               # The common case, for speed.
    | (?:[a-zA-Z]\.){{2,32}}                                   # U.S., p.m.
    | [0-9\#*]\ufe0f?\u20e3                                    # Keycap emoji.
    | \d{{1,32}}(?:[.,:]\d{{1,8}}){{0,4}}                      # 7, 3.5, 10:30
    | [\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--[{_UNSPACED}]]{{0,63}}
    | (?<=\w[ ]?)['’](?i:[smdt]|ll|re|ve)(?![\w'’])           # 's, 'll
    | (?![\s\p{{Cc}}\p{{Cf}}])\X                               # One symbol, emoji or character.
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CLOSING_MARKS = frozenset(".?!…。？！؟।")
# A closing mark has to end this share of the training sentences for a model to learn it.
_CLOSING_MARK_SHARE = 0.01


class Sentence(NamedTuple):
    """A tokenized utterance.

    `words` are the normalised tokens that the network sees. They match the start of `spans`;
    any spans after them are closing marks that it does not see, and are outside every slot.
    """

    utterance: Utterance
    spans: list[Span]
    words: list[str]

    def tags(self, slots: Iterable[Slot]) -> list[str]:
        """A BIO tag for each of `words`."""
        return tags_from_slots(self.spans[: len(self.words)], slots)


def token_spans(utterance: Utterance) -> list[Span]:
    """The offsets of the tokens before any learned cuts; refuses a sentence past the limits."""
    text = utterance.text
    if len(text) > MAX_CHARACTERS:
        raise _too_long(utterance, len(text), MAX_CHARACTERS, "characters")
    # By default each match lets go of the GIL, which costs more than the match.
    spans = [match.span() for match in _TOKEN.finditer(text, concurrent=False)]
    if len(spans) > MAX_TOKENS:
        raise _too_long(utterance, len(spans), MAX_TOKENS, "tokens")
    return spans


def check_length(utterance: Utterance) -> None:
    """Refuses a sentence past the limits, without tokenizing one that is too short to be."""
    if len(utterance.text) > MAX_TOKENS:
        token_spans(utterance)


def _too_long(utterance: Utterance, size: int, limit: int, unit: str) -> DataError:
    problem = f"the sentence has {size:,} {unit} and the limit is {limit:,}; split it up"
    return DataError(utterance.where, problem)


def _marked_cuts(utterance: Utterance, spans: Sequence[Span]) -> dict[Span, list[int]]:
    """For each token with a slot's edge inside it, how far into the token those edges are."""
    edges = {edge for slot in utterance.slots or () for edge in (slot.start, slot.end)}
    inner = sorted(edges.difference(*zip(*spans, strict=True)))
    if not inner:
        return {}
    cuts = {(a, b): [edge - a for edge in inner if a < edge < b] for a, b in spans}
    return {span: offsets for span, offsets in cuts.items() if offsets}


def _cut(span: Span, offsets: Sequence[int]) -> Iterable[Span]:
    start, end = span
    return pairwise([start, *(start + o for o in offsets if start + o < end), end])


@dataclass
class Tokenizer:
    """Splits text, with the few things that it learned from the training data.

    `cuts` holds the words that slots usually start or end inside (`[pizza](food)s`).
    `closing_marks` are those that training saw often. Others are hidden from the network, which
    would otherwise take an unfamiliar final `?` for the end of a name. `endings` are the
    exceptions: words whose mark was part of a slot (`[Help!](album)`).
    """

    lowercase: bool = True
    cuts: dict[str, list[int]] = field(default_factory=dict)
    closing_marks: str = ""
    endings: list[str] = field(default_factory=list)

    @classmethod
    def fit(cls, utterances: Sequence[Utterance], lowercase: bool = True) -> Tokenizer:
        seen: Counter[str] = Counter()
        marked: Counter[tuple[str, tuple[int, ...]]] = Counter()
        closing: Counter[str] = Counter()
        endings: set[str] = set()
        for utterance in utterances:
            text, spans = utterance.text, token_spans(utterance)
            tokens = [text[start:end].lower() for start, end in spans]
            seen.update(tokens)
            if tokens and tokens[-1] in _CLOSING_MARKS:
                closing[tokens[-1]] += 1
                if utterance.slots and utterance.slots[-1].end == spans[-1][1]:
                    endings.add("".join(tokens[-2:]))
            for (start, end), offsets in _marked_cuts(utterance, spans).items():
                marked[text[start:end].lower(), tuple(offsets)] += 1
        cuts = {word: list(at) for (word, at), count in marked.items() if 2 * count >= seen[word]}
        often = _CLOSING_MARK_SHARE * len(utterances)
        marks = "".join(sorted(mark for mark in closing if closing[mark] >= often))
        return cls(lowercase, cuts, marks, sorted(e for e in endings if e[-1] not in marks))

    def __call__(self, utterance: Utterance, training: bool = False) -> Sentence:
        """Only in `training` do the gold slots add cuts: in a test that would give them away."""
        text, spans = utterance.text, token_spans(utterance)
        if self.cuts:
            spans = [
                piece
                for start, end in spans
                for piece in _cut((start, end), self.cuts.get(text[start:end].lower(), ()))
            ]
        if training and (marked := _marked_cuts(utterance, spans)):
            spans = [piece for span in spans for piece in _cut(span, marked.get(span, ()))]

        if text.isascii():
            text = text.lower() if self.lowercase else text
            words = [text[start:end] for start, end in spans]
        else:
            words = [self.normalise(text[start:end]) for start, end in spans]
        while len(words) > 1 and self._is_hidden(text, spans, len(words) - 1):
            words.pop()
        return Sentence(utterance, spans, words)

    def words(self, text: str) -> list[str]:
        return self(Utterance(text)).words

    def normalise(self, token: str) -> str:
        # A lone surrogate, which JSON can carry, cannot be written to a vocabulary file.
        token = unicodedata.normalize("NFKC", token.encode(errors="replace").decode())
        return (token.lower() if self.lowercase else token).replace("’", "'")

    def _is_hidden(self, text: str, spans: list[Span], position: int) -> bool:
        token = text[slice(*spans[position])]
        if token not in _CLOSING_MARKS or token in self.closing_marks:
            return False
        return text[slice(*spans[position - 1])].lower() + token not in self.endings
