"""Known phrases and patterns found in a sentence: keywords, lookup tables and regexes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import regex

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.features.base import Arrays
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.core.utterance import Slot

_REGEX_SECONDS = 1.0
_BETWEEN = "\t"  # No token holds a tab.


def phrase_of(words: Iterable[str]) -> str:
    return _BETWEEN.join(words)


class PhraseFinder:
    """Finds phrases of whole words in time that does not depend on how many there are."""

    def __init__(self, tables: Sequence[Iterable[str]]) -> None:
        # Every phrase and every start of one, with the tables that hold it.
        self._tables: dict[str, tuple[int, ...]] = {}
        for table, phrases in enumerate(tables):
            for phrase in phrases:
                self._tables[phrase] = (*self._tables.get(phrase, ()), table)
                while (phrase := phrase.rpartition(_BETWEEN)[0]) and phrase not in self._tables:
                    self._tables[phrase] = ()

    def __call__(self, words: Sequence[str]) -> list[tuple[int, int, int]]:
        """The table, first word and exclusive last word of each match."""
        found, tables_of, count = [], self._tables.get, len(words)
        for first, phrase in enumerate(words):
            last = first + 1
            while (tables := tables_of(phrase)) is not None:
                for table in tables:
                    found.append((table, first, last))
                if last == count:
                    break
                phrase += _BETWEEN + words[last]
                last += 1
        return found


@dataclass
class Keywords:
    """`keywords` has a list of phrases for each intent. The longest match wins, then the first."""

    keywords: list[list[str]]

    def __post_init__(self) -> None:
        self._find = PhraseFinder(self.keywords)

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        matches = np.zeros((len(sentences), len(self.keywords)), np.float32)
        for row, sentence in enumerate(sentences):
            if found := self._find(sentence.words):
                matches[row, max(found, key=lambda match: match[2] - match[1])[0]] = 1
        return {"matches": matches}


@dataclass
class Gazetteer:
    """Marks the words that start, and that continue, a match of each table or set of patterns.

    A mark is 1, or 0.5 if it comes from `held_back`: each table's further phrases, which the
    embedder ignores in training.
    """

    tables: list[list[str]]
    patterns: list[list[str]]
    held_back: list[list[str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._find = PhraseFinder(self.tables + self.held_back)
        self._regexes = [
            (index, regex.compile(pattern, regex.IGNORECASE))
            for index, patterns in enumerate(self.patterns, start=len(self.tables))
            for pattern in patterns
        ]
        self.size = 2 * (len(self.tables) + len(self.patterns)) or 1

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        length = max([len(sentence.words) for sentence in sentences]) or 1
        marks = np.zeros((len(sentences), length, self.size), np.float32)
        tables = len(self.tables)
        for row, sentence in enumerate(sentences if self.tables or self.patterns else ()):
            # Held-back matches come first, so that a full mark replaces theirs.
            for table, first, last in sorted(self._find(sentence.words), reverse=True):
                column, mark = 2 * (table % tables), 1.0 if table < tables else 0.5
                marks[row, first, column] = mark
                if last - first > 1:
                    marks[row, first + 1 : last, column + 1] = mark
            for index, pattern in self._regexes:
                for position, tag in enumerate(_pattern_tags(pattern, sentence)):
                    if tag != "O":
                        marks[row, position, 2 * index + (tag[0] == "I")] = 1
        return {"marks": marks}


def _pattern_tags(pattern: regex.Pattern, sentence: Sentence) -> list[str]:
    try:
        matches = list(pattern.finditer(sentence.utterance.text, timeout=_REGEX_SECONDS))
    except TimeoutError:
        problem = f"the regex {pattern.pattern!r} takes too long on this sentence; simplify it"
        raise DataError(sentence.utterance.where, problem) from None
    slots = [Slot("match", *match.span()) for match in matches if match.group()]
    return sentence.tags(slots) if slots else []
