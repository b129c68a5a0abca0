"""Splitting an utterance for the formats that hold one tag a word."""

import re
from itertools import chain, pairwise

from slu_allennlp.core.tags import tags_from_slots
from slu_allennlp.core.tokenizer import token_spans
from slu_allennlp.core.utterance import Utterance

_WORD = re.compile(r"\S+")


def tagged_words(utterance: Utterance) -> tuple[list[str], list[str]]:
    """Words and BIO tags, free of spaces. Words are cut at slots' edges, so no slot moves."""
    text, slots = utterance.text, utterance.slots or ()
    edges = {0, len(text), *chain.from_iterable(utterance.words or token_spans(utterance))}
    edges.update(edge for slot in slots for edge in (slot.start, slot.end))
    spans = [word.span() for a, b in pairwise(sorted(edges)) for word in _WORD.finditer(text, a, b)]
    tags = ["_".join(tag.split()) for tag in tags_from_slots(spans, slots)]
    return [text[start:end] for start, end in spans], tags
