import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer as PieceTokenizer
from tokenizers.models import WordPiece

from slu_allennlp.core.features import feature_from_spec, spec_of
from slu_allennlp.core.features.ngrams import Ngrams
from slu_allennlp.core.features.phrases import Gazetteer, Keywords, PhraseFinder, phrase_of
from slu_allennlp.core.features.pieces import PiecesInContext
from slu_allennlp.core.splits import take_folds
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Utterance

WORDS = st.lists(st.sampled_from("abc"), min_size=1, max_size=4)


def sentences(*texts):
    return [Tokenizer()(Utterance(text)) for text in texts]


@given(st.lists(st.lists(WORDS, unique_by=tuple), max_size=3), WORDS)
def test_phrase_finder_equals_a_plain_search(tables, words):
    expected = {
        (table, first, last)
        for table, phrases in enumerate(tables)
        for first in range(len(words))
        for last in range(first + 1, len(words) + 1)
        if words[first:last] in phrases
    }
    assert set(PhraseFinder([map(phrase_of, table) for table in tables])(words)) == expected


def test_keywords_are_whole_words_not_patterns_and_the_longest_wins():
    keywords = Keywords([["a\t.\t*", "new"], ["new\tyork"]])
    found = keywords(sentences("abc", "is a.* here", "renew", "in New York"))["matches"]
    assert found.tolist() == [[0, 0], [1, 0], [0, 0], [0, 1]]


def test_gazetteer_marks_tables_and_patterns():
    marks = Gazetteer([["new\tyork"]], [[r"\d+-\d+"]])(sentences("New York 1-2"))["marks"]
    assert marks[0].argmax(-1).tolist() == [0, 1, 2, 3, 3]


@given(st.lists(st.tuples(*[st.lists(WORDS)] * 2), max_size=2), st.lists(WORDS, min_size=1))
def test_held_back_phrases_mark_half_as_strongly_and_hide_no_other(pairs, texts):
    listed, held_back = ([[*map(phrase_of, pair[side])] for pair in pairs] for side in (0, 1))
    batch = sentences(*map(" ".join, texts))
    full, faint = (Gazetteer(tables, [])(batch)["marks"] for tables in (listed, held_back))
    assert (Gazetteer(listed, [], held_back)(batch)["marks"] == np.maximum(full, faint / 2)).all()


def test_ngrams_count_words_and_their_insides_and_survive_json():
    ngrams = Ngrams(max_characters=2).fit([["ab", "b"]], min_count=1, tf_idf=False)
    ngrams = feature_from_spec("Ngrams", json.loads(json.dumps(spec_of(ngrams))))
    counts = {ngrams.vocabulary[i]: n for i, n in ngrams.count(["b", "ba"]).items()}
    assert counts == {" b": 1, "b": 2, "a": 1, "<b": 2, "b>": 1}


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=5), min_size=1), min_size=1))
def test_windows_reach_every_words_first_piece(texts):
    ids = {piece: i for i, piece in enumerate(["[UNK]", "a", "b", "##a", "##b"], start=3)}
    definition = PieceTokenizer(WordPiece(ids, unk_token="[UNK]")).to_str()
    feature = PiecesInContext(definition, [1], [2], unknown=3, padding=0, max_pieces=9)
    arrays = feature(sentences(*map(" ".join, texts)))
    assert arrays["pieces"].shape[-1] <= 9
    for row, words in enumerate(texts):
        found = arrays["pieces"][row].flatten()[arrays["first_pieces"][row, : len(words)]]
        assert found.tolist() == [ids[word[0]] for word in words]


def test_folds_are_stratified_seeded_and_keep_repeats_together():
    rows = [Utterance(f"{intent} {i}", intent) for intent in "ab" for i in range(20)]
    rows += [Utterance(row.text.upper(), row.intent) for row in rows] + [Utterance("c", "c")]
    held, rest = take_folds(rows, 10, [0]), take_folds(rows, 10, range(1, 10))
    assert sorted(row.intent for row in held) == list("aaaabbbb")
    assert len(held) + len(rest) == len(rows)
    assert not {row.text.lower() for row in held} & {row.text.lower() for row in rest}
    assert held == take_folds(rows, 10, [0]) != take_folds(rows, 10, [0], seed=1)
