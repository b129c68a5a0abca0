"""A folder of `seq.in` (words), `seq.out` (tags) and `label` (intents), a sentence a line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats.rows import Row, attempt, from_text, from_words
from slu_allennlp.formats.text_files import read_lines, write_lines
from slu_allennlp.formats.words import tagged_words

FILES = WORDS, TAGS, INTENTS = "seq.in", "seq.out", "label"


def read(folder: Path) -> Iterator[Row]:
    files = {name: folder / name for name in FILES if (folder / name).exists()}
    if WORDS not in files:
        raise DataError(str(folder), f"the folder has no {WORDS}, which holds the sentences")
    _require_equal_lengths(list(files.values()))
    names = {name: str(path) for name, path in files.items()}
    for number, lines in enumerate(zip(*map(read_lines, files.values()), strict=False), 1):
        if any(map(str.strip, lines)):
            row = dict(zip(files, lines, strict=True))
            yield attempt(f"{names[WORDS]}:{number}", _utterance, row, names, number)


def write(folder: Path, utterances: Sequence[Utterance], resources: Resources) -> None:
    folder.mkdir()
    if any(utterance.slots is not None for utterance in utterances):
        rows = [tagged_words(utterance) for utterance in utterances]
        write_lines(folder / WORDS, (" ".join(words) for words, _ in rows))
        write_lines(folder / TAGS, (" ".join(tags) for _, tags in rows))
    else:
        write_lines(folder / WORDS, (" ".join(u.text.split()) for u in utterances))
    if any(utterance.intent for utterance in utterances):
        write_lines(folder / INTENTS, (utterance.intent or "" for utterance in utterances))


def _utterance(row: dict[str, str], names: dict[str, str], number: int) -> Utterance:
    words, intent = row[WORDS].split(), row.get(INTENTS)
    if intent is not None and not intent.strip():
        raise DataError(f"{names[INTENTS]}:{number}", "the row has no intent")
    if TAGS not in row or not words:
        return from_text(" ".join(words), intent, None)
    try:
        return from_words(words, row[TAGS].split(), intent)
    except SluError as error:
        raise DataError(f"{names[TAGS]}:{number}", str(error)) from None


def _require_equal_lengths(paths: list[Path]) -> None:
    """Checked first, because one lost line would shift the labels of every row after it."""
    if len(paths) == 1:
        return
    lengths = {path: _last_filled_line(path) for path in paths}
    shortest, longest = min(paths, key=lengths.__getitem__), max(paths, key=lengths.__getitem__)
    if lengths[shortest] != lengths[longest]:
        raise DataError(
            f"{shortest}:{lengths[shortest] + 1}",
            f"{shortest.name} has {lengths[shortest]} lines but {longest.name} has "
            f"{lengths[longest]}; each sentence needs a line in both",
        )


def _last_filled_line(path: Path) -> int:
    return max((n for n, line in enumerate(read_lines(path), 1) if line.strip()), default=0)
