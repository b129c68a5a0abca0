"""Reading a file or folder in any format."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats import conll, jsonl, rasa, records, seq, snips, table
from slu_allennlp.formats.rows import Notice, Row
from slu_allennlp.formats.sources import Source, folder_splits, refuse_splits, select
from slu_allennlp.formats.split_names import SPLITS

logger = logging.getLogger(__name__)

_READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "seq": seq.read,
    "rasa": rasa.read,
    "snips": snips.read,
    "conll": conll.read,
}
_RECORD_READERS: dict[str, Callable[[Path], records.Records]] = {
    "jsonl": jsonl.records,
    "csv": table.records,
    "tsv": partial(table.records, usual_delimiter="\t"),
}
FORMATS = (*_READERS, *_RECORD_READERS)


def read(path: str | Path, format: str | None = None) -> Iterator[Utterance]:
    """The utterances of one split. The first malformed row raises `DataError`."""
    notices = defaultdict(list)
    for row in scan(path, format):
        if isinstance(row, Utterance):
            yield row
        elif isinstance(row, Notice):
            notices[row.problem].append(row.where)
        else:
            raise row
    for problem, places in notices.items():
        others = f" and {len(places) - 1} more" if len(places) > 1 else ""
        logger.warning("%s%s: %s", places[0], others, problem)


def scan(path: str | Path, format: str | None = None) -> Iterator[Row]:
    """Like `read`, but a fault is yielded in its row's place and reading goes on."""
    _check_format(format)
    try:
        sources, held_out = select(Path(path).expanduser(), format)
    except DataError as error:
        yield error
        return
    for file in held_out:
        yield Notice(str(file), "passed over, because it is named as test or validation data")
    # A Rasa project is one set however many files it has; other files each have their own columns.
    together = all(source.format == "rasa" for source in sources)
    empty = True
    for group in [sources] if together else [[source] for source in sources]:
        for row in _evenly_labelled(group):
            empty = False
            yield row
    if empty:
        yield DataError(str(path), "it holds no sentences")


def read_resources(path: str | Path, format: str | None = None) -> Resources:
    """The synonym, lookup and regex blocks of Rasa data."""
    _check_format(format)
    resources = Resources()
    for source in select(Path(path).expanduser(), format).sources:
        if source.format == "rasa":
            resources.update(rasa.read_resources(source.path))
    return resources


def find_splits(path: str | Path) -> dict[str, Path]:
    """What to give `read` for each of `train`, `validation` and `test` that `path` holds.

    A value may be a pattern or `FILE#SPLIT`, and so need not exist as a file.
    """
    path = Path(path).expanduser()
    try:
        if path.is_dir():
            return folder_splits(path)
        return _column_splits(select(path, None).sources[0]) if path.is_file() else {}
    except DataError:
        return {}  # Reading it will say what is wrong.


def _check_format(format: str | None) -> None:
    if format is not None and format not in FORMATS:
        raise SluError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")


def _column_splits(source: Source) -> dict[str, Path]:
    if source.format not in _RECORD_READERS:
        return {}
    found = records.splits_in(_RECORD_READERS[source.format](source.path))
    paths = {split: Path(f"{source.path}#{split}") for split in SPLITS if split in found}
    return paths if len(paths) > 1 else {}


def _rows(sources: list[Source]) -> Iterator[Row]:
    for source in sources:
        try:
            if source.format in _RECORD_READERS:
                if source.split is None:
                    refuse_splits(source.path, _column_splits(source))
                rows = _RECORD_READERS[source.format](source.path)
                yield from records.utterances(rows, source.split)
            elif source.split is None:
                yield from _READERS[source.format](source.path)
            else:
                yield DataError(str(source.path), f"{source.format} files have no split column")
        except DataError as error:
            yield error


def _evenly_labelled(sources: list[Source]) -> Iterator[Row]:
    """Whether a bare row is unlabelled, has no slots or lacks its intent depends on the others."""
    has_intents = has_slots = False
    for row in _rows(sources):
        if isinstance(row, Utterance):
            has_intents |= row.intent is not None
            has_slots |= row.slots is not None
            if (has_intents and has_slots) or sources[0].format == "seq":
                break
    for row in _rows(sources):
        if isinstance(row, Utterance):
            if has_intents and row.intent is None:
                row = DataError(row.where, "the row has no intent, though others have")
            elif has_slots and row.slots is None:
                row.slots = ()
        yield row
