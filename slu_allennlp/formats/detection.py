"""Telling a file's format from its name and, failing that, from how it starts."""

import re
from pathlib import Path

from slu_allennlp.formats import conll, table
from slu_allennlp.formats.records import COLUMNS, TEXT_ROLES
from slu_allennlp.formats.split_names import split_named
from slu_allennlp.formats.text_files import read_start

SUFFIXES = {
    **dict.fromkeys((".yml", ".yaml"), "rasa"),
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".bioes"), "conll"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".csv": "csv",
    ".tsv": "tsv",
}
_NLU_KEY = re.compile(r"""[ "']*+nlu["']? *: *(?:$|[#&\[])""", re.IGNORECASE)
_SNIPS_PIECES = re.compile(r'"data"\s*:\s*\[')
_TEXT_NAMES = "|".join(name for role in TEXT_ROLES for name in COLUMNS[role])
_TEXT_KEY = re.compile(rf'"(?:{_TEXT_NAMES}|utterances|entities)"\s*:', re.IGNORECASE)


def file_format(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    start = read_start(path)
    lines, start = start.split("\n"), start.lstrip()
    if start.startswith("{"):
        first = start.partition("\n")[0].rstrip()
        is_row = first.endswith("}") and not _SNIPS_PIECES.search(first)
        return "jsonl" if is_row else "snips"
    if re.match(r"\[\s*\{", start):
        return "jsonl"
    if suffix == ".json":
        return "snips"
    if any(map(_NLU_KEY.match, lines)):
        return "rasa"
    header = table.find_header(path, lines)
    if header is not None and len(header.columns) > 1:
        return "csv"
    if conll.looks_like(path, lines[:1000]):
        return "conll"
    return None if header is None else "csv"


def member_format(path: Path) -> str | None:
    """For a file met in a folder, where notes, settings and the like lie beside the data."""
    suffix = path.suffix.lower()
    if SUFFIXES.get(suffix) == "rasa":
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            # Passing over a file that cannot be read would lose its examples without a word.
            return "rasa" if any(_NLU_KEY.match(line) or "\0" in line for line in file) else None
    if suffix == ".json":
        return file_format(path) if _TEXT_KEY.search(read_start(path)) else None
    if suffix in conll.INTENT_SUFFIXES:
        return None
    named_as_data = split_named(suffix) or (suffix in ("", ".txt") and split_named(path.name))
    if suffix in SUFFIXES or named_as_data or conll.intent_file(path):
        return file_format(path)
    return None
