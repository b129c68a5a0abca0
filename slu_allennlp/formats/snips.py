"""Snips JSON, where a sentence is a list of pieces of text and some pieces name a slot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.formats.entities import names_a_slot, slot_from_entity
from slu_allennlp.formats.json_documents import read_json
from slu_allennlp.formats.rows import Row, as_text, attempt, from_text, quoted

_SHAPE = '{"INTENT": [{"data": [{"text": "..."}, {"text": "...", "entity": "SLOT"}]}]}'


def read(path: Path) -> Iterator[Row]:
    intents = read_json(path)
    if not isinstance(intents, dict):
        raise DataError(f"{path}:1", f"Snips JSON must look like {_SHAPE}")
    if isinstance(intents.get("intents"), dict):  # The Snips NLU library's layout.
        intents = intents["intents"]
    for intent, examples in intents.items():
        if isinstance(examples, dict):
            examples = examples.get("utterances")
        if not isinstance(examples, list):
            problem = f"{quoted(intent)} has no list of sentences; Snips JSON looks like {_SHAPE}"
            yield DataError(f"{path}:{intents.line}", problem)
            continue
        for example in examples:
            line = getattr(example, "line", intents.line)
            yield attempt(f"{path}:{line}", _utterance, example, intent)


def _utterance(example: Any, intent: str) -> Utterance:
    pieces = example.get("data") if isinstance(example, dict) else None
    if not isinstance(pieces, list) or not all(isinstance(piece, dict) for piece in pieces):
        raise SluError(f'a sentence needs a "data" list of pieces, as in {_SHAPE}')
    texts, slots, end = [], [], 0
    for piece in pieces:
        texts.append(as_text(piece.get("text"), 'each piece\'s "text"'))
        start, end = end, end + len(texts[-1])
        if names_a_slot(piece):
            slots.append(slot_from_entity(piece, start, end))
    return from_text("".join(texts), intent, slots)
