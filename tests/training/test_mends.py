"""One test for each fault of AllenNLP 2.10.1 that the plugin mends."""

import io
import json
import os
import shutil
import tarfile

import pytest
import torch
from allennlp.commands import train as train_command
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.moving_average import ExponentialMovingAverage

import slu_allennlp
from slu_allennlp.core.errors import SluError
from slu_allennlp.predictors.archive import open_archive
from tests.runs import STORED, import_plugin, small_config, train, write_seq

import_plugin()


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mends")
    train(folder, "slot_gated")
    return folder / "run"


def test_reduce_on_plateau():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    settings = Params({"type": "reduce_on_plateau", "factor": 0.5, "patience": 1})
    schedule = LearningRateScheduler.from_params(settings, optimizer=optimizer)
    for score in (0.1, 0.2, None, 0.2, 0.2):
        schedule.step(score)
    assert optimizer.param_groups[0]["lr"] == 0.5


def test_a_restored_average_follows_the_live_weights():
    weight = torch.zeros(1)
    average = ExponentialMovingAverage([("w", weight)], decay=0.5)
    average.load_state_dict(ExponentialMovingAverage([("w", torch.ones(1))]).state_dict())
    average.apply()
    average.assign_average_value()
    assert weight.item() == 0.5


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.SYMTYPE])
def test_an_archive_cannot_write_outside_its_folder(kind, tmp_path):
    member = tarfile.TarInfo("../" * 12 + str(tmp_path / "escaped"))
    member.type = kind
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO())
    with pytest.raises(SluError, match="not a usable model archive"):
        slu_allennlp.load(tmp_path / "model.tar.gz")
    assert [path.name for path in tmp_path.iterdir()] == ["model.tar.gz"]


def test_an_archives_config_cannot_call_a_function(run_folder, tmp_path):
    copy = shutil.copytree(run_folder, tmp_path / "run")
    config = json.loads((copy / "config.json").read_text())
    config["dataset_reader"] = {"type": "os.mkdir", "path": str(tmp_path / "called")}
    (copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(ConfigurationError, match="os.mkdir"):
        slu_allennlp.load(copy)
    assert not (tmp_path / "called").exists()


def test_an_archives_config_is_not_evaluated(run_folder, tmp_path):
    copy = shutil.copytree(run_folder, tmp_path / "run")
    with open(copy / "config.json", "a") as config:
        config.write(' + {note: std.extVar("HOME")}')
    with pytest.raises(SluError, match="plain JSON"):
        slu_allennlp.load(copy)


@pytest.mark.parametrize("switch", ["trust_remote_code", "allow_all_kernels"])
def test_an_archives_config_cannot_allow_outside_code(switch, run_folder, tmp_path):
    copy = shutil.copytree(run_folder, tmp_path / "run")
    config = json.loads((copy / "config.json").read_text())
    config["model"]["transformer_kwargs"] = {switch: True}
    (copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(SluError, match=switch):
        slu_allennlp.load(copy)


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
def test_an_archives_encoder_cannot_choose_the_code_of_its_attention(key, tmp_path):
    shutil.unpack_archive(STORED / "format_2_encoder" / "model.tar.gz", tmp_path)
    (tmp_path / "weights.th").rename(tmp_path / "best.th")
    asset = tmp_path / "vocabulary" / "context_encoder.json.txt"
    asset.write_text(asset.read_text().replace("{", f'{{"{key}": "eager", ', 1))
    encoder = open_archive(tmp_path).model.embedder.token_embedder_context.encoder
    assert encoder.config._attn_implementation == "sdpa"


def test_an_archives_weights_cannot_call_a_function(run_folder, tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "called"),)

    copy = shutil.copytree(run_folder, tmp_path / "run")
    torch.save(Call(), copy / "best.th")
    with pytest.raises(SluError, match="more than tensors"):
        slu_allennlp.load(copy)
    assert not (tmp_path / "called").exists()


def test_the_vocabulary_comes_from_train_alone_even_if_the_config_is_silent(tmp_path):
    paths = {
        f"{split}_data_path": write_seq(tmp_path / split, [f"play {split}"], None, ["PlayMusic"])
        for split in ("train", "validation", "test")
    }
    config = small_config("slot_gated", paths)
    for key in ("datasets_for_vocab_creation", "vocabulary", "evaluation"):
        del config[key]
    model = train_command.train_model(Params(config), str(tmp_path / "run"))
    words = set(model.vocab.get_token_to_index_vocabulary("tokens"))
    assert words & {"train", "validation", "test"} == {"train"}
