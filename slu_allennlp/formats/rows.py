"""Making a checked utterance from what a row of any format holds."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.tags import is_tag, slots_from_tags
from slu_allennlp.core.utterance import Slot, Utterance, locate_words

# JSON's escapes can spell these, though no text file can hold them.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_NOT_IN_A_NAME = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Notice(NamedTuple):
    """Something left out that the user should hear of, though reading goes on."""

    where: str
    problem: str


# Readers yield a malformed row's error and go on, so that `slu check` can list them all.
type Row = Utterance | DataError | Notice


def attempt(where: str, make: Callable[..., Utterance], *arguments: Any) -> Row:
    """What `make` returns or raises, placed at `where` unless the error knows its own place."""
    try:
        utterance = make(*arguments)
    except DataError as error:
        return error
    except SluError as error:
        return DataError(where, str(error))
    utterance.where = where
    return utterance


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    shown = repr(value)
    return shown if len(shown) <= 70 else shown[:66] + "..." + shown[-1]


def as_text(value: object, what: str) -> str:
    """JSON's numbers serve as text: an intent may well be called 42."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise SluError(f"{what} must be text, not {quoted(value)}")
    return str(value)


def check_tag(tag: str) -> None:
    if not is_tag(tag):
        raise SluError(f"{quoted(tag)} is not a tag; write O, B-name or I-name")


def covers(words: Iterable[str], text: str) -> bool:
    """Whether `text` is these words and nothing else but white space between them."""
    end = 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return False
        end = start + len(word)
    return not text[end:].strip()


def from_words(
    words: Sequence[str], tags: Sequence[str], intent: str | None, text: str | None = None
) -> Utterance:
    """A row that comes split. `text` is kept if the words cover it. Blank words are dropped."""
    if len(words) != len(tags):
        raise SluError(f"the row has {len(words)} words but {len(tags)} tags")
    for tag in dict.fromkeys(tags):
        check_tag(tag)
    words = [word.strip() for word in words]
    if text is None or not covers(words, text):
        text = " ".join(filter(None, words))
    spans = locate_words(text, words)
    utterance = from_text(text, intent, slots_from_tags(spans, tags))
    utterance.words = spans if all(words) else [(a, b) for a, b in spans if a < b]
    return utterance


def from_text(text: str, intent: str | None, slots: Iterable[Slot] | None) -> Utterance:
    """A blank intent counts as none."""
    if not text.strip():
        raise SluError("the row has no text")
    _refuse(_NOT_TEXT, text, "the text")
    intent = (intent or "").strip()
    _refuse(_NOT_IN_A_NAME, intent, "the intent")
    if slots is None:
        return Utterance(text, intent or None)
    ordered = sorted((_checked(slot, text) for slot in slots), key=lambda slot: slot.start)
    for first, second in pairwise(ordered):
        if second.start < first.end:
            raise SluError(
                f"the slots {quoted(first.name)} ({first.start} to {first.end}) and "
                f"{quoted(second.name)} ({second.start} to {second.end}) overlap"
            )
    return Utterance(text, intent or None, tuple(ordered))


def _checked(slot: Slot, text: str) -> Slot:
    if not slot.name:
        raise SluError("a slot has no name")
    _refuse(_NOT_IN_A_NAME, slot.label, "the slot name")
    if not 0 <= slot.start <= slot.end <= len(text):
        raise SluError(
            f"the slot {quoted(slot.name)} runs from {slot.start} to {slot.end}, "
            f"but the text has {len(text)} characters"
        )
    written = text[slot.start : slot.end]
    trimmed = written.strip()
    if not trimmed:
        raise SluError(f"the slot {quoted(slot.name)} covers no text")
    if slot.value is not None:
        _refuse(_NOT_TEXT, slot.value, "the slot value")
        if slot.value in (written, trimmed):
            slot = slot._replace(value=None)
    if trimmed == written:
        return slot
    start = slot.start + written.index(trimmed)
    return slot._replace(start=start, end=start + len(trimmed))


def _refuse(characters: re.Pattern[str], text: str, what: str) -> None:
    if found := characters.search(text):
        raise SluError(f"{what} {quoted(text)} cannot hold the character U+{ord(found[0]):04X}")
