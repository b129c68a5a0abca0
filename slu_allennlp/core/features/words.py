"""Ids of whole words and of their characters."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slu_allennlp.core.features.base import UNKNOWN, Arrays, IdsPerWord, pad
from slu_allennlp.core.tokenizer import Sentence

_DIGITS = "0"


def merge_digits(words: list[str]) -> list[str]:
    return [_DIGITS if word.isdigit() else word for word in words]


@dataclass
class Words:
    """An id is a position in `vocabulary`.

    With an `alphabet`, unknown words are also spelled out, if all their characters are in it.
    """

    vocabulary: list[str]
    merge_digits: bool = False
    alphabet: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._ids = {word: index for index, word in enumerate(self.vocabulary)}
        self._letters = {letter: index for index, letter in enumerate(self.alphabet, start=1)}
        self._spelling = IdsPerWord(self._spell)

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        rows = [merge_digits(s.words) if self.merge_digits else s.words for s in sentences]
        id_of = self._ids.get
        arrays = {"tokens": pad([[id_of(word, UNKNOWN) for word in row] for row in rows])}
        if self.alphabet:
            arrays["spelling"] = self._spelling(sentences)
        return arrays

    def _spell(self, word: str) -> list[int]:
        if word in self._ids or not all(letter in self._letters for letter in word):
            return []
        return [self._letters[letter] for letter in word]


@dataclass
class Characters:
    vocabulary: list[str]

    def __post_init__(self) -> None:
        ids = {character: index for index, character in enumerate(self.vocabulary)}
        self._spelling = IdsPerWord(lambda word: [ids.get(letter, UNKNOWN) for letter in word])

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        return {"characters": self._spelling(sentences)}
