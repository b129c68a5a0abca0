import random
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from slu_allennlp.data.loader import SluLoader
from slu_allennlp.data.reader import SluReader
from slu_allennlp.data.sampling import EpochSize, weighted_rows
from slu_allennlp.data.vocabulary import SluVocabulary
from slu_allennlp.training.revisiting import DoubtTracker
from tests.runs import TINY, train, write_seq


@given(st.lists(st.integers(1, 31), min_size=1), st.integers(1, 200), st.integers())
def test_each_row_is_drawn_within_one_of_its_share(weights, size, seed):
    counts = Counter(weighted_rows(torch.tensor(weights), size, random.Random(seed)))
    assert counts.total() == size
    for row, weight in enumerate(weights):
        assert abs(counts[row] - size * weight / sum(weights)) <= 1


def test_a_doubted_row_is_revisited_once_every_row_has_been_seen(tmp_path):
    reader, halves = SluReader(), EpochSize(0.5)
    loader = SluLoader(reader, TINY / "train", 4, True, epoch_size=halves, revisit_mistakes=36)
    loader.index_with(SluVocabulary.from_utterances(reader.read(TINY / "train")))
    tracker, doubted = DoubtTracker(str(tmp_path), loader), loader.utterances[5]

    def epoch():
        seen = []
        for step in loader:
            rows = [sentence.utterance for sentence in step["batch"].sentences]
            tracker.on_batch(
                None, [step], [{"doubt": torch.tensor([1.0 * (r is doubted) for r in rows])}]
            )
            seen += [row.where for row in rows]
        tracker.on_epoch(SimpleNamespace(cuda_device="cpu"))
        return seen

    assert len({*epoch(), *epoch()}) == 36
    assert epoch().count(doubted.where) in (9, 10)  # 37 of 72 parts, in 18 rows.


@pytest.mark.parametrize(("passes", "expected"), [(5, 30), (6, 0)])
def test_data_that_an_epoch_repeats_often_is_not_revisited(passes, expected):
    settings = {"shuffle": True, "epoch_size": EpochSize(passes), "revisit_mistakes": 30}
    assert SluLoader(SluReader(), TINY / "train", **settings).revisit_mistakes == expected


@pytest.mark.parametrize(("tags", "intents"), [(["O B-x", "O O"], "aa"), (["O O"] * 2, "ab")])
def test_training_doubts_the_rows_that_it_cannot_learn(tags, intents, tmp_path, monkeypatch):
    texts = ["same words", "same words", "quite another sentence"] * 10
    data = write_seq(tmp_path / "d", texts, [*tags, "B-y O O"] * 10, (intents + "c") * 10)
    trackers = []
    monkeypatch.setattr(DoubtTracker, "on_end", lambda self, *_, **__: trackers.append(self))
    settings = {"train_data_path": data, "validation_data_path": None, "trainer.num_epochs": 8}
    train(tmp_path, "fast_offline", settings | {"data_loader.epoch_size.factor": 4})
    first, second, learned = trackers[0].state_dict()["doubts"].view(10, 3).mean(0).tolist()
    assert learned < 0.15 and min(first, second) > 0.3
