"""What a config for our reader gets without asking, where AllenNLP's default would mislead."""

import logging
from copy import deepcopy
from typing import Any

from slu_allennlp.core.errors import SluError

logger = logging.getLogger(__name__)

_EMBEDDED = "fixtures/assistant"
_DISTILLING_KEYS = ("teacher", "unlabelled", "copies")


def apply_defaults(config: dict[str, Any]) -> None:
    reader = config.get("dataset_reader")
    if not isinstance(reader, dict) or reader.get("type") not in ("slu", "slu_distilling"):
        return
    config.setdefault("datasets_for_vocab_creation", ["train"])
    config.setdefault("vocabulary", {"type": "slu"})
    config.setdefault("evaluation", {"type": "slu"})
    if reader["type"] == "slu_distilling":  # A teacher's labels must never be scored against.
        plain = {key: value for key, value in reader.items() if key not in _DISTILLING_KEYS}
        # AllenNLP empties the settings that it reads, so the two readers cannot share any.
        config.setdefault("validation_dataset_reader", deepcopy(plain) | {"type": "slu"})
    if config.get("distributed") and config.get("evaluate_on_test"):
        raise SluError("in a distributed run, leave out evaluate_on_test: use allennlp evaluate")

    own_data = _EMBEDDED not in str(config.get("train_data_path"))
    if own_data and config.get("validation_data_path") == f"{_EMBEDDED}/valid":
        logger.warning(
            "validation_data_path is still the preset's embedded data, so this run goes without "
            "validation. Set it, or let `slu init` hold out a split."
        )
        config["validation_data_path"] = None
