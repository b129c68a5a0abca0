"""A JSON file whose objects know their lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slu_allennlp.core.errors import DataError
from slu_allennlp.formats.rows import quoted
from slu_allennlp.formats.text_files import read_document

_STRING_OR_LANDMARK = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\n]')


class PlacedObject(dict[str, Any]):
    line: int


def read_json(path: Path) -> Any:
    text = read_document(path)
    lines = _opening_lines(text)

    def placed(pairs: list[tuple[str, Any]]) -> PlacedObject:
        found = PlacedObject()
        found.line = next(lines)
        for key, value in pairs:
            if key in found:
                raise DataError(f"{path}:{found.line}", f"the key {quoted(key)} is given twice")
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=placed, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}:{error.lineno}", not_json(error)) from None
    except RecursionError:
        raise DataError(str(path), "the JSON nests too deeply to be data") from None


def not_json(error: json.JSONDecodeError) -> str:
    return f"not valid JSON in column {error.colno}: {error.msg}"


def _integer(digits: str) -> object:
    """`int` refuses thousands of digits, with an error that names no place."""
    return int(digits) if len(digits) < 100 else digits


def _opening_lines(text: str) -> Iterator[int]:
    """The line that each object opens on, in the order that the parser finishes them."""
    line, opened = 1, []
    for found in _STRING_OR_LANDMARK.finditer(text):
        if found[0] == "\n":
            line += 1
        elif found[0] == "{":
            opened.append(line)
        elif found[0] == "}":
            yield opened.pop()
