"""YAML as nodes, which know their lines and leave `yes`, `no` and `42` as text."""

from pathlib import Path

import yaml

from slu_allennlp.core.errors import DataError
from slu_allennlp.formats.rows import quoted
from slu_allennlp.formats.text_files import read_document

MAX_DEPTH = 50
MAX_ALIASED_CHARACTERS = 1_000_000

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


def read_nodes(path: Path) -> list[yaml.Node]:
    """One node for each document in the file."""
    text = read_document(path)
    try:
        _check_limits(text, path)
        return list(yaml.compose_all(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"not valid YAML: {error.problem}; check the indentation and quotes"
        raise DataError(f"{path}:{line}", problem) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        problem = f"YAML cannot hold the character U+{error.character:04X}"
        raise DataError(f"{path}:{line}", problem) from None


def place(path: Path, node: yaml.Node, lines_down: int = 0) -> str:
    return f"{path}:{node.start_mark.line + 1 + lines_down}"


def fields(path: Path, node: yaml.Node) -> dict[str, yaml.Node]:
    """A mapping by its lower-cased keys; any other node has none."""
    found: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode):
            if key.value.lower() in found:
                raise DataError(place(path, key), f"the key {quoted(key.value)} is given twice")
            found[key.value.lower()] = value
    return found


def _check_limits(text: str, path: Path) -> None:
    """Runs on events, because the C parser recurses once it builds nodes."""
    opened: list[tuple[object, int]] = []  # Each open collection's anchor, and the size before it.
    sizes: dict[object, int] = {}
    size = aliased = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            sizes[event.anchor] = MAX_ALIASED_CHARACTERS + 1  # An alias inside it has no end.
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.AliasEvent):
            aliased += sizes.get(event.anchor, 0)
            size += sizes.get(event.anchor, 0)
        if len(opened) > MAX_DEPTH:
            problem = f"the YAML nests past the limit of {MAX_DEPTH} levels"
            raise DataError(place(path, event), problem)
        if aliased > MAX_ALIASED_CHARACTERS:
            problem = f"aliases repeat more than the limit of {MAX_ALIASED_CHARACTERS:,} characters"
            raise DataError(place(path, event), problem)
