"""Which epoch a run keeps."""

import json

import pytest

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Scores
from slu_allennlp.training.epoch_choice import EpochChooser
from tests.runs import train


def chooser_after(scores, tolerance=2, rows=500, metric="+score", patience=None):
    chooser = EpochChooser(metric, patience, tolerance, rows)
    for epoch, score in enumerate(scores):
        chooser.add_metrics({"score": score, "loss": 1 / (1 + epoch)})
        assert chooser.is_best_so_far() == (chooser.best_epoch == epoch)
    return chooser


@pytest.mark.parametrize(
    ("scores", "options", "kept"),
    [
        # On 500 rows, two standard errors of 0.9 are 0.027.
        ([0.8, 0.9, 0.88, 0.875], {}, 3),
        ([0.8, 0.9, 0.88, 0.87], {}, 2),
        ([0.9, 0.88, 0.86, 0.84], {}, 1),  # Small steps down do not add up.
        ([0.8, 0.9, 0.88, 0.875], {"rows": 50_000}, 1),
        ([0.8, 0.9, 0.88, 0.875], {"tolerance": 0}, 1),
        ([0.9, 0.9, 0.8], {"tolerance": 0}, 1),  # A tie goes to the lower loss.
        ([1.0, 0.95], {"rows": 20}, 1),
        ([0.5, 0.4, 0.401], {"metric": "-score"}, 1),
    ],
)
def test_the_last_epoch_near_the_best_is_kept(scores, options, kept):
    assert chooser_after(scores, **options).best_epoch == kept


def test_patience_counts_from_the_highest_score():
    assert chooser_after([0.9, 0.89, 0.89], patience=2).should_stop_early()


@pytest.mark.parametrize(("overrides", "kept"), [({}, 1), ({"trainer.tolerance": 0}, 0)])
def test_a_run_keeps_that_epoch(overrides, kept, tmp_path, monkeypatch):
    scores = iter([0.9, 0.85, 0.2])
    monkeypatch.setattr(Scores, "metrics", lambda _: {"frame_accuracy": next(scores)})
    train(tmp_path, "fast_offline", overrides)
    assert json.loads((tmp_path / "run" / "metrics.json").read_text())["best_epoch"] == kept


def test_a_negative_tolerance_is_refused(tmp_path):
    with pytest.raises(SluError, match="trainer.tolerance"):
        train(tmp_path, "fast_offline", {"trainer.tolerance": -1})
