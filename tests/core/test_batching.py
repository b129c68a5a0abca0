import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slu_allennlp.core.batching import batches
from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import Tokenizer


def padding(lengths):
    return len(lengths) * max(lengths) - sum(lengths)


def letters(sentence):
    return sum(map(len, sentence.words))


def test_a_long_sentence_does_not_pad_a_whole_batch():
    assert list(batches(range(4), [5, 5, 1000, 5], 64)) == [[0, 1], [2], [3]]


@given(st.lists(st.integers(0, 30)), st.integers(1, 8), st.integers(0, 20))
def test_batches_are_as_full_as_their_limits_allow(lengths, size, most):
    def fits(rows):
        return len(rows) <= size and padding([lengths[row] for row in rows]) <= most

    found = list(batches(range(len(lengths)), lengths, size, most))
    assert sum(found, []) == list(range(len(lengths)))
    assert all(map(fits, found))
    assert not any(fits([*batch, batch[-1] + 1]) for batch in found[:-1])


@pytest.mark.parametrize("pads", [True, False])
@given(st.lists(st.lists(st.integers(1, 40), max_size=3)))
def test_an_encoder_reads_little_padding_and_each_reply_finds_its_text(pads, sizes):
    def network(sentences):
        assert padding([letters(sentence) for sentence in sentences]) <= 32
        assert pads or len({len(sentence.words) for sentence in sentences}) == 1
        return {"intent_probabilities": np.eye(2)[[letters(s) % 2 for s in sentences]]}

    decoder = Decoder(["even", "odd"], [])
    parser = Parser(Tokenizer(), network, decoder, pads=pads, count_pieces=letters)
    texts = [" ".join("a" * size for size in row) for row in sizes]
    assert parser.parse_batch(texts) == [parser.parse(text) for text in texts]
