"""Training real, small runs for the tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
TINY = ROOT / "fixtures" / "tiny"
STORED = ROOT / "fixtures" / "stored"
PRESETS = sorted(path.stem for path in (ROOT / "training_config").glob("*.jsonnet"))
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PLUGIN = ("--include-package", "slu_allennlp")


def import_plugin():
    from allennlp.common.util import import_module_and_submodules

    import_module_and_submodules("slu_allennlp")


def small_config(preset, overrides=None):
    """The preset on the tiny data, with a short schedule and the smallest encoder."""
    from allennlp.common import Params
    from allennlp.common.params import with_overrides

    config = Params.from_file(str(ROOT / "training_config" / f"{preset}.jsonnet")).as_dict(True)
    _use_small_encoder(config)
    config |= {"train_data_path": str(TINY / "train"), "validation_data_path": str(TINY / "valid")}
    if config["trainer"]["type"] == "slu":
        config["trainer"]["num_epochs"] = 3
        config["data_loader"] |= {"batch_size": 12, "epoch_size": {"factor": 8}}
        config["trainer"]["optimizer"]["lr"] = 0.01
        if preset == "accurate":
            config["data_loader"]["epoch_size"]["factor"] = 2
    return with_overrides(config, overrides or {})


def _use_small_encoder(settings):
    if isinstance(settings, dict):
        if "pretrained_model" in settings:
            settings["pretrained_model"] = SMALL_ENCODER
        for value in settings.values():
            _use_small_encoder(value)


def write_config(folder, preset, overrides=None):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "config.jsonnet"
    path.write_text(json.dumps(small_config(preset, overrides)))
    return path


def train(folder, preset, overrides=None, **options):
    """Returns the trained model; its archive is `folder/run/model.tar.gz`."""
    import_plugin()
    from allennlp.commands import train as command

    config = write_config(folder, preset, overrides)
    return command.train_model_from_file(str(config), str(folder / "run"), **options)


def load_trained(folder, preset, overrides=None):
    import slu_allennlp

    train(folder, preset, overrides)
    return slu_allennlp.load(folder / "run" / "model.tar.gz")


def command_line(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def run(name, *arguments, env=None, **options):
    environment = os.environ | (env or {})
    line = command_line(name, *arguments)
    return subprocess.run(line, capture_output=True, text=True, env=environment, **options)


def write_seq(folder, words, tags=None, intents=None):
    folder.mkdir(parents=True)
    for name, lines in (("seq.in", words), ("seq.out", tags), ("label", intents)):
        if lines is not None:
            (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return str(folder)


def assert_same_replies(found, expected):
    """Equal, but for rounding in the confidences."""
    import pytest

    def split(reply):
        entities = [dict(entity) for entity in reply["entities"]]
        numbers = [entity.pop("confidence_entity") for entity in entities]
        numbers += [item["confidence"] for item in [reply["intent"], *reply["intent_ranking"]]]
        words = reply["text"], reply["tokens"], reply["tags"]
        return (words, reply["intent"]["name"], entities), numbers

    for first, second in zip(map(split, found), map(split, expected), strict=True):
        assert first[0] == second[0]
        assert first[1] == pytest.approx(second[1], abs=1e-3)
