from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.tags import slots_from_tags, tags_from_slots
from slu_allennlp.core.tokenizer import MAX_TOKENS, Tokenizer
from slu_allennlp.core.utterance import Slot, Utterance


def tokens(text, tokenizer=None):
    return [text[start:end] for start, end in (tokenizer or Tokenizer())(Utterance(text)).spans]


@pytest.mark.parametrize(
    "expected",
    [
        "Play| Adele|!",
        "what|'s| Adele|’s| U.S.| tour",
        "at| 10:30|am|,| 3.5|kg| mp3",
        "hi|👩‍👩‍👧|👍🏽|🇩🇪|1️⃣",
        "cafe\u0301| नमस्ते",
        "播|放|Adele|的|歌|。",
        "コ|ー|ヒ|ー",
    ],
)
def test_splits(expected):
    assert tokens(expected.replace("|", "")) == [part.strip() for part in expected.split("|")]


def test_equivalent_spellings_give_the_same_words():
    words = Tokenizer().words
    assert (
        words("CAFE\u0301 what’s ＡＢ") == words("café what 's ab") == ["café", "what", "'s", "ab"]
    )


@given(st.text())
def test_spans_are_ordered_and_lose_nothing_visible(text):
    spans = Tokenizer()(Utterance(text)).spans
    assert all(start < end for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    covered = {index for start, end in spans for index in range(start, end)}
    assert all(index in covered for index, character in enumerate(text) if character.isalnum())


@given(st.text("ab1 .播", min_size=1), st.data())
def test_a_marked_slot_survives_wherever_its_edges_fall(text, data):
    text = f"x{text}"
    start = data.draw(st.sampled_from([i for i, c in enumerate(text) if c != " "]))
    end = data.draw(st.sampled_from([i + 1 for i, c in enumerate(text) if c != " " and i >= start]))
    slots = (Slot("thing", start, end),)
    spans = Tokenizer()(Utterance(text, slots=slots), training=True).spans
    assert slots_from_tags(spans, tags_from_slots(spans, slots)) == slots


def test_cuts_are_learned_in_training_and_never_taken_from_test_labels():
    marked = Utterance("two Pizzas", slots=(Slot("food", 4, 9),))
    assert tokens("pizzas please", Tokenizer.fit([marked])) == ["pizza", "s", "please"]
    assert Tokenizer()(marked).words == ["two", "pizzas"]


def test_a_closing_mark_is_hidden_unless_training_had_it():
    assert Tokenizer.fit([Utterance("is it")]).words("Is it?!") == ["is", "it"]
    assert Tokenizer.fit([Utterance("is it?")]).words("Is it?!") == ["is", "it", "?"]


def test_a_closing_mark_inside_a_slot_is_kept():
    rows = [Utterance("play Help!", slots=(Slot("album", 5, 10),))] + [Utterance("play")] * 200
    words = Tokenizer.fit(rows).words
    assert (words("HELP!"), words("jazz!")) == (["help", "!"], ["jazz"])


def test_a_sentence_past_the_limit_is_refused():
    assert len(tokens("a " * MAX_TOKENS)) == MAX_TOKENS
    with pytest.raises(DataError, match="f:3: .*1,025 tokens.*1,024"):
        Tokenizer()(Utterance("a " * (MAX_TOKENS + 1), where="f:3"))
