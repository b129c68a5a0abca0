import argparse
import random

import pytest
import torch
from allennlp.commands import predict
from allennlp.predictors import Predictor

from slu_allennlp.modules.embedders.characters import CharacterCnn
from slu_allennlp.predictors.archive import archive_parser, open_archive
from slu_allennlp.runtime import word_cache
from tests.runs import assert_same_replies, train


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cached")
    train(folder, "fast")
    return folder / "run" / "model.tar.gz"


@pytest.fixture
def archive(path):
    return open_archive(path, gpu=False)


def embeddings_after_the_first(model, parse):
    parse("play zzyzx on spotify")
    calls = []
    model.embedder.token_embedder_characters.register_forward_hook(lambda *_: calls.append(1))
    parse("spotify zzyzx")
    return len(calls)


def test_an_archive_embeds_a_word_once(archive):
    assert embeddings_after_the_first(archive.model, archive_parser(archive).parse) == 0


def test_the_predict_command_embeds_a_word_once(path):
    commands = argparse.ArgumentParser().add_subparsers()
    arguments = predict.Predict().add_subparser(commands).parse_args([str(path), "-"])
    predictor = predict._get_predictor(arguments)
    assert embeddings_after_the_first(predictor._model, predictor.predict) == 0


def test_the_answers_are_the_same_in_any_batch_and_after_forgetting(archive, monkeypatch):
    monkeypatch.setattr(word_cache, "CACHED_WORDS", 10)
    generator = random.Random(0)
    words = ["play", "adele", "on", "in", "weather", "Zürich", "播", "?", "x" * 70, "10:30", "qzj"]
    cached, plain = archive_parser(archive), archive_parser(archive, cache_words=False)
    for _ in range(50):
        lengths = generator.choices([0, 1, 2, 9], k=generator.randint(1, 5))
        texts = [" ".join(generator.choices(words, k=length)) for length in lengths]
        assert_same_replies(cached.parse_batch(texts), plain.parse_batch(texts))


def test_an_own_embedder_still_sees_a_words_neighbours(archive):
    class ReadsNeighbours(CharacterCnn):
        def forward(self, characters):
            return super().forward(characters).cumsum(1)

    archive.model.embedder.token_embedder_characters.__class__ = ReadsNeighbours
    expected = archive_parser(archive, cache_words=False).parse("play adele on spotify")
    assert archive_parser(archive).parse("play adele on spotify") == expected


def test_a_predictor_follows_a_model_that_goes_on_training(archive):
    predictor = Predictor.from_archive(archive)
    before = predictor.predict("play adele")
    torch.nn.init.normal_(archive.model.embedder.token_embedder_tokens.weight)
    assert predictor.predict("play adele") != before
