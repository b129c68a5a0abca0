"""Real training. The command runs in this process, so that all tests share one fork server."""

import threading
import time
from pathlib import Path

import pytest

from slu_allennlp.experiments.grid import scheduler

GATED = {"config": "slot_gated", "overrides": {"trainer.num_epochs": 2}}

# Plugins for a run's process. The first kills it as its second epoch begins, once.
KILLER = """
import os, pathlib, signal
from allennlp.training import TrainerCallback

@TrainerCallback.register("killer")
class Killer(TrainerCallback):
    def on_batch(self, trainer, *args, **kwargs):
        if trainer._epochs_completed == 1 and not pathlib.Path("killed").exists():
            pathlib.Path("killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
"""
GPU_WITNESS = """
import os, pathlib
pathlib.Path("saw-" + os.environ["CUDA_VISIBLE_DEVICES"]).touch()
"""


def test_a_failure_spares_the_others_and_finished_runs_are_skipped(lab, capsys):
    broken = {"config": "svc", "name": "broken", "overrides": {"model.type": "missing"}}
    lab.write(configs=[broken, "svc", GATED], baseline="svc")
    assert lab.run("--config", "svc") == 0
    assert [run.finished for run in lab.runs()] == [False, True, False]
    _, svc, gated = lab.runs()
    trained = svc.archive.stat().st_mtime_ns

    assert lab.run("--jobs", "2") == 1
    progress = capsys.readouterr().err
    assert "3 runs: 1 finished, 2 to do" in progress
    assert "broken on tiny, seed 1: FAILED: ConfigurationError: missing" in progress
    assert svc.archive.stat().st_mtime_ns == trained

    intents = lab.figures()
    assert float(intents["tiny", "svc"]["mean"]) > 0.7
    assert 0 < float(intents["tiny", "slot_gated"]["p_value"]) <= 1
    assert list(lab.figures("slot_f1")) == [("tiny", "slot_gated")]
    record = gated.record()
    assert record["config"]["trainer"]["num_epochs"] == 2 and record["seed"] == 1
    assert record["checksums"]["train"] == gated.checksums["train"]
    assert record["versions"]["allennlp"] == "2.10.1" and record["peak_memory_bytes"] > 1e8
    assert record["archive_bytes"] == gated.archive.stat().st_size
    assert not list(gated.folder.rglob("*.th"))


def test_one_model_serves_two_test_sets_and_folds_cover_the_data(lab):
    again = {"name": "again", "path": "tiny", "test": "tiny/valid"}
    assert lab.write(data=["tiny", again, "tiny/train"], folds=3).run("--jobs", "2") == 0
    first, second, *_ = lab.runs()
    assert first.log.read_text().count("fitted") == 1
    scores, outcomes = second.test_results()
    assert scores["intent_accuracy"] == first.record()["validation"]["intent_accuracy"]
    assert len(outcomes) == 9
    assert lab.figures()["train", "svc"]["sentences"] == "36"


def test_a_killed_run_resumes_to_the_same_answers(lab, capsys, monkeypatch):
    Path("killer.py").write_text(KILLER)
    monkeypatch.syspath_prepend(".")
    overrides = GATED["overrides"] | {"trainer.callbacks": [{"type": "killer"}]}
    lab.write(configs=[GATED, {**GATED, "name": "killed", "overrides": overrides}])
    assert lab.run("--include-package", "killer") == 1
    assert "killed on tiny, seed 1: FAILED: ended by signal 9" in capsys.readouterr().err
    assert lab.run("--include-package", "killer") == 0
    unbroken, killed = lab.runs()
    assert killed.record()["resumed"] and not unbroken.record()["resumed"]
    assert killed.test_results() == unbroken.test_results()


@pytest.mark.parametrize("lost_race", [False, True])
def test_a_run_that_another_command_holds_is_left_to_it(lab, monkeypatch, lost_race):
    if lost_race:  # The run looked free, and was taken before its process started.
        monkeypatch.setattr(scheduler, "_is_free", lambda run: True)
    held, free = lab.write(configs=["keyword"], seeds=[1, 2]).runs()
    command = threading.Thread(target=lab.run, args=["--jobs", "1"])
    with held.lock():
        command.start()
        deadline = time.monotonic() + 120
        while not free.finished and time.monotonic() < deadline:
            time.sleep(0.05)
        assert free.finished and command.is_alive()
        held.save_record(free.record())
        held.save_test_results(*free.test_results())
    command.join()
    assert not held.archive.exists()
    assert lab.figures()["tiny", "keyword"]["seeds"] == "2"


def test_each_run_sees_a_gpu_of_its_own(lab, monkeypatch):
    Path("witness.py").write_text(GPU_WITNESS)
    monkeypatch.syspath_prepend(".")
    assert scheduler.visible_gpus() == []
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "98,99")  # No such devices, so the CPU trains.
    assert lab.write(configs=["keyword"], seeds=[1, 2]).run("--include-package", "witness") == 0
    assert sorted(path.name for path in Path().glob("saw-*")) == ["saw-98", "saw-99"]
