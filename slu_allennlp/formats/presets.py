"""The presets, and a config made from one for a user's data."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from slu_allennlp import formats
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.splits import take_folds

_FOLDS = 10


def preset_paths() -> dict[str, Path]:
    folder = Path(str(files("slu_allennlp.presets")))
    return {path.stem: path for path in sorted(folder.glob("*.jsonnet"))}


def config_for(
    data: str, preset: str, validation: str | None = None, format: str | None = None
) -> str:
    """The text of a config that imports nothing, and that works from any folder."""
    import _jsonnet

    presets = preset_paths()
    if preset not in presets:
        raise SluError(f"there is no preset {preset!r}; choose from {', '.join(presets)}")
    config = json.loads(_jsonnet.evaluate_file(str(presets[preset])))
    if format:
        config["dataset_reader"]["format"] = format

    path = Path(data).expanduser().absolute()
    splits = formats.find_splits(path) or {"train": path}
    if "train" not in splits:
        raise SluError(f"{data} has no training split; give the file or folder to train on")
    if validation:
        splits["validation"] = Path(validation).expanduser().absolute()
    # Reading the data now reports its faults before a run starts.
    rows = {
        split: list(formats.read(splits[split], format))
        for split in ("train", "validation")
        if split in splits
    }

    train = str(splits["train"])
    paths: list[Any] = [train, None]
    if "validation" in splits:
        paths[1] = str(splits["validation"])
    # A held-out keyword would simply be missing, and that model has nothing to choose.
    elif config["model"]["type"] != "keyword" and take_folds(rows["train"], _FOLDS, [0]):
        takes = list(range(1, _FOLDS)), [0]
        paths = [{"path": train, "folds": _FOLDS, "take": take, "seed": 0} for take in takes]
    leading = dict(zip(("train_data_path", "validation_data_path"), paths, strict=True))
    return f"// From the preset `{preset}`.\n{_layout(leading | config | leading)}\n"


def _layout(value: Any, indent: str = "") -> str:
    """JSON, with what fits on one line kept on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict) or len(indent + flat) < 80:
        return flat
    inner = indent + "  "
    keys = sorted(value, key=lambda key: key != "type")
    lines = [f"{inner}{json.dumps(key)}: {_layout(value[key], inner)}" for key in keys]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
