"""Making a checked utterance from what a row of any format holds."""

from collections.abc import Callable, Iterable, Sequence
from typing import Optional, ParamSpec, Union

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.tags import is_tag, slots_from_tags
from slu_allennlp.core.utterance import Slot, Utterance, locate_words

# Readers yield a malformed row's error and go on, so that `slu check` can list them all.
Row = Union[Utterance, DataError]
Arguments = ParamSpec("Arguments")


def attempt(
    where: str,
    make: Callable[Arguments, Utterance],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Row:
    """What `make` returns or raises, placed at `where` unless the error knows its own place."""
    try:
        utterance = make(*args, **kwargs)
    except DataError as error:
        return error
    except SluError as error:
        return DataError(where, str(error))
    utterance.where = where
    return utterance


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:56] + "..." + shown[-1]


def check_tags(words: Sequence[str], tags: Sequence[str]) -> None:
    if len(words) != len(tags):
        raise SluError(f"the row has {len(words)} words but {len(tags)} tags")
    for tag in tags:
        if not is_tag(tag):
            raise SluError(f"{quoted(tag)} is not a tag; write O, B-name or I-name")


def from_words(
    words: Sequence[str], tags: Sequence[str], intent: Optional[str], text: Optional[str] = None
) -> Utterance:
    """A row that comes split. `text`, if given, must hold the words in order."""
    check_tags(words, tags)
    text = " ".join(words) if text is None else text
    spans = locate_words(text, words)
    utterance = from_text(text, intent, slots_from_tags(spans, tags))
    utterance.words = spans
    return utterance


def from_text(text: str, intent: Optional[str], slots: Optional[Iterable[Slot]]) -> Utterance:
    if not text.strip():
        raise SluError("the row has no text")
    if intent is not None and not (intent := intent.strip()):
        raise SluError("the row has no intent")
    if slots is None:
        return Utterance(text, intent)
    ordered = sorted((_trimmed(slot, text) for slot in slots), key=lambda slot: slot.start)
    for first, second in zip(ordered, ordered[1:], strict=False):
        if second.start < first.end:
            raise SluError(
                f"the slots {quoted(first.name)} ({first.start} to {first.end}) and "
                f"{quoted(second.name)} ({second.start} to {second.end}) overlap"
            )
    return Utterance(text, intent, tuple(ordered))


def _trimmed(slot: Slot, text: str) -> Slot:
    if not 0 <= slot.start <= slot.end <= len(text):
        raise SluError(
            f"the slot {quoted(slot.name)} runs from {slot.start} to {slot.end}, "
            f"but the text has {len(text)} characters"
        )
    written = text[slot.start : slot.end]
    stripped = written.strip()
    if not stripped:
        raise SluError(f"the slot {quoted(slot.name)} covers no text")
    if stripped == written:
        return slot
    start = slot.start + written.index(stripped)
    return slot._replace(start=start, end=start + len(stripped))
