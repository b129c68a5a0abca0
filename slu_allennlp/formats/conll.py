"""CoNLL columns: a word a line with its tag last, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, repeat
from pathlib import Path
from typing import NamedTuple

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.tags import is_tag
from slu_allennlp.core.tokenizer import MAX_CHARACTERS
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats.rows import Row, attempt, check_tag, from_text, from_words, quoted
from slu_allennlp.formats.text_files import read_lines, write_lines
from slu_allennlp.formats.words import tagged_words

INTENT_SUFFIXES = (".intent", ".intents", ".label")

_UNTAGGED = "_"
_KEYED_COMMENT = re.compile(r"\s*#\s*([\w-]++)\s*[=:] ?(.*)")
_SAMPLE_SENTENCES = 200


class _Block(NamedTuple):
    comments: dict[str, str]
    lines: list[tuple[int, list[str]]]  # Each line's number and columns.


class _Layout(NamedTuple):
    """Decided for the file as a whole, so that a faulty row cannot pass for another layout."""

    intent_last: bool
    numbered: bool
    unspaced: bool


def read(path: Path) -> Iterator[Row]:
    layout = _layout(list(islice(_blocks(path, read_lines(path)), _SAMPLE_SENTENCES)))
    for block, intent in zip(_blocks(path, read_lines(path)), _side_intents(path), strict=False):
        where = f"{path}:{block.lines[0][0]}"
        intent = block.comments.get("intent", block.comments.get("label", intent))
        lines = block.lines
        if layout.intent_last and _ends_in_intent(block):
            intent, lines = " ".join(lines[-1][1]), lines[:-1]
        if faults := list(_faults(path, lines, layout)):
            yield from faults
        else:
            rows = [columns for _, columns in lines]
            yield attempt(where, _utterance, rows, intent, block.comments.get("text"), layout)


def write(path: Path, utterances: Sequence[Utterance], resources: Resources) -> None:
    write_lines(path, (line for utterance in utterances for line in _as_lines(utterance)))


def intent_file(path: Path) -> Path | None:
    """`ch.train.intent` beside `ch.train`, or `train.intent` beside `train.conll`."""
    names = (name + suffix for name in (path.name, path.stem) for suffix in INTENT_SUFFIXES)
    return next((side for side in map(path.with_name, names) if side.is_file()), None)


def looks_like(path: Path, lines: Iterable[str]) -> bool:
    tagged = [_is_tagged(columns) for block in _blocks(path, lines) for _, columns in block.lines]
    return 2 * sum(tagged) >= len(tagged) > 0


def _as_lines(utterance: Utterance) -> Iterator[str]:
    yield "# text = " + re.sub("[\r\n]", " ", utterance.text)
    if utterance.intent is not None:
        yield "# intent = " + utterance.intent
    for number, (word, tag) in enumerate(zip(*tagged_words(utterance), strict=True), 1):
        yield f"{number}\t{word}\t{_UNTAGGED if utterance.slots is None else tag}"
    yield ""


def _blocks(path: Path, lines: Iterable[str]) -> Iterator[_Block]:
    comments: dict[str, str] = {}
    for blank, group in groupby(enumerate(lines, 1), lambda pair: not pair[1].strip()):
        rows: list[tuple[int, list[str]]] = []
        for number, line in () if blank else group:
            columns = _columns(line)
            if keyed := _KEYED_COMMENT.match(line):
                key = keyed[1].lower()
                if rows and key in comments:  # The next sentence, with no blank line before it.
                    yield _Block(comments, rows)
                    comments, rows = {}, []
                comments[key] = keyed[2]
            elif line.startswith(("# " if rows else "#", "-DOCSTART-")) and (
                line[0] != "#" or not _is_tagged(columns)  # `# O` is the word `#`.
            ):
                continue
            elif len(rows) < MAX_CHARACTERS:
                rows.append((number, columns))
            else:
                problem = f"the sentence is past {MAX_CHARACTERS:,} lines; end it with a blank line"
                raise DataError(f"{path}:{rows[0][0]}", problem)
        if rows:
            yield _Block(comments, rows)
            comments = {}


def _columns(line: str) -> list[str]:
    line = line.rstrip()
    if "\t" in line:
        *columns, tag = line.split("\t")
        return [*columns, tag.strip()]
    columns = line.split()
    # A line that seems to be a tag alone is the space character and its tag.
    return [line[0], *columns] if len(columns) == 1 and line[0].isspace() else columns


def _is_tagged(columns: list[str]) -> bool:
    return len(columns) > 1 and (is_tag(columns[-1]) or columns[-1] == _UNTAGGED)


def _ends_in_intent(block: _Block) -> bool:
    return len(block.lines) > 1 and not _is_tagged(block.lines[-1][1])


def _layout(sample: list[_Block]) -> _Layout:
    rows = [columns for block in sample for _, columns in block.lines if _is_tagged(columns)]
    numbered = 2 * sum(len(row) > 2 and row[0].isdigit() for row in rows) > len(rows)
    words = [row[numbered] for row in rows]
    unnamed = [block for block in sample if "intent" not in block.comments]
    return _Layout(
        intent_last=2 * sum(map(_ends_in_intent, unnamed)) > len(sample),
        numbered=numbered,
        unspaced=all(len(word) <= 1 for word in words) and not "".join(words).isascii(),
    )


def _faults(path: Path, lines: list[tuple[int, list[str]]], layout: _Layout) -> Iterator[DataError]:
    untagged = all(columns[-1] == _UNTAGGED for _, columns in lines)
    for position, (number, columns) in enumerate(lines):
        try:
            if len(columns) < 2 + layout.numbered:
                raise SluError(f"the line needs a word and a tag: {quoted(' '.join(columns))}")
            if not untagged:
                check_tag(columns[-1])
            if layout.numbered and position and columns[0] == lines[0][1][0]:
                raise SluError("the numbering starts again; put a blank line between sentences")
        except SluError as error:
            yield DataError(f"{path}:{number}", str(error))


def _utterance(
    rows: list[list[str]], intent: str | None, text: str | None, layout: _Layout
) -> Utterance:
    words, tags = [row[layout.numbered] for row in rows], [row[-1] for row in rows]
    if text is None and layout.unspaced:
        text = "".join(words)
    if tags[0] == _UNTAGGED:
        return from_text(text or " ".join(words), intent, None)
    return from_words(words, tags, intent, text)


def _side_intents(path: Path) -> Iterable[str | None]:
    side = intent_file(path)
    if side is None:
        return repeat(None)
    sentences = sum(1 for _ in _blocks(path, read_lines(path)))
    intents = sum(1 for line in read_lines(side) if line.strip())
    if sentences != intents:
        problem = f"{side.name} has {intents} intents but {path.name} has {sentences} sentences"
        raise DataError(f"{side}:{min(sentences, intents) + 1}", problem)
    return filter(str.strip, read_lines(side))
