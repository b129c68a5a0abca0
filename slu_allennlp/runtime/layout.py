"""The files of an export, and the manifest that vouches for them."""

import hashlib
from pathlib import Path

import orjson

from slu_allennlp.core.errors import SluError

FORMAT = 2
MANIFEST, GRAPH, WORD_GRAPH, VOCABULARY, SETTINGS, CARD = FILES = (
    "manifest.json",
    "model.onnx",
    "words.onnx",
    "vocabulary.json",
    "settings.json",
    "card.json",
)
CACHED = "@words"  # What the main graph calls the results of the word graph, where there is one.


def input_name(feature: str, array: str) -> str:
    return f"{feature}/{array}"


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for name in (GRAPH, WORD_GRAPH, VOCABULARY, SETTINGS):  # The card is left open to editing.
        if (folder / name).exists():
            with open(folder / name, "rb") as file:
                checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def write_manifest(folder: Path) -> None:
    manifest = {"format_version": FORMAT, "sha256": _checksums(folder)}
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))


def verify(folder: Path) -> None:
    if not (folder / MANIFEST).exists():
        raise SluError(f"{folder} is not an export or a run's folder: it has no {MANIFEST}")
    manifest = orjson.loads((folder / MANIFEST).read_bytes())
    if manifest["format_version"] > FORMAT:
        raise SluError(
            f"{folder} has export format version {manifest['format_version']}, newer than the "
            f"{FORMAT} that this release reads: upgrade slu-allennlp"
        )
    expected, found = manifest["sha256"], _checksums(folder)
    for name in expected | found:
        if expected.get(name) != found.get(name):
            raise SluError(f"{folder / name} is missing or damaged. Export again")
