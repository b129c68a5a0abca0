"""Seeds, killed runs, TensorBoard and several processes."""

import json
import os
import subprocess
import time

import pytest
from allennlp.commands import evaluate
from allennlp.data.data_loaders import MultiProcessDataLoader

import slu_allennlp
from slu_allennlp.data import loader
from slu_allennlp.data.reader import SluReader
from slu_allennlp.data.vocabulary import SluVocabulary
from tests.runs import (
    PLUGIN,
    TINY,
    command_line,
    import_plugin,
    load_trained,
    run,
    train,
    write_config,
)

import_plugin()

TEXTS = (TINY / "test" / "seq.in").read_text().splitlines()
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
REVISITING = {"data_loader.epoch_size.factor": 4}  # Longer epochs would turn it off.


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(tmp_path):
    config = write_config(tmp_path, "fast_offline", REVISITING | {"trainer.num_epochs": 8})
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    run("allennlp", "train", config, "-s", whole, *PLUGIN, env=ONE_THREAD | {"PYTHONHASHSEED": "1"})

    arguments = "train", config, "-s", broken, "--recover", *PLUGIN
    environment = ONE_THREAD | {"PYTHONHASHSEED": "2"}
    for sign in ("vocabulary", "metrics_epoch_3.json", "metrics.json"):
        line = command_line("allennlp", *arguments)
        with subprocess.Popen(line, env=os.environ | environment) as process:
            while not (broken / sign).exists():
                assert process.poll() is None
                time.sleep(0.001)
            process.kill()
    assert run("allennlp", *arguments, env=environment).returncode == 0

    expected, found = (slu_allennlp.load(folder / "model.tar.gz") for folder in (whole, broken))
    assert found.parse_batch(TEXTS) == expected.parse_batch(TEXTS)
    assert found.card["scores"] == expected.card["scores"]


def test_another_seed_gives_another_model(tmp_path):
    first = load_trained(tmp_path / "a", "slot_gated")
    second = load_trained(tmp_path / "b", "slot_gated", {"pytorch_seed": 7})
    assert first.parse_batch(TEXTS) != second.parse_batch(TEXTS)


def test_tensorboard(tmp_path):
    train(tmp_path, "slot_gated", {"trainer.callbacks": [{"type": "tensorboard"}]})
    (events,) = (tmp_path / "run" / "log" / "validation").iterdir()
    assert b"frame_accuracy" in events.read_bytes()


def test_two_processes_score_as_one_does(tmp_path):
    # Nine validation rows in steps of four leave one over, which is where rows get lost.
    settings = {"distributed": {"cuda_devices": [-1, -1]}, "validation_data_loader.batch_size": 2}
    settings |= REVISITING | {"trainer.num_epochs": 2}
    config = write_config(tmp_path, "fast_offline", settings)
    result = run("allennlp", "train", config, "-s", tmp_path / "run", *PLUGIN, env=ONE_THREAD)
    assert result.returncode == 0, result.stderr
    assert "INFO" not in result.stdout and result.stdout.count("epoch   1/2") == 1
    shared = json.loads((tmp_path / "run" / "metrics.json").read_text())
    alone = evaluate.evaluate_from_archive(tmp_path / "run" / "model.tar.gz", str(TINY / "valid"))
    assert 0 < alone["token_accuracy"] < 1
    for name in ("intent_accuracy", "slot_f1", "token_accuracy", "frame_accuracy"):
        assert shared[f"best_validation_{name}"] == alone[name]


@pytest.mark.parametrize("batch_size", [1, 5, 7, 64])
def test_workers_share_every_row_once_in_equally_many_steps(batch_size, monkeypatch):
    reader = SluReader()
    vocab = SluVocabulary.from_utterances(reader.read(TINY / "train"))
    monkeypatch.setattr(loader, "is_distributed", lambda: True)
    monkeypatch.setattr("torch.distributed.get_world_size", lambda: 5)
    monkeypatch.setattr("random.getrandbits", lambda _: 3)
    shares = []
    for rank in range(5):
        monkeypatch.setattr("torch.distributed.get_rank", lambda rank=rank: rank)
        rows = loader.SluLoader(reader, TINY / "train", batch_size, shuffle=True)
        rows.index_with(vocab)
        shares.append([step["batch"].sentences for step in rows])
    assert len(set(map(len, shares))) == 1
    seen = [s.utterance.where for share in shares for batch in share for s in batch]
    assert len(seen) == len(set(seen)) == 36


def test_the_reader_shards_under_allennlps_own_loader():
    rows = MultiProcessDataLoader(SluReader(), TINY / "train", batch_size=4, num_workers=2)
    seen = [instance["batch"].utterance.where for instance in rows.iter_instances()]
    assert len(seen) == len(set(seen)) == 36
