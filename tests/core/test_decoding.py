from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.tags import may_follow
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.core.viterbi import Viterbi

TAGS = ["O", "B-a", "I-a", "B-b|role=to", "I-b|role=to"]


def decode(request, tags=None, intents=None, sizes=None, **settings):
    outputs = {}
    if tags:
        outputs["tag_scores"] = np.log(np.eye(5)[[[TAGS.index(t) for t in tags]]] * 0.9 + 0.02)
    if intents:
        outputs["intent_probabilities"] = np.array([intents])
    if sizes:
        outputs["set_size_scores"] = np.log([sizes])
    sentence = Tokenizer()(Utterance.from_request(request))
    return Decoder(["x", "y", "z"], TAGS, **settings)([sentence], outputs)[0]


@given(st.integers(0, 10_000), st.lists(st.integers(1, 4), min_size=1, max_size=3), st.booleans())
def test_viterbi_finds_the_best_path_that_bio_allows(seed, lengths, learned):
    generator = np.random.default_rng(seed)
    sharpness = generator.choice([1, 4, 12])  # Sharp scores take the short cut past the search.
    scores = log_softmax(sharpness * generator.normal(size=(len(lengths), max(lengths), 5)), -1)
    moves = generator.normal(size=(5, 5)) * learned

    def total(row, path):
        steps = list(pairwise([0, *path]))
        if not all(may_follow(TAGS[a], TAGS[b]) for a, b in steps):
            return -np.inf
        return sum(moves[step] + scores[row, i, step[1]] for i, step in enumerate(steps))

    for row, path in enumerate(Viterbi(TAGS, moves if learned else None)(scores, lengths)):
        best = max(total(row, other) for other in product(range(5), repeat=lengths[row]))
        assert len(path) == lengths[row]
        assert total(row, path) == pytest.approx(best, abs=1e-4)


@given(st.text(min_size=1), st.data())
def test_values_are_slices_of_the_callers_text(text, data):
    text += " x"
    count = len(Tokenizer().words(text))
    reply = decode(text, data.draw(st.lists(st.sampled_from(TAGS), min_size=count, max_size=count)))
    assert len(reply["tags"]) == len(reply["tokens"])
    assert len(reply["entities"]) == sum(tag[0] == "B" for tag in reply["tags"])
    assert all(e["value"] == text[e["start"] : e["end"]] for e in reply["entities"])


def test_roles_and_synonyms():
    reply = decode("to  NYC?", ["O", "B-b|role=to"], synonyms={"nyc": "New York"})
    expected = {"entity": "b", "role": "to", "value": "New York", "start": 4, "end": 7}
    assert reply["entities"] == [expected | {"confidence_entity": pytest.approx(0.92)}]


def test_given_tokens_keep_their_boundaries():
    reply = decode({"tokens": ["fly", "(st.", "louis)"]}, ["O", "O", "B-a", "I-a", "I-a", "O"])
    assert (reply["tokens"], reply["tags"]) == (["fly", "(st.", "louis)"], ["O", "B-a", "I-a"])
    assert reply["entities"][0]["value"] == "(st. louis)"


def test_intent_sets():
    reply = decode("hi", intents=[0.6, 0.1, 0.9], sizes=[0.5, 0.5])
    assert reply["intent"] == {"name": "x#z", "confidence": pytest.approx(0.6 * 0.9 * 0.9)}
    assert decode("hi", intents=[0.2, 0.3, 0.1], sizes=[0.5, 0.5])["intent"]["name"] == "y"
    assert decode("hi", intents=[0.2, 0.3, 0.1], sizes=[0.1, 0.9])["intent"]["name"] == "x#y"


def test_fallback():
    assert decode("hi", intents=[0.5, 0.3, 0.2], threshold=0.4)["intent"]["name"] == "x"
    reply = decode("hi", intents=[0.5, 0.3, 0.2], threshold=0.6)
    assert [item["name"] for item in reply["intent_ranking"]] == ["nlu_fallback", "x", "y", "z"]
    assert reply["intent"] == reply["intent_ranking"][0]


@pytest.mark.parametrize("request_", [None, 3, {}, {"text": 3}, {"tokens": "ab"}, {"tokens": [""]}])
def test_malformed_requests(request_):
    with pytest.raises(SluError, match="a request must be"):
        Utterance.from_request(request_)
