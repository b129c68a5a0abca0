from itertools import pairwise, product
from math import exp

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.features import spec_of
from slu_allennlp.core.phrasing import Phrasing
from slu_allennlp.core.tags import may_follow, slots_from_tags
from slu_allennlp.core.tokenizer import Tokenizer, token_spans
from slu_allennlp.core.trigrams import fit_trigrams, log_probability
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.core.viterbi import Viterbi

TAGS = ["O", "B-song", "I-song", "B-film", "I-film"]
INTENTS = ["listen", "watch"]


def row(intent, text, tags):
    slots = slots_from_tags(token_spans(Utterance(text)), tags.split())
    return Tokenizer()(Utterance(text, intent, slots))


TRAINING = [
    *(row("listen", f"play {title}", "O B-song") for title in ("help", "hello", "angie")),
    *(row("watch", f"play {title}", "O B-film") for title in ("jaws", "up", "heat")),
    row("listen", "play hey jude", "O B-song I-song"),
]


def decoded(text, intent, chances, set_sizes=None, **settings):
    """`chances` has each word's probabilities of the tags that it may have."""
    scores = np.log([[[word.get(tag, 1e-6) for tag in TAGS] for word in chances]])
    intents = np.array([[0.8 if name == intent else 0.2 for name in INTENTS]])
    phrasing = orjson.loads(orjson.dumps(spec_of(Phrasing.fit(TRAINING))))
    settings = {"phrasing": phrasing, "phrasing_weight": 0.5} | settings
    decoder = Decoder(INTENTS, TAGS, constrained=True, **settings)
    outputs = {"tag_scores": scores, "intent_probabilities": intents}
    if set_sizes:
        outputs["set_size_scores"] = np.log([set_sizes])
    return decoder([Tokenizer()(Utterance(text))], outputs)[0]


sequences = st.lists(st.sampled_from("abc"), max_size=5)


@given(st.lists(st.tuples(st.sampled_from("xy"), sequences), min_size=1), st.sampled_from("xz"))
def test_the_probabilities_of_sequences_add_up_to_at_most_one(data, group):
    model = fit_trigrams(data, vocabulary_size=5)  # a, b, c, d and the end.
    short = (tokens for length in range(5) for tokens in product("abcd", repeat=length))
    assert 0 < sum(exp(log_probability(model, group, tokens)) for tokens in short) <= 1.002


def test_trigram_probabilities_are_kneser_neys():
    model = fit_trigrams([("x", ["a"]), ("x", ["a"])], vocabulary_size=4)
    common = 0.2 / 2 + 0.8 / 4
    grouped = 0.2 / 2 + 0.8 * common
    spare = 0.8 / 2**0.5
    trigram = 1 - spare + spare * (0.2 + 0.8 * grouped)
    unseen = spare * 0.8 * 0.8 * 0.8 / 4
    for group, token, expected in [
        ("x", "a", trigram**2),
        ("x", "b", unseen * grouped),
        ("y", "a", common**2),
    ]:
        assert exp(log_probability(model, group, [token])) == pytest.approx(expected, rel=0.005)


@given(st.integers(0, 10_000), st.lists(st.integers(1, 3), min_size=1, max_size=3), st.booleans())
def test_rivals_are_allowed_paths_ranked_as_viterbi_ranks_them(seed, lengths, learned):
    generator = np.random.default_rng(seed)
    scores = log_softmax(2 * generator.normal(size=(len(lengths), max(lengths), 5)), -1)
    moves = generator.normal(size=(5, 5)) * learned
    viterbi = Viterbi(TAGS, moves if learned else None)
    best = viterbi(scores, lengths)

    def total(index, path):
        steps = list(pairwise([0, *path]))
        assert len(path) == lengths[index]
        assert all(may_follow(TAGS[a], TAGS[b]) for a, b in steps)
        return sum(moves[step] + scores[index, i, step[1]] for i, step in enumerate(steps))

    for index, rivals in viterbi.rivals(scores, dict(enumerate(best))):
        assert len({tuple(path) for _, path in rivals}) == len(rivals) > 1
        assert np.ptp([score - total(index, path) for score, path in rivals]) < 1e-4
        assert max(rivals)[1] == best[index]


@pytest.mark.parametrize(("intent", "slot"), [("listen", "song"), ("watch", "film")])
def test_a_near_tie_goes_to_the_slot_that_the_intent_has(intent, slot):
    other = {"song": "film", "film": "song"}[slot]
    chances = [{"O": 1}, {f"B-{slot}": 0.4, f"B-{other}": 0.6}]
    (entity,) = decoded("play zzz", intent, chances)["entities"]
    assert (entity["entity"], entity["confidence_entity"]) == (slot, pytest.approx(0.4))
    assert decoded("play zzz", intent, chances, phrasing=None)["tags"] == ["O", f"B-{other}"]
    fallen_back = decoded("play zzz", intent, chances, threshold=0.9)
    assert (fallen_back["intent"]["name"], fallen_back["entities"]) == ("nlu_fallback", [entity])


def test_a_sure_network_is_not_overruled():
    chances = [{"O": 1}, {"B-song": 0.01, "B-film": 0.99}]
    assert decoded("play help", "listen", chances, phrasing_weight=50)["tags"] == ["O", "B-film"]


def test_a_slot_that_never_repeats_is_not_split():
    chances = [{"O": 1}, {"B-song": 1}, {"B-song": 0.8, "I-song": 0.2}]
    assert decoded("play zz top", "listen", chances)["tags"] == ["O", "B-song", "I-song"]


def test_a_sentence_with_several_intents_is_left_to_the_network():
    chances = [{"O": 1}, {"B-song": 1}, {"B-song": 0.8, "I-song": 0.2}]
    reply = decoded("play zz top", "listen", chances, set_sizes=[0.001, 0.999])
    assert (reply["intent"]["name"], reply["tags"]) == ("listen#watch", ["O", "B-song", "B-song"])


def test_repeated_untagged_and_several_intent_rows_change_nothing():
    several = row("listen#watch", "play it", "O B-song")
    untagged = Tokenizer()(Utterance("play something else", "listen"))
    assert Phrasing.fit([*TRAINING, TRAINING[0], untagged, several]) == Phrasing.fit(TRAINING)


def test_a_long_sentence_of_ties_keeps_few_rivals():
    scores = np.full((1, 1_024, 5), np.log(0.2))
    viterbi = Viterbi(TAGS)
    ((_, rivals),) = viterbi.rivals(scores, {0: viterbi(scores, [1_024])[0]})
    assert 1 < len(rivals) <= 13
