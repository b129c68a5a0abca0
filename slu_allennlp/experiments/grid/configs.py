"""Training configs as plain data. AllenNLP is not used here, as importing it takes seconds."""

import copy
import json
import os
from pathlib import Path
from typing import Any

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.formats.presets import preset_paths
from slu_allennlp.formats.text_files import read_document

SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")
_DATA_KEYS = ("train_data_path", "validation_data_path", "test_data_path", "evaluate_on_test")


def evaluate_jsonnet(path: Path) -> Any:
    """`std.extVar` reads the environment, as in `allennlp train`."""
    import _jsonnet

    variables = {key: value for key, value in os.environ.items() if (key + value).isprintable()}
    text = read_document(path)
    try:
        return json.loads(_jsonnet.evaluate_snippet(str(path), text, ext_vars=variables))
    except RuntimeError as error:
        raise DataError(str(path), str(error).strip()) from None


def load_config(source: str | dict[str, Any]) -> dict[str, Any]:
    """A preset, a file or an object, without the data and seeds that the experiment supplies."""
    config: Any = source
    if isinstance(source, str):
        presets = preset_paths()
        path = presets.get(source) or Path(source).expanduser()
        if not path.is_file():
            raise SluError(f"{source!r} is not a file or one of the presets, {', '.join(presets)}")
        config = evaluate_jsonnet(path)
    if not isinstance(config, dict) or "model" not in config:
        raise SluError("it is not a training config, for it has no `model`")
    return {key: value for key, value in config.items() if key not in _DATA_KEYS + SEED_KEYS}


def with_overrides(config: dict[str, Any], *layers: dict[str, Any]) -> dict[str, Any]:
    """Each layer is like AllenNLP's `--overrides`: a dotted key's value replaces what was there."""
    config = copy.deepcopy(config)
    for key, value in (item for layer in layers for item in layer.items()):
        *parents, last = key.split(".")
        if key.partition(".")[0] in _DATA_KEYS + SEED_KEYS:
            raise SluError(f"{key} cannot be overridden: the experiment's data and seeds set it")
        node: Any = config
        try:
            for part in parents:
                node = node[int(part) if isinstance(node, list) else part]
            node[int(last) if isinstance(node, list) else last] = copy.deepcopy(value)
        except LookupError, TypeError, ValueError:
            raise SluError(f"the override {key!r} names a part that the config lacks") from None
    return config
