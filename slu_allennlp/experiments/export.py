"""An archive becomes a folder that runs without torch, checked against the archive."""

import random
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
from allennlp.models.archival import Archive
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException
from torch.onnx import OnnxExporterError

from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.features import spec_of
from slu_allennlp.core.scores import Scores
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.data.assets import entries
from slu_allennlp.data.corpus import name_words
from slu_allennlp.experiments.onnx_graph import write_graphs
from slu_allennlp.experiments.quantization import quantize
from slu_allennlp.formats.staging import staged
from slu_allennlp.predictors.archive import archive_parser, open_archive
from slu_allennlp.runtime import layout
from slu_allennlp.runtime.exported import open_export

_CHECKED_ROWS = 3_000
_CONFIDENCE_TOLERANCE = 1e-3
# Rounding can tip a near tie either way, in at most this share of the sentences.
_TIE_SHARE = 0.001
_ONNX_ERRORS = (OnnxExporterError, Fail, InvalidArgument, RuntimeException)


def export(
    archive_path: Path,
    folder: Path,
    data: str | None = None,
    int8: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Returns the card's `export` entry: what was checked, and what int8 cost."""
    with staged(folder, [folder / name for name in layout.FILES], force) as draft:
        archive = open_archive(archive_path, gpu=False)
        trained = archive_parser(archive, cache_words=False)  # The check covers the split too.
        labelled = _labelled_rows(archive, data)
        if int8 and not labelled:
            raise SluError("to measure what int8 costs, give labelled sentences with --data")
        rows = labelled + _probes(archive)
        expected = trained.parse_utterances(rows)

        draft.mkdir()
        try:
            _write_model(archive, draft)
            _write_json(draft / layout.CARD, trained.card)
            layout.write_manifest(draft)
            _check_same(expected, open_export(draft).parse_utterances(rows))
        except _ONNX_ERRORS as error:
            raise SluError(
                "a part of the model does not trace to ONNX, so nothing was written; serve the "
                f"archive, or train without that part. ({str(error).splitlines()[0]})"
            ) from error
        summary: dict[str, Any] = {"checked_sentences": len(rows), "int8": int8}
        if labelled:
            summary["scores"] = Scores.of(labelled, expected[: len(labelled)]).metrics()
        if int8:
            quantize(draft / layout.GRAPH)
            layout.write_manifest(draft)
            replies = open_export(draft).parse_utterances(labelled)
            summary["int8_scores"] = Scores.of(labelled, replies).metrics()
        _write_json(draft / layout.CARD, trained.card | {"export": summary}, orjson.OPT_INDENT_2)
    return summary


def _write_model(archive: Archive, folder: Path) -> None:
    featurizer = archive.validation_dataset_reader.featurizer(archive.model.vocab)
    if featurizer.stock_indexers:
        raise SluError(
            f"the token indexers {sorted(featurizer.stock_indexers)} need AllenNLP and cannot be "
            "exported; train with this package's own, such as 'words' and 'spelling'"
        )
    texts = ["an example to trace with", "another of the same length"]
    example = featurizer([featurizer.tokenizer(Utterance(text)) for text in texts])
    write_graphs(archive.model, featurizer.features, example.tokens, folder)
    features = {name: [type(f).__name__, spec_of(f)] for name, f in featurizer.features.items()}
    _write_json(folder / layout.VOCABULARY, features)
    settings = {"tokenizer": featurizer.tokenizer, "decoder": archive.model.decoder()}
    _write_json(folder / layout.SETTINGS, {name: spec_of(part) for name, part in settings.items()})


def _write_json(path: Path, value: Any, option: int | None = None) -> None:
    path.write_bytes(orjson.dumps(value, option=option))


def _labelled_rows(archive: Archive, data: str | None) -> list[Utterance]:
    """A sample of `data` or, if it is still where the config says, of the validation data."""
    path = data or archive.config.as_dict(quiet=True).get("validation_data_path")
    try:
        rows = list(archive.validation_dataset_reader.utterances(path)) if path else []
    except DataError, OSError:
        if data:
            raise
        rows = []
    rows = [row for row in rows if row.intent is not None or row.slots is not None]
    return random.Random(0).sample(rows, min(len(rows), _CHECKED_ROWS))


def _probes(archive: Archive) -> list[Utterance]:
    """Sentences of many lengths, of known and unknown words, so that the check needs no data."""
    generator = random.Random(0)
    words = entries(archive.model.vocab, "tokens")[2:2000] + ["Zürich", "42", "播放", "🎵", "?"]
    words += [word for name in archive.model.labels.names for word in name_words(name)]
    words += ["".join(generator.sample(string.ascii_lowercase, size)) for size in range(1, 20)]
    lengths = [*range(1, 21)] * 5 + [0, 60, 300]
    return [Utterance(" ".join(generator.choices(words, k=length))) for length in lengths]


def _decisions(reply: Reply) -> tuple:
    values = [entity["value"] for entity in reply["entities"]]
    return reply["tokens"], reply["tags"], reply["intent"]["name"], values


def _confidences(reply: Reply) -> list[float]:
    return [reply["intent"]["confidence"], *(e["confidence_entity"] for e in reply["entities"])]


def _agree(first: Reply, second: Reply) -> bool:
    pairs = zip(_confidences(first), _confidences(second), strict=False)
    close = all(abs(a - b) <= _CONFIDENCE_TOLERANCE for a, b in pairs)
    return close and _decisions(first) == _decisions(second)


def _check_same(expected: Sequence[Reply], found: Sequence[Reply]) -> None:
    differing = [a["text"] for a, b in zip(expected, found, strict=True) if not _agree(a, b)]
    if len(differing) > _TIE_SHARE * len(expected):
        raise SluError(
            f"the export answers {len(differing)} of {len(expected)} sentences differently from "
            f"the archive, such as {differing[0][:80]!r}; nothing was written. A part of the "
            "model probably does not trace to ONNX"
        )
