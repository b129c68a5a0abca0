"""Training and scoring one run, in a process of its own."""

import json
import os
import platform
import resource
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from importlib.metadata import version

import torch
from allennlp.commands import train
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules
from allennlp.version import VERSION
from tqdm import tqdm

from slu_allennlp import __version__
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Scores
from slu_allennlp.experiments.grid.checksums import data_checksums
from slu_allennlp.experiments.grid.runs import Run, write_whole
from slu_allennlp.formats.data_paths import DataPath
from slu_allennlp.predictors.archive import archive_parser, open_archive

_LIBRARIES = ("torch", "transformers", "numpy", "scipy", "scikit-learn")


def complete(run: Run, packages: Sequence[str]) -> None:
    """Train, unless the run has its model already, and score."""
    tqdm.set_lock(threading.RLock())  # Its own lock is a semaphore, which a killed run would leak.
    ours = [f"slu_allennlp.{name}" for name in ("data", "modules", "models", "training")]
    for package in (*ours, *packages):
        import_module_and_submodules(package)
    if data_checksums([run.data]) != [run.checksums]:
        raise SluError("the data changed while the experiment ran; run it again")
    if not (run.record_file.exists() and run.archive.exists()):
        _train(run)
    _score(run)


def _train(run: Run) -> None:
    folder, begun = run.folder / "training", run.folder / "started.json"
    config = json.dumps(run.training_config, sort_keys=True)
    # AllenNLP recovers only under the very same config, and the data may have moved.
    same = begun.exists() and begun.read_text() == config
    resumed = same and any(folder.glob("model_state_*.th"))
    if not resumed and folder.exists():
        shutil.rmtree(folder)
    write_whole(begun, config)

    wall, cpu = time.monotonic(), time.process_time()
    train.train_model(Params(json.loads(config)), str(folder), recover=resumed)
    wall, cpu = time.monotonic() - wall, time.process_time() - cpu

    (folder / run.archive.name).replace(run.archive)
    metrics, best = json.loads((folder / "metrics.json").read_bytes()), "best_validation_"
    memory_unit = 1 if sys.platform == "darwin" else 1024
    run.save_record(
        {
            "label": run.label,
            "config": run.training_config,
            "seed": run.seed,
            "checksums": {split: run.checksums[split] for split in run.data if split != "test"},
            "validation": {k.removeprefix(best): v for k, v in metrics.items() if best in k},
            "versions": {
                "python": platform.python_version(),
                "slu-allennlp": __version__,
                "allennlp": VERSION,
                **{name: version(name) for name in _LIBRARIES},
            },
            "platform": platform.platform(),
            "gpu": torch.cuda.get_device_name() if torch.cuda.is_initialized() else None,
            "threads": int(os.environ["OMP_NUM_THREADS"]),
            "resumed": resumed,
            "wall_seconds": wall,
            "cpu_seconds": cpu,
            "peak_memory_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * memory_unit,
            "archive_bytes": run.archive.stat().st_size,
        }
    )
    for leftover in (begun, *folder.glob("*.th")):  # The archive holds the weights.
        leftover.unlink()


def _score(run: Run) -> None:
    parser = archive_parser(open_archive(run.archive))
    utterances = list(DataPath.of(run.data["test"]).utterances())
    scores = Scores.of(utterances, parser.parse_utterances(utterances))
    # A score is kept only if the data has such labels and the model gives them.
    metrics = {}
    if parser.decoder.tags and any(u.slots for u in utterances):
        metrics = scores.metrics()
        del metrics["intent_accuracy"]
    if parser.decoder.intents and any(u.intent for u in utterances):
        metrics["intent_accuracy"] = scores.metrics()["intent_accuracy"]
        metrics["calibration_error"] = scores.calibration_error()
        metrics |= scores.out_of_scope(parser.decoder.fallback_intent)
    if not metrics:
        raise SluError("the test data has no labels that this model predicts")
    run.save_test_results(metrics, scores.outcomes)
