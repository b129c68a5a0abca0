"""SHA-256 checksums that follow what a run reads, and not where it is kept."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.splits import take_folds
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats.data_paths import DataPath


def checksum(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def data_checksums(partitions: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Of each split's rows as read, so that line endings and the like do not matter."""
    read: dict[str, tuple[list[Utterance], Resources]] = {}  # All folds of a file share a reading.

    def of(data_path: Any) -> str:
        source = DataPath.of(data_path)
        key = repr(replace(source, take=[]))
        if key not in read:
            read[key] = list(replace(source, folds=1).utterances()), source.resources()
        rows, resources = read[key]
        if source.folds > 1:
            rows = take_folds(rows, source.folds, source.take, source.seed)
        if not rows:
            raise DataError(source.paths[0], f"too few sentences to fill {source.folds} folds")
        return checksum([[(u.text, u.intent, u.slots, u.words) for u in rows], asdict(resources)])

    return [{split: of(path) for split, path in partition.items()} for partition in partitions]


def with_file_checksums(value: Any) -> Any:
    """A config in which each path, as of word vectors or a teacher, is replaced by a checksum."""
    if isinstance(value, dict):
        return {key: with_file_checksums(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_file_checksums(item) for item in value]
    # A bare word is a type's name, even if a file happens to share it.
    if not isinstance(value, str) or not re.search(r"\w[./]|[./]\w", value):
        return value
    packed = re.fullmatch(r"\((.+)\)(#.+)", value)  # AllenNLP's `(ARCHIVE)#MEMBER`.
    name, member = packed.groups() if packed else (value, "")
    if not os.path.exists(name):
        return value
    path = Path(name).absolute()
    files = sorted(filter(Path.is_file, path.iterdir() if path.is_dir() else [path]))
    return checksum([_file_checksum(file, file.stat().st_mtime_ns) for file in files]) + member


@cache
def _file_checksum(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
