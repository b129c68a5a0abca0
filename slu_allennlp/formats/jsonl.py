"""JSON Lines: an object a line. A JSON array of the same objects is read too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats.entities import entity_from_slot
from slu_allennlp.formats.json_documents import not_json, read_json
from slu_allennlp.formats.records import Record, Records, roles
from slu_allennlp.formats.rows import quoted
from slu_allennlp.formats.text_files import read_lines, read_start, write_lines


def records(path: Path) -> Records:
    if read_start(path).lstrip().startswith("["):
        for item in read_json(path):
            yield _record(f"{path}:{getattr(item, 'line', 1)}", item)
        return
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield _record(f"{path}:{number}", orjson.loads(line.rstrip()))
            except orjson.JSONDecodeError as error:
                yield DataError(f"{path}:{number}", not_json(error))


def write(path: Path, utterances: Sequence[Utterance], resources: Resources) -> None:
    write_lines(path, (orjson.dumps(_as_object(utterance)).decode() for utterance in utterances))


def _record(where: str, item: Any) -> Record | DataError:
    if not isinstance(item, dict):
        return DataError(where, f'a row must look like {{"text": "..."}}, not {quoted(item)}')
    values = list(item.values())
    try:
        return Record(where, {role: values[column] for role, column in roles(tuple(item)).items()})
    except SluError as error:
        return DataError(where, str(error))


def _as_object(utterance: Utterance) -> dict[str, Any]:
    text = utterance.text
    row: dict[str, Any] = {"text": text}
    if utterance.intent is not None:
        row["intent"] = utterance.intent
    if utterance.slots is not None:
        row["entities"] = [
            {**entity_from_slot(s), "start": s.start, "end": s.end, "text": text[s.start : s.end]}
            for s in utterance.slots
        ]
    if utterance.words is not None:
        row["tokens"] = [text[start:end] for start, end in utterance.words]
    return row
