"""Slots as JSON objects, the way Rasa's marks and lists of offsets spell them."""

from collections.abc import Mapping
from typing import Any

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.utterance import Slot
from slu_allennlp.formats.rows import as_text, quoted

_NAME_KEYS = ("slot_name", "entity", "slot", "label", "name", "type")


def slot_from_entity(entity: Any, start: int, end: int) -> Slot:
    if not isinstance(entity, Mapping):
        raise SluError(f'a slot must look like {{"entity": "city"}}, not {quoted(entity)}')
    name = next(filter(None, (_field(entity, key) for key in _NAME_KEYS)), None)
    if name is None:
        raise SluError(f'the slot {quoted(entity)} has no name; add "entity": "its name"')
    return Slot(name, start, end, *(_field(entity, key) for key in ("value", "role", "group")))


def names_a_slot(piece: Mapping[str, Any]) -> bool:
    return any(piece.get(key) for key in _NAME_KEYS)


def entity_from_slot(slot: Slot) -> dict[str, Any]:
    fields = {"entity": slot.name, "value": slot.value, "role": slot.role, "group": slot.group}
    return {key: value for key, value in fields.items() if value is not None}


def _field(entity: Mapping[str, Any], key: str) -> str | None:
    value = entity.get(key)
    return None if value is None else as_text(value, f"a slot's {key}").strip() or None
