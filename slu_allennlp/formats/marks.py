"""Slots marked inside the text: `[Paris](city)`, `[Paris]{"entity": "city"}`, `[city : Paris]`."""

import json
import re

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.utterance import Slot, Utterance
from slu_allennlp.formats.entities import entity_from_slot, slot_from_entity
from slu_allennlp.formats.rows import quoted

_BRACKETED = re.compile(r"\[([^\[\]]*+)\]")
_LABEL_OPENS = re.compile(r"[({]|\[\s*\{")
_ROUND_LABEL = re.compile(r"\(([^():\[\]]*+)(?::([^)]*+))?\)")
# A space beside the colon keeps `[10:30]` and `[re:invent]` as text.
_NAME_FIRST = re.compile(r"\[ *+([^\W\d][\w./-]*+)(?: ++: *+|: ++)")
_STRAY_LABEL = re.compile(r"\][({]")
_JSON = json.JSONDecoder()


def parse_marks(marked: str, name_first: bool = False) -> tuple[str, list[Slot]]:
    """The plain text and its slots. `name_first` also reads `[city : Paris]`."""
    pieces: list[str] = []
    slots: list[Slot] = []
    length = copied = searched = 0
    while brackets := _BRACKETED.search(marked, searched):
        searched = brackets.end()
        if _LABEL_OPENS.match(marked, searched):
            written = brackets[1]
            entities, searched = _label(marked, brackets)
        elif name_first and (name := _NAME_FIRST.match(brackets[0])):
            written, entities = brackets[0][name.end() : -1].rstrip(), [{"entity": name[1]}]
        else:
            continue
        before = _unmarked(marked[copied : brackets.start()], name_first)
        start = length + len(before)
        length, copied = start + len(written), searched
        slots += [slot_from_entity(entity, start, length) for entity in entities]
        pieces += before, written
    return "".join(pieces) + _unmarked(marked[copied:], name_first), slots


def add_marks(utterance: Utterance) -> str:
    """The text with Rasa's marks, in the short form where that can hold the slot."""
    pieces: list[str] = []
    text, end = utterance.text, 0
    for slot in utterance.slots or ():
        entity = entity_from_slot(slot)
        short = len(entity) == 1 and re.fullmatch(r"[^():\[\]]+", slot.name)
        label = f"({slot.name})" if short else json.dumps(entity, ensure_ascii=False)
        pieces += text[end : slot.start], f"[{text[slot.start : slot.end]}]", label
        end = slot.end
    return "".join(pieces) + text[end:]


def _label(marked: str, brackets: re.Match[str]) -> tuple[list[object], int]:
    """The entities that follow a pair of square brackets, and where they end."""
    if label := _ROUND_LABEL.match(marked, brackets.end()):
        return [{"entity": label[1], "value": label[2]}], label.end()
    try:
        entities, end = _JSON.raw_decode(marked, brackets.end())
    except ValueError, RecursionError:
        raise _broken(marked[brackets.start() :]) from None
    return entities if isinstance(entities, list) else [entities], end


def _unmarked(text: str, name_first: bool) -> str:
    if _STRAY_LABEL.search(text) or (name_first and _NAME_FIRST.search(text)):
        raise _broken(text)
    return text


def _broken(text: str) -> SluError:
    return SluError(
        f"the slot mark in {quoted(text)} is unfinished, nested or malformed; "
        'write [Paris](city) or [Paris]{"entity": "city"}'
    )
