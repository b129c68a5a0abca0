"""Tables of the training data's own slot values."""

import pytest
from allennlp.data import Vocabulary

from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Resources, Slot, Utterance
from slu_allennlp.data.assets import store_asset
from slu_allennlp.data.corpus import Corpus
from slu_allennlp.data.featurizer import Featurizer
from slu_allennlp.data.indexers import GazetteerIndexer
from slu_allennlp.modules.embedders.gazetteer import GazetteerEmbedder


def row(text, **options):
    return Utterance(text, "go", (Slot("city", text.index(" ") + 1, len(text)),), **options)


ROWS = [
    *map(row, ["to Rome", "from rome", "to oslo", "to lima", "to lima"]),
    row("near oslo", from_teacher=True),
    row("near kyiv", from_teacher=True),
]


@pytest.mark.parametrize(
    ("min_slot_count", "training", "expected"),
    [
        (None, False, {"bern"}),
        (1, False, {"bern", "rome", "oslo", "lima"}),
        (1, True, {"bern", "rome"}),
        (2, False, {"bern", "rome"}),
        (2, True, {"bern"}),
    ],
)
def test_a_sentence_does_not_vouch_for_its_own_value(min_slot_count, training, expected):
    tokenize, vocab, indexer = Tokenizer(), Vocabulary(), GazetteerIndexer("g", min_slot_count)
    resources = Resources(lookups={"capital": ["Bern"]})
    indexer.fit(Corpus(list(map(tokenize, ROWS)), tokenize, resources, ["go"]), vocab)
    store_asset(vocab, "tokenizer", {})
    sentence = tokenize(Utterance("bern rome oslo lima kyiv"))
    marks = Featurizer({"g": indexer}, vocab)([sentence]).tokens["g"]
    (vectors,) = GazetteerEmbedder(vocab, vocab_namespace="g").train(training)(**marks)
    assert {
        w for w, vector in zip(sentence.words, vectors, strict=True) if vector.any()
    } == expected
