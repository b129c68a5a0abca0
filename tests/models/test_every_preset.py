"""The checks that every model passes."""

import json
import tarfile
from types import SimpleNamespace

import pytest
import torch

import slu_allennlp
from slu_allennlp import formats
from slu_allennlp.core.scores import Scores
from tests.runs import PRESETS, TINY, assert_same_replies, train, write_seq

TEXTS = [
    "Play Adele on Spotify!",
    "",
    "hi",
    " \n",
    "what's the weather in Zürich 🌧 at 10:30 tomorrow, or the day after that?",
    "播放",
]


@pytest.fixture(scope="module", params=PRESETS)
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    model = train(folder, request.param)
    from slu_allennlp.data import pretrained
    from slu_allennlp.predictors.archive import archive_parser, open_archive

    path = folder / "run" / "model.tar.gz"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretrained, "_fetch", lambda *_: pytest.fail("loading fetched a model"))
        archive = open_archive(path)
    return SimpleNamespace(model=model, path=path, archive=archive, parser=archive_parser(archive))


def test_it_learns(trained):
    rows = list(formats.read(TINY / "train"))
    metrics = Scores.of(rows, trained.parser.parse_utterances(rows)).metrics()
    assert metrics["intent_accuracy"] > 0.9
    assert metrics["slot_f1"] > 0.6 or not trained.parser.decoder.tags


def test_the_archive_answers_as_the_trained_model(trained):
    from slu_allennlp.predictors.slu import parser_of

    live = parser_of(trained.model.eval(), trained.archive.dataset_reader)
    assert_same_replies(trained.parser.parse_batch(TEXTS), live.parse_batch(TEXTS))


def test_the_archive_holds_only_tensors_and_text(trained):
    with tarfile.open(trained.path) as archive:
        weights = torch.load(archive.extractfile("weights.th"), weights_only=True)
        others = [m.name for m in archive if m.isfile() and m.name != "weights.th"]
    assert all(isinstance(value, torch.Tensor) for value in weights.values())
    assert all(name.endswith((".json", ".txt", ".lock")) for name in others)


def test_alone_and_in_a_batch(trained):
    alone = [trained.parser.parse(text) for text in TEXTS]
    assert_same_replies(trained.parser.parse_batch(TEXTS), alone)


def test_the_reply(trained):
    from allennlp.predictors import Predictor

    reply = Predictor.from_archive(trained.archive).predict_json({"text": TEXTS[0]})
    assert list(reply) == ["text", "tokens", "tags", "intent", "intent_ranking", "entities"]
    assert reply["tokens"] == ["Play", "Adele", "on", "Spotify", "!"]
    assert reply["intent"]["name"] == "PlayMusic"
    assert reply["intent"] == reply["intent_ranking"][0]
    assert json.loads(json.dumps(reply)) == reply


def test_empty_text_has_no_intent(trained):
    reply = trained.parser.parse("")
    assert reply["intent"] == {"name": None, "confidence": 0.0}
    assert reply["tokens"] == reply["entities"] == reply["intent_ranking"] == []


def test_a_long_sentence_is_not_cut(trained):
    reply = trained.parser.parse("play adele on spotify " * 150)
    assert len(reply["tags"]) == 600


def test_unseen_labels_count_as_errors(trained, tmp_path):
    from allennlp.commands import evaluate

    words = ["play adele on spotify"] * 2
    data = write_seq(tmp_path / "new", words, ["O O O B-new"] * 2, ["PlayMusic", "New"])
    metrics = evaluate.evaluate_from_archive(trained.path.parent, data)
    assert (metrics["intent_accuracy"], metrics["slot_recall"]) == (0.5, 0)


def test_the_export_answers_as_the_archive(trained, tmp_path):
    from slu_allennlp.experiments.export import export

    export(trained.path.parent, tmp_path / "export")
    exported = slu_allennlp.load(tmp_path / "export")
    texts = [*TEXTS, {"tokens": ["play", "adele's", "hits"]}]
    assert_same_replies(exported.parse_batch(texts), trained.parser.parse_batch(texts))


def test_the_int8_export_keeps_what_was_learned(trained, tmp_path):
    from slu_allennlp.experiments.export import export

    summary = export(trained.path.parent, tmp_path / "export", str(TINY / "train"), int8=True)
    assert summary["int8_scores"]["frame_accuracy"] > summary["scores"]["frame_accuracy"] - 0.1
