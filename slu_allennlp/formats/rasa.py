"""Rasa's NLU data in YAML."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex
import yaml

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats.marks import add_marks, parse_marks
from slu_allennlp.formats.rows import Notice, Row, attempt, from_text, quoted
from slu_allennlp.formats.text_files import write_lines
from slu_allennlp.formats.yaml_nodes import fields, place, read_nodes

MAX_REGEX_REPEATS = 100_000

_KINDS = ("intent", "synonym", "lookup", "regex")
_LINE_BREAK = re.compile("[\n-\r\x1c-\x1e\x85\u2028\u2029]")


class _Example(NamedTuple):
    kind: str
    name: str
    text: str
    where: str


def read(path: Path) -> Iterator[Row]:
    for example in _examples(path):
        if isinstance(example, DataError):
            yield example
        elif example.kind == "intent":
            notices: list[Notice] = []
            yield attempt(example.where, _utterance, example, notices)
            yield from notices


def read_resources(path: Path) -> Resources:
    resources = Resources()
    for example in _examples(path):
        if isinstance(example, DataError):
            raise example
        if example.kind == "synonym":
            resources.synonyms[example.text] = example.name
        elif example.kind != "intent":
            tables = resources.lookups if example.kind == "lookup" else resources.regexes
            tables.setdefault(example.name, []).append(example.text)
    return resources


def write(path: Path, utterances: Sequence[Utterance], resources: Resources) -> None:
    blocks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for utterance in utterances:
        if utterance.intent is None:
            raise DataError(utterance.where, "Rasa's format cannot hold a row with no intent")
        blocks["intent", utterance.intent].append(add_marks(utterance))
    for written, value in resources.synonyms.items():
        blocks["synonym", value].append(written)
    for kind, tables in ("lookup", resources.lookups), ("regex", resources.regexes):
        blocks.update({(kind, name): items for name, items in tables.items()})
    nlu = [
        {kind: name, "examples": "".join(f"- {_LINE_BREAK.sub(' ', i).strip()}\n" for i in items)}
        for (kind, name), items in blocks.items()
    ]
    document = {"version": "3.1", "nlu": nlu}
    text = yaml.dump(document, Dumper=_BlockDumper, allow_unicode=True, sort_keys=False)
    write_lines(path, [text.removesuffix("\n")])


class _BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: object = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else None)


def _utterance(example: _Example, notices: list[Notice]) -> Utterance:
    text, slots = parse_marks(example.text)
    first_on_span = {(slot.start, slot.end): slot for slot in reversed(slots)}
    if len(first_on_span) < len(slots):
        problem = "a word has one tag, so only the first entity in a mark's list is kept"
        notices.append(Notice(example.where, problem))
    return from_text(text, example.name, list(first_on_span.values()) or None)


def _examples(path: Path) -> Iterator[_Example | DataError]:
    for document in read_nodes(path):
        nlu = fields(path, document).get("nlu")
        if nlu is None or not nlu.value or "url" in fields(path, nlu):  # As in endpoints.yml.
            continue
        if not isinstance(nlu, yaml.SequenceNode):
            raise DataError(place(path, nlu), "nlu must be a list of blocks: '- intent: NAME'")
        for block in nlu.value:
            try:
                yield from _block(path, block)
            except DataError as error:
                yield error


def _block(path: Path, block: yaml.Node) -> Iterator[_Example | DataError]:
    keys = fields(path, block)
    kinds = [kind for kind in _KINDS if kind in keys]
    if not kinds and "examples" not in keys and isinstance(block, yaml.MappingNode):
        return
    if len(kinds) != 1:
        raise DataError(place(path, block), f"a block needs exactly one of {', '.join(_KINDS)}")
    (kind,) = kinds
    name = _scalar(path, keys[kind], f"the {kind}'s name")
    if "examples" not in keys:
        raise DataError(place(path, block), f"the {kind} {quoted(name)} has no 'examples:' key")
    for item in _items(path, keys["examples"]):
        if isinstance(item, DataError):
            yield item
            continue
        example = _Example(kind, name, *item)
        try:
            if kind == "regex":
                _check_regex(example.text)
            yield example
        except SluError as error:
            yield DataError(example.where, str(error))


def _items(path: Path, examples: yaml.Node) -> Iterator[tuple[str, str] | DataError]:
    """Each example's text and place."""
    if isinstance(examples, yaml.SequenceNode):
        for item in examples.value:
            try:
                text = _scalar(path, fields(path, item).get("text", item), "an example")
                yield text, place(path, item)
            except DataError as error:
                yield error
        return
    # `>` would fold all the examples into one line.
    if not isinstance(examples, yaml.ScalarNode) or examples.style == ">":
        raise DataError(place(path, examples), "write 'examples: |' and then one '- text' a line")
    for number, line in enumerate(map(str.strip, examples.value.split("\n")), 1):
        where = place(path, examples, number if examples.style == "|" else 0)
        if line.startswith("-"):
            if text := line[1:].strip():
                yield text, where
        elif line and not line.startswith("#"):
            yield DataError(where, f"an example must start with '- ', unlike {quoted(line)}")


def _scalar(path: Path, node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
        raise DataError(place(path, node), f"{what} must be text; quote it if it holds : [ or {{")
    return node.value.strip()


def _check_regex(pattern: str) -> None:
    # Compiling writes counted repeats out in full, and those on groups can multiply.
    counts = re.findall(r"(\))?\{(\d{1,20})", pattern)
    on_groups = math.prod(max(int(count), 1) for group, count in counts if group)
    on_characters = max((int(count) for group, count in counts if not group), default=1)
    if on_groups * max(on_characters, 1) > MAX_REGEX_REPEATS:
        raise SluError(
            f"the regex's repeat counts multiply past the limit of {MAX_REGEX_REPEATS:,}"
        )
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, RecursionError) as error:
        raise SluError(f"the regex {quoted(pattern)} does not compile: {error}") from None
