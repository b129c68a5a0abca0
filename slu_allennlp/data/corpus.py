"""The training data, as the things that are fitted to it see it."""

from dataclasses import dataclass

import regex

from slu_allennlp.core.tokenizer import Sentence, Tokenizer
from slu_allennlp.core.utterance import Resources

_NAME_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+")


@dataclass
class Corpus:
    sentences: list[Sentence]
    tokenizer: Tokenizer
    resources: Resources
    intents: list[str]


def name_words(label: str) -> list[str]:
    """`AddToPlaylist` and `add_to_playlist` both give `add`, `to`, `playlist`."""
    return [word.lower() for word in _NAME_WORD.findall(label)] or [label]
