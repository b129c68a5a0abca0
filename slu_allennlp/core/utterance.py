"""One sentence and its labels, whatever file or request it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slu_allennlp.core.errors import SluError

type Span = tuple[int, int]  # Start and exclusive end.

INTENT_SEPARATOR = "#"
_ROLE, _GROUP = "|role=", "|group="


class Slot(NamedTuple):
    """A marked stretch of text, by character offsets. `value` is its canonical form, if given."""

    name: str
    start: int
    end: int
    value: str | None = None
    role: str | None = None
    group: str | None = None

    @property
    def label(self) -> str:
        """What a tag calls this slot: `city`, or `city|role=from|group=1`."""
        role = _ROLE + self.role if self.role else ""
        group = _GROUP + self.group if self.group else ""
        return self.name + role + group

    @classmethod
    def from_label(cls, label: str, start: int, end: int) -> Slot:
        rest, _, group = label.partition(_GROUP)
        name, _, role = rest.partition(_ROLE)
        return cls(name, start, end, None, role or None, group or None)


@dataclass(slots=True)
class Utterance:
    """`None` means not labelled; `slots=()` means labelled as having no slots.

    Slots are in order and do not overlap. `words` holds the offsets of the source's own words
    when it came already split; tags and scores then refer to those words.
    """

    text: str
    intent: str | None = None
    slots: tuple[Slot, ...] | None = None
    words: Sequence[Span] | None = None
    where: str = field(default="", compare=False)
    from_teacher: bool = field(default=False, compare=False)

    @classmethod
    def from_request(cls, request: Any) -> Utterance:
        """From a string, `{"text": ...}` or `{"tokens": [...]}`."""
        if isinstance(request, str):
            return cls(request)
        if isinstance(request, dict):
            text, tokens = request.get("text"), request.get("tokens")
            if tokens is None and isinstance(text, str):
                return cls(text)
            if isinstance(tokens, list) and all(isinstance(t, str) and t for t in tokens):
                if not isinstance(text, str):
                    text = " ".join(tokens)
                return cls(text, words=locate_words(text, tokens))
        raise SluError(
            'a request must be {"text": "a string"} or {"tokens": ["non-empty", "strings"]}'
        )


@dataclass
class Resources:
    """What a data set knows beyond its sentences."""

    synonyms: dict[str, str] = field(default_factory=dict)  # As written -> canonical value.
    lookups: dict[str, list[str]] = field(default_factory=dict)  # Table name -> phrases.
    regexes: dict[str, list[str]] = field(default_factory=dict)  # Name -> patterns.

    def update(self, other: Resources) -> None:
        self.synonyms.update(other.synonyms)
        for mine, theirs in ((self.lookups, other.lookups), (self.regexes, other.regexes)):
            for name, items in theirs.items():
                mine[name] = list(dict.fromkeys([*mine.get(name, []), *items]))


def marked_synonyms(utterances: Iterable[Utterance]) -> dict[str, str]:
    """The synonyms given in place, as in `[NYC]{"entity": "city", "value": "New York"}`."""
    return {u.text[s.start : s.end]: s.value for u in utterances for s in u.slots or () if s.value}


def locate_words(text: str, words: Iterable[str]) -> list[Span]:
    """The offsets of `words`, which must occur in `text` in order."""
    spans: list[Span] = []
    end = 0
    for word in words:
        start = text.find(word, end)
        if start < 0:
            raise SluError(f"token {len(spans) + 1} does not occur in the text, in order")
        end = start + len(word)
        spans.append((start, end))
    return spans


def intent_set(label: str | None) -> frozenset[str]:
    """`a#b` and `b#a` are the same two intents, and `c#` is one."""
    if not label:
        return frozenset()
    parts = label.split(INTENT_SEPARATOR)
    return frozenset(parts if all(parts) else [label])


def has_several_intents(label: str | None) -> bool:
    return len(intent_set(label)) > 1


def intent_label(intents: Iterable[str]) -> str:
    return INTENT_SEPARATOR.join(sorted(intents))
