"""Telling an export from an archive, and importing only what the one at hand needs."""

import os
from dataclasses import replace
from pathlib import Path

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.parser import Parser


def is_archive(path: Path) -> bool:
    return path.is_file() or (path / "config.json").exists()


def open_model(path: str | os.PathLike[str], threshold: float | None, threads: int) -> Parser:
    path = Path(path)
    if not path.exists():
        raise SluError(f"{path} does not exist: give a model.tar.gz or an export's folder")
    if is_archive(path):
        from slu_allennlp.predictors.archive import archive_parser, open_archive

        parser = archive_parser(open_archive(path))
    else:
        from slu_allennlp.runtime.exported import open_export

        parser = open_export(path, threads)
    if threshold is not None:
        parser.decoder = replace(parser.decoder, threshold=threshold)
    return parser
