"""Reading a file or folder in any format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Optional, Union

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats import seq
from slu_allennlp.formats.rows import Row
from slu_allennlp.formats.split_names import find_splits

FORMATS = ("seq",)


def scan(path: Union[str, Path], format: Optional[str] = None) -> Iterator[Row]:
    path = Path(path)
    if not path.exists():
        raise DataError(str(path), "no such file or folder")
    if splits := find_splits(path):
        raise DataError(str(path), f"give one split, such as {next(iter(splits.values()))}")
    yield from seq.read(path)


def read(path: Union[str, Path], format: Optional[str] = None) -> Iterator[Utterance]:
    row = None
    for row in scan(path, format):
        if isinstance(row, DataError):
            raise row
        yield row
    if row is None:
        raise DataError(str(path), "it holds no sentences")


def read_resources(path: Union[str, Path], format: Optional[str] = None) -> Resources:
    return Resources()
