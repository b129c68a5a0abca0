"""Between one tag a word and slots by character offsets."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from slu_allennlp.core.utterance import Slot, Span

OUTSIDE = "O"
type Chunk = tuple[str, int, int]  # Label, first word, exclusive last word.


def is_tag(tag: str) -> bool:
    """Whether `tag` is well formed in BIO, IOB1, BIOES or BILOU."""
    return tag == OUTSIDE or (len(tag) > 2 and tag[0] in "BIESLU" and tag[1] == "-")


def chunks(tags: Iterable[str]) -> list[Chunk]:
    """Read tags as conlleval does: an `I-` that continues nothing starts a slot."""
    found: list[Chunk] = []
    open_label = None
    for position, tag in enumerate(tags):
        if tag == OUTSIDE:
            open_label = None
            continue
        prefix, label = tag[0], tag[2:]
        if label == open_label and prefix in "IEL":
            found[-1] = (label, found[-1][1], position + 1)
        else:
            found.append((label, position, position + 1))
        open_label = label if prefix in "BI" else None
    return found


def slots_from_tags(words: Sequence[Span], tags: Iterable[str]) -> tuple[Slot, ...]:
    return tuple(
        Slot.from_label(label, words[first][0], words[last - 1][1])
        for label, first, last in chunks(tags)
    )


def tags_from_slots(words: Sequence[Span], slots: Iterable[Slot]) -> list[str]:
    """BIO tags. A word belongs to the first slot that covers any part of it."""
    tags = [OUTSIDE] * len(words)
    ends = [end for _, end in words]
    for slot in slots:
        prefix, label = "B-", slot.label
        for position in range(bisect_right(ends, slot.start), len(words)):
            if words[position][0] >= slot.end:
                break
            if tags[position] == OUTSIDE:
                tags[position], prefix = prefix + label, "I-"
    return tags


def may_follow(previous: str, tag: str) -> bool:
    """Whether BIO allows `tag` after `previous`. A sentence starts as if after `O`."""
    return tag[0] != "I" or previous[2:] == tag[2:]
