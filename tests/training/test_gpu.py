"""What only a GPU can show. Where there is one, the other tests train on it too."""

import json

import pytest
import torch

import slu_allennlp
from tests.runs import PLUGIN, TINY, assert_same_replies, run, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TEXTS = ["Play Adele on Spotify!", "", "what's the weather in Zürich at 10:30 tomorrow?"]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module", params=["fast", "accurate"])
def archive(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    assert train(folder, request.param).temperature.is_cuda
    return folder / "run" / "model.tar.gz"


def predict(archive, folder, *options, env=None):
    requests, replies = folder / "requests.jsonl", folder / "replies.jsonl"
    requests.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    arguments = archive, requests, "--output-file", replies, "--batch-size", 8, *options
    done = run("allennlp", "predict", *arguments, *PLUGIN, env=env)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in replies.read_text().splitlines()]


def test_a_machine_without_a_gpu_gives_the_same_answers(archive, tmp_path):
    expected = predict(archive, tmp_path, env=NO_GPU)
    assert_same_replies(predict(archive, tmp_path, "--cuda-device", 0), expected)
    assert_same_replies(slu_allennlp.load(archive).parse_batch(TEXTS), expected)


def test_evaluating_on_the_gpu_repeats_the_validation_score(archive, tmp_path):
    options = "--cuda-device", 0, "--output-file", tmp_path / "scores.json"
    done = run("allennlp", "evaluate", archive, TINY / "valid", *options, *PLUGIN)
    assert done.returncode == 0, done.stderr
    validation = json.loads(archive.with_name("metrics.json").read_text())
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["frame_accuracy"] == validation["best_validation_frame_accuracy"] > 0


def test_training_can_be_kept_off_the_gpu(tmp_path):
    assert train(tmp_path, "fast_offline", {"trainer.cuda_device": -1}).temperature.is_cpu


@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_it_learns_in_float16(preset, tmp_path):
    overrides = {"trainer.use_amp": True}
    if preset == "accurate":
        overrides["model.embedder.token_embedders.context.mixed_precision"] = False
    train(tmp_path, preset, overrides)
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["best_validation_intent_accuracy"] > 0.7


@pytest.mark.filterwarnings("error:.*deterministic")
@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_a_seed_fixes_the_weights(preset, tmp_path):
    # Only large batches reach the kernels that add in any order.
    overrides = {"data_loader.batch_size": 256, "data_loader.epoch_size": {"factor": 40}}
    first, second = (train(tmp_path / name, preset, overrides).state_dict() for name in "ab")
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert not torch.are_deterministic_algorithms_enabled()
