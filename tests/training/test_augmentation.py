import random
import string
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from slu_allennlp.core.features.base import UNKNOWN
from slu_allennlp.core.features.pieces import WordPieces
from slu_allennlp.core.features.words import Characters, Words
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Resources, Slot, Utterance
from slu_allennlp.data import pretrained
from slu_allennlp.data.augmentation import SlotSwapper
from slu_allennlp.data.similar_words import WordReplacer
from slu_allennlp.data.word_dropout import WordDropper
from tests.runs import SMALL_ENCODER


def row(value, intent="play"):
    return Utterance(f"play {value} now", intent, (Slot("title", 5, 5 + len(value)),))


def drawn(rows, resources=None, draws=1000, **rates):
    swap, generator = SlotSwapper(rows, resources or Resources(), **rates), random.Random(0)
    swapped = [swap(rows[0], 1.0, generator) for _ in range(draws)]
    assert all(new == row(new.text[5:-4], rows[0].intent) for new in swapped)
    return Counter(new.text[5:-4] for new in swapped)


def test_values_keep_their_frequencies_and_their_intent():
    values = drawn([row("jazz")] * 9 + [row("stray"), row("dune", "watch")])
    assert set(values) == {"jazz", "stray"}
    assert 60 < values["stray"] < 140


def test_rows_with_several_intents_share_their_values():
    assert set(drawn([row("jazz", "a#b"), row("pop", "a#c"), row("dune", "a")])) == {"jazz", "pop"}


def test_a_lookup_table_supplies_values():
    assert set(drawn([row("jazz")], resources=Resources(lookups={"title": ["ska"]}))) == {
        "jazz",
        "ska",
    }


def test_values_are_invented_only_for_slots_whose_values_seldom_repeat():
    titles = [row("blue train"), row("giant steps")]
    assert {"blue steps", "giant now", "blue train"} <= set(drawn(titles, invent=0.5))
    assert set(drawn(titles * 2, invent=0.5)) == {"blue train", "giant steps"}


def test_values_are_borrowed_only_from_a_slot_of_the_same_type():
    cities = ["rome", "oslo", "lima"]
    lender = [row(city, "fly") for city in [*cities, "kyiv"]]
    stranger = [row(name, "watch") for name in ["rome", "dune", "jaws"]]
    assert set(drawn([*map(row, cities), *lender, *stranger], borrow=1)) == {*cities, "kyiv"}
    assert set(drawn([*map(row, cities * 2), *lender], borrow=1)) == set(cities)


def test_a_value_that_decides_the_intent_is_not_exchanged_for_its_opposite():
    assert set(drawn([row("on"), row("on", "ask"), row("off", "ask")], borrow=1)) == {"on"}


@given(st.lists(st.text("ab 播.\u200b", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_an_invented_value_is_never_blank_or_padded(values):
    for value in drawn(list(map(row, values)), invent=0.6, draws=20):
        assert value and value == value.strip()


def dropped(texts, blank=0.0):
    """For the first text: how often each word turns unknown, and how often it loses its letters."""
    sentences = [Tokenizer()(Utterance(text)) for text in texts]
    features = {
        "words": Words(["", "?", *sorted({word for text in texts for word in text.split()})]),
        "letters": Characters(["", "?", *string.ascii_lowercase]),
    }
    tokens = {
        name: {key: torch.from_numpy(ids) for key, ids in feature(sentences[:1] * 2000).items()}
        for name, feature in features.items()
    }
    torch.manual_seed(0)
    WordDropper(features, sentences, 1.0, blank)(tokens)
    unknown, blanked = tokens["words"]["tokens"] == UNKNOWN, ~tokens["letters"]["characters"].any(2)
    assert not (blanked & ~unknown).any()
    return unknown.float().mean(0).tolist(), blanked.float().mean(0).tolist()


def test_repeating_a_sentence_does_not_shield_its_words_from_dropout():
    unknown, blanked = dropped(["play zebra"] * 300 + [f"play item{n}" for n in range(300)])
    assert unknown == pytest.approx([0, 0.5], abs=0.04) and blanked == [0, 0]


def test_a_share_of_the_dropped_words_are_blanked():
    assert dropped(["play zebra"], blank=0.4)[1] == pytest.approx([0.2, 0.2], abs=0.04)


def test_one_piece_words_are_replaced_by_their_neighbours_and_otherwise_hidden():
    splitter = pretrained.tokenizer(SMALL_ENCODER)
    features = {
        "words": Words(["", "?", "monday", "zxqv"]),
        "letters": Characters(["", "?", *string.ascii_lowercase]),
        "pieces": WordPieces(splitter.backend_tokenizer.to_str()),
    }
    trained, other = (Tokenizer()(Utterance(text)) for text in ("monday zxqv", "paris"))
    tokens = {
        name: {k: torch.from_numpy(ids) for k, ids in feature([trained] * 999 + [other]).items()}
        for name, feature in features.items()
    }
    before = tokens["pieces"]["pieces"].clone()
    torch.manual_seed(0)
    WordReplacer(features, "pieces", pretrained.input_table(SMALL_ENCODER), [trained], 0.3)(tokens)

    changed = (tokens["pieces"]["pieces"] != before).any(2)
    assert changed.float().mean(0).tolist() == [pytest.approx(0.3, abs=0.05), 0]
    assert torch.equal(changed[:-1], tokens["words"]["tokens"][:-1] == UNKNOWN)
    assert torch.equal(changed[:-1], ~tokens["letters"]["characters"][:-1].any(2))
    ids = tokens["pieces"]["pieces"][changed][:, 0] - 1
    assert {"tuesday", "friday"} < set(splitter.convert_ids_to_tokens(ids))
