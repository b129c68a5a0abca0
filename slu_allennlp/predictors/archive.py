"""Opening a model archive from Python."""

import os
from importlib.metadata import version
from typing import Any

from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import Archive, load_archive

from slu_allennlp import __version__
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.parser import Parser
from slu_allennlp.data.assets import read_asset
from slu_allennlp.models.base import SluModel
from slu_allennlp.predictors.slu import parser_of
from slu_allennlp.training.device import default_device


def open_archive(path: str | os.PathLike[str], gpu: bool = True) -> Archive:
    """An archive or a run's folder; on the GPU if one works, unless `gpu` is false."""
    for package in ("data", "modules", "models", "training"):
        import_module_and_submodules(f"slu_allennlp.{package}")
    archive = load_archive(path, cuda_device=default_device() if gpu else -1)
    if not isinstance(archive.model, SluModel):
        raise SluError(f"{path} holds an AllenNLP model that is not one of slu-allennlp's")
    archive.model.eval()
    return archive


def archive_parser(archive: Archive, cache_words: bool = True) -> Parser:
    parser = parser_of(archive.model, archive.validation_dataset_reader, cache_words)
    parser.card = _card(archive, parser)
    return parser


def _card(archive: Archive, parser: Parser) -> dict[str, Any]:
    config = archive.config.as_dict(quiet=True)
    paths = {name: config.get(f"{name}_data_path") for name in ("train", "validation")}
    record = archive.model.training_record
    best = "best_validation_"
    return {
        "model": config["model"]["type"],
        "intents": parser.decoder.intents,
        "slots": [tag[2:] for tag in parser.decoder.tags if tag[0] == "B"],
        "data": paths | read_asset(archive.model.vocab, "data"),
        "scores": {k.removeprefix(best): v for k, v in record.items() if k.startswith(best)},
        "history": record.get("history", []),
        "config": config,
        "versions": {"slu-allennlp": __version__, "torch": version("torch")},
    }
