"""Rows with named columns, whether from JSON Lines or from a table."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.tags import is_tag
from slu_allennlp.core.utterance import INTENT_SEPARATOR, Slot, Utterance, locate_words
from slu_allennlp.formats.entities import slot_from_entity
from slu_allennlp.formats.marks import parse_marks
from slu_allennlp.formats.rows import Row, as_text, attempt, from_text, from_words, quoted
from slu_allennlp.formats.split_names import split_named

# Each role's column names. Where a row has several, the earliest here counts.
COLUMNS = {
    "marked": ("annot_utt",),
    "text": ("text", "utterance", "utt", "sentence", "query", "example", "phrase", "message"),
    "tokens": ("tokens", "words"),
    "intent": ("intent", "intent_name", "intent_label"),
    "label": ("label", "category", "class"),  # The intent, or else the tags.
    "slots": ("entities", "entity_spans", "slots", "spans", "offsets"),
    "tags": ("tags", "slot_tags", "slot_labels", "bio_tags", "ner_tags", "bio"),
    "split": ("partition", "split"),
}
TEXT_ROLES = frozenset({"marked", "text", "tokens"})
NO_TEXT = f"no text column; name one of them {', '.join(COLUMNS['text'])} or annot_utt"

_LIST = re.compile(r"""\[\s*[\[\]{("']""")
_OFFSETS = re.compile(r"\s*(\d{1,9}):(\d{1,9}):(.+)")


class Record(NamedTuple):
    where: str
    cells: Mapping[str, Any]  # By role.

    @property
    def split(self) -> str | None:
        return split_named(str(self.cells["split"])) if "split" in self.cells else None


type Records = Iterator[Record | DataError]


@lru_cache(maxsize=256)
def roles(header: tuple[str, ...]) -> dict[str, int]:
    """Which column serves each role. Case, spacing and a plural `s` make no difference."""
    names = ["_".join(re.findall(r"[^\W_]+", name.lower())).removesuffix("s") for name in header]
    found = {}
    for role, aliases in COLUMNS.items():
        present = [name for alias in aliases if (name := alias.removesuffix("s")) in names]
        if present:
            if names.count(present[0]) > 1:
                raise SluError(f"two columns are named {quoted(header[names.index(present[0])])}")
            found[role] = names.index(present[0])
    return found


def splits_in(records: Records) -> set[str]:
    """The splits named in a `partition` or `split` column; quick where there is none."""
    found = set()
    for record in records:
        if isinstance(record, Record):
            if "split" not in record.cells:
                break
            found.add(record.split)
    return set(filter(None, found))


def utterances(records: Records, split: str | None = None) -> Iterator[Row]:
    for record in records:
        if isinstance(record, DataError):
            yield record
        elif split is None or record.split == split:
            yield attempt(record.where, _utterance, record.cells)
        elif record.split is None:
            yield DataError(record.where, "the row's split must be train, dev or test")


def _utterance(cells: Mapping[str, Any]) -> Utterance:
    if TEXT_ROLES.isdisjoint(cells):
        raise SluError(f"the row has {NO_TEXT}")
    if "label" in cells:
        cells = {"tags" if _label_is_tags(cells) else "intent": cells["label"], **cells}
    intent = _intent(cells.get("intent"))
    if marked := _text(cells.get("marked")).strip():
        text, slots = parse_marks(marked, name_first=True)
        return from_text(text, intent, slots)

    text = _text(cells.get("text"))
    words = [_text(word) for word in _items(cells.get("tokens"))]
    entities, tags = _items(cells.get("slots"), ","), _items(cells.get("tags"))
    if entities and isinstance(entities[0], str) and any(map(is_tag, entities[0].split())):
        entities, tags = [], _items(cells["slots"])
    if tags and not entities:
        return from_words(words or text.split(), list(map(_text, tags)), intent, text.strip())

    if not entities and not words and not isinstance(cells.get("slots"), list):
        text, slots = parse_marks(text.strip(), name_first=True)
        return from_text(text, intent, slots or None)
    text = text or " ".join(words)
    labelled = entities or isinstance(cells.get("slots"), list)
    utterance = from_text(text, intent, [_slot(e, text) for e in entities] if labelled else None)
    if words:
        utterance.words = locate_words(text, filter(None, map(str.strip, words)))
    return utterance


def _label_is_tags(cells: Mapping[str, Any]) -> bool:
    """One item alone, such as `E-mail`, is an intent unless another column says otherwise."""
    items = _items(cells["label"])
    fewest = 1 if "tokens" in cells or "intent" in cells else 2
    return len(items) >= fewest and all(is_tag(str(item)) for item in items)


def _text(cell: Any) -> str:
    return "" if cell is None else as_text(cell, "the cell")


def _intent(cell: Any) -> str:
    if isinstance(cell, dict):  # As in a reply.
        cell = cell.get("name", cell)
    names = _items(cell) if isinstance(cell, list) or _LIST.match(str(cell)) else [cell]
    return INTENT_SEPARATOR.join(as_text(n, "the intent").strip() for n in names if n is not None)


def _items(cell: Any, separator: str | None = None) -> list[Any]:
    """A list, which a table's cell spells as JSON, as pandas writes it, or with separators."""
    if isinstance(cell, list):
        return cell
    cell = _text(cell).strip()
    if not _LIST.match(cell):
        return cell.split(separator) if cell else []
    for parse in orjson.loads, ast.literal_eval:
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return list(parse(cell))
    raise SluError(f"{quoted(cell)} is not a valid list")


def _slot(entity: Any, text: str) -> Slot:
    if isinstance(entity, str) and (parts := _OFFSETS.fullmatch(entity)):
        entity = parts.groups()
    if isinstance(entity, (list, tuple)) and len(entity) == 3:
        entity = dict(zip(("start", "end", "entity"), entity, strict=True))
    if not isinstance(entity, dict) or not all(
        re.fullmatch(r"\d{1,9}(\.0)?", str(entity.get(key))) for key in ("start", "end")
    ):
        raise SluError(
            f'a slot must look like {{"entity": "city", "start": 7, "end": 12}} or 7:12:city, '
            f"not {quoted(entity)}"
        )
    slot = slot_from_entity(entity, int(float(entity["start"])), int(float(entity["end"])))
    written = text[slot.start : slot.end]
    # A value may be a synonym, but not one that is the text with one more character.
    inclusive = slot.value == text[slot.start : slot.end + 1]
    expected = entity.get("text", slot.value if inclusive else written)
    if expected != written:
        raise SluError(
            f"the slot {quoted(slot.name)} covers {quoted(written)}, not {quoted(expected)}; "
            "offsets count characters from 0, and the end is exclusive"
        )
    return slot
